lib_dependencies += dependency('libtiff-4', version: '>= 4.5', include_type: 'system')

lib_sources += files(
  'calibration.c',
  'catalogue.c',
  'file-name.c',
  'glimpse.c',
  'hyperstack.c',
  'json-scan.c',
  'layout-micromanager.c',
  'layout-ome.c',
  'layout-tiff.c',
  'listing.c',
  'micromanager-json.c',
  'names.c',
  'ome-xml.c',
  'open.c',
  'samples.c',
  'select.c',
  'stack.c',
  'tiff-decode.c',
  'tiff-file.c',
  'tiff-page.c',
)
