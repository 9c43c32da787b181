# Only the headers: ffmpeg.c loads the libraries when they are first needed.
foreach name : ['libavformat', 'libavcodec', 'libavutil', 'libswscale']
  lib_dependencies += dependency(name, include_type: 'system').partial_dependency(
    compile_args: true, includes: true)
endforeach

lib_sources += files(
  'backend.c',
  'ffmpeg.c',
  'luminance.c',
  'picture.c',
  'reader.c',
  'reading/plan.c',
  'reading/repeats.c',
  'reading/ring.c',
  'reading/worker.c',
  'source.c',
  'writer.c',
  'writing/encoder.c',
  'writing/pictures.c',
  'writing/tiff.c',
  'writing/video.c',
  'video/bitstream.c',
  'video/cine.c',
  'video/codec-error.c',
  'video/container.c',
  'video/decoder.c',
  'video/grey.c',
  'video/packets.c',
  'video/timeline.c',
  'video/unfinished.c',
  'video/video.c',
)

nvdec_headers = dependency('ffnvcodec', include_type: 'system', required: false)
lib_dependencies += nvdec_headers
lib_sources += files(nvdec_headers.found() ? 'video/nvdec.c' : 'video/nvdec-absent.c')

subdir('images')
