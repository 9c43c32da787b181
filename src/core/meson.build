lib_sources += files(
  'batch.c',
  'error.c',
  'input.c',
  'number.c',
  'language.c',
  'output.c',
  'pages.c',
  'parallel.c',
  'status.c',
  'table.c',
)
lib_dependencies += [
  cc.find_library('csv', has_headers: 'csv.h'),
  dependency('gio-unix-2.0', include_type: 'system'),
]
