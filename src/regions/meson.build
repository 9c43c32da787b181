lib_sources += files(
  'rasterise.c',
  'region.c',
)
