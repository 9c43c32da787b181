lib_sources += files(
  'batch.c',
  'error.c',
  'number.c',
  'language.c',
  'output.c',
  'parallel.c',
)
