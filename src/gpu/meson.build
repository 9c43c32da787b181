lib_sources += files(
  'gpu.c',
  'track.c',
)
