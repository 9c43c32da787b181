lib_dependencies += dependency('pangocairo', include_type: 'system')
lib_sources += files(
  'cell.c',
  'csv.c',
  'drift.c',
  'label.c',
  'layout.c',
  'median.c',
  'spool.c',
)
