executable('read-frames', 'read-frames.c', dependencies: internal)
