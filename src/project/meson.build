lib_sources += files(
  'settings-table.c',
  'settings.c',
)
