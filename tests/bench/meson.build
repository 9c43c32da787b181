executable('read-frames', 'read-frames.c', dependencies: internal)
executable('time-results', 'time-results.c', dependencies: internal)
executable('read-frames', 'read-frames.c', dependencies: internal,
  link_args: ['-no-pie', '-Wl,--unresolved-symbols=ignore-in-object-files'])
executable('time-filters', 'time-filters.c', dependencies: internal)
