unit_tests = [
  'core',
  'scores',
  'tracker',
  'drift',
  'plot',
  'results',
  'filter',
  'wand',
  'glimpse',
  'halves',
  'project',
  'reader',
  'quality',
  'regions',
  'settings',
  'table',
]

foreach name : unit_tests
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: internal),
    env: {'G_TEST_SRCDIR': meson.current_source_dir()}, protocol: 'tap', suite: 'unit', timeout: 600)
endforeach
