executable('push-frames', 'push-frames.c', dependencies: internal)
