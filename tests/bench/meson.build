executable('read-frames', 'read-frames.c', dependencies: internal)
executable('time-results', 'time-results.c', dependencies: internal)
executable('time-filters', 'time-filters.c', dependencies: internal)
executable('time-regions', 'time-regions.c', dependencies: internal)
if has_window
  executable('time-window', 'time-window.c', dependencies: window)
endif
executable('bench-engine', 'engine.c', dependencies: internal)
executable('time-jobs', 'time-jobs.c', dependencies: internal)
