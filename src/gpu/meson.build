lib_sources += files(
  'gpu.c',
)
