lib_sources += files(
  'batch.c',
  'error.c',
  'number.c',
  'output.c',
  'parallel.c',
)
