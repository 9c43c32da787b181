# Only the headers: ffmpeg.c loads the libraries when they are first needed.
foreach name : ['libavformat', 'libavcodec', 'libavutil', 'libswscale']
  lib_dependencies += dependency(name, include_type: 'system').partial_dependency(
    compile_args: true, includes: true)
endforeach

lib_sources += files(
  'backend.c',
  'ffmpeg.c',
  'luminance.c',
  'source.c',
)
