lib_sources += files(
  'gpu.c',
  'spares.c',
  'track.c',
)
