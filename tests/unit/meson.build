unit_tests = [
  'core',
]

foreach name : unit_tests
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: internal),
    protocol: 'tap', suite: 'unit', timeout: 600)
endforeach
