subdir('unit')
subdir('bench')
subdir('fuzz')
# Built by tests/cli/test_neon.py; listed here so that it is compiled and linted like the rest.
executable('neon-follow', 'neon/follow.c', include_directories: src_include, dependencies: cc.find_library('m'), override_options: ['optimization=1'])
