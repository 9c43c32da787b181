lib_sources += files(
  'job.c',
  'settings-table.c',
  'settings.c',
)
