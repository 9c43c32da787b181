lib_sources += files(
  'inputs.c',
  'locate.c',
  'movie.c',
  'names.c',
  'plate.c',
  'record.c',
  'sheet.c',
  'sidecar.c',
  'summary.c',
)
