lib_sources += files(
  'batch.c',
  'error.c',
  'output.c',
  'parallel.c',
)
