project('spiraltrack', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wformat=2', '-Wno-format-nonliteral', '-Wvla', '-Wundef', '-Wwrite-strings',
    '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wpointer-arith',
  ),
  # Results must not depend on the device, so only an explicit fmaf() may fuse.
  '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="spiraltrack"',
  '-DG_LOG_DOMAIN="spiraltrack"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  language: 'c',
)

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

subdir('cuda')
subdir('src')
subdir('ui')
subdir('po')
subdir('data')
subdir('examples')
subdir('tests')

doc_dir = get_option('datadir') / 'doc' / 'spiraltrack'
install_data('README.md', 'CHANGELOG.md', install_dir: doc_dir)
install_subdir('docs', install_dir: doc_dir)
