lib_sources += files(
  'command.c',
  'json-read.c',
  'json-write.c',
  'paths.c',
  'project.c',
  'request.c',
  'settings-table.c',
  'settings.c',
)
lib_dependencies += dependency('json-glib-1.0', include_type: 'system')
lib_sources += files('job.c')
