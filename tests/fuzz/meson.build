# Each NAME has fuzz-NAME.c and a folder seeds/NAME.
fuzz_targets = [
  'csv',
  'metadata',
  'names',
  'options',
  'project',
  'roi',
  'tiff',
  'zip',
]

# Every build compiles the targets, so that they cannot rot; only a fuzzing build links them.
fuzzers = []
foreach name : fuzz_targets
  target = static_library('fuzz-' + name, 'fuzz-' + name + '.c', dependencies: internal)
  if get_option('fuzzers')
    fuzzers += executable('fuzz-' + name, objects: target.extract_all_objects(recursive: false),
      dependencies: internal, link_args: '-fsanitize=fuzzer')
  endif
endforeach
if get_option('fuzzers')
  alias_target('fuzzers', fuzzers)
endif
