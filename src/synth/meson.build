lib_sources += files(
  'random.c',
  'scene.c',
  'speckle.c',
  'spots.c',
  'synth.c',
)
