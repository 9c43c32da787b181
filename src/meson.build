config = configuration_data()
config.set_quoted('ST_VERSION', meson.project_version())
config.set_quoted('ST_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('ST_SCHEMA_DIR', get_option('prefix') / get_option('datadir') / 'glib-2.0/schemas')
config.set10('ST_HAVE_CUDA', nvcc.found())
config.set('ST_CUDA_MODULES(X)', cuda_module_list)
configure_file(output: 'config.h', configuration: config)

src_include = include_directories('.')
gio = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')

# Each folder adds its own sources and the libraries that only it needs.
lib_sources = cuda_sources
lib_dependencies = [gio, cc.find_library('m'), dependency('dl'), dependency('threads')]

subdir('core')
subdir('gpu')
subdir('cpu')
subdir('source')
subdir('regions')
subdir('filter')
subdir('track')
subdir('project')
subdir('results')
subdir('synth')
subdir('plate')

# The programs and tests use the whole library; the shared one exports only spiraltrack.h.
internal_library = static_library('spiraltrack-internal', lib_sources,
  include_directories: src_include,
  dependencies: lib_dependencies,
  link_whole: cpu_level_libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
internal = declare_dependency(
  include_directories: src_include,
  dependencies: lib_dependencies,
  link_with: internal_library,
)

# The linker takes from the archive only what the public functions need.
libspiraltrack = shared_library('spiraltrack',
  'core/status.c',
  'track/tracker.c',
  gnu_symbol_visibility: 'hidden',
  dependencies: internal,
  version: meson.project_version(),
  install: true,
)
install_headers('spiraltrack.h')
import('pkgconfig').generate(
  name: 'spiraltrack',
  description: 'Follows regions through frames pushed from memory',
  libraries: ['-L${libdir}', '-lspiraltrack'],
  requires: 'glib-2.0',
)

subdir('cli')
