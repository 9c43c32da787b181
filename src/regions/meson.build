lib_sources += files(
  'blobs.c',
  'curves.c',
  'files.c',
  'grid.c',
  'halves.c',
  'imagej-read.c',
  'imagej-write.c',
  'imagej-zip.c',
  'place.c',
  'plane.c',
  'quality.c',
  'rasterise.c',
  'region-csv.c',
  'region.c',
  'structure.c',
  'text.c',
)
lib_dependencies += dependency('libzip', include_type: 'system')
