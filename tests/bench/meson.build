executable('read-frames', 'read-frames.c', dependencies: internal)
executable('time-results', 'time-results.c', dependencies: internal)
