lib_dependencies += dependency('libpng', include_type: 'system')

lib_sources += files(
  'inputs.c',
  'locate.c',
  'movie.c',
  'names.c',
  'palette.c',
  'plate.c',
  'record.c',
  'sheet.c',
  'sidecar.c',
  'summary.c',
)
