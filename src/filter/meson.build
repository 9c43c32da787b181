lib_sources += files(
  'feed.c',
  'syntax.c',
)
