executable('read-frames', 'read-frames.c', dependencies: internal,
  link_args: ['-no-pie', '-Wl,--unresolved-symbols=ignore-in-object-files'])
