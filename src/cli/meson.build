cli_sources = files(
  'help.c',
  'input.c',
  'main.c',
  'messages.c',
  'options.c',
  'suggest.c',
  'tracks.c',
)

# One file per command.
cli_sources += files(
  'batch.c',
  'devices.c',
  'filter.c',
  'find.c',
  'outline.c',
  'info.c',
  'measure.c',
  'plot.c',
  'render.c',
  'synth.c',
  'track.c',
)

# FFmpeg is loaded at run time; a copy of the uninstalled program finds it in its own folder too.
spiraltrack = executable('spiraltrack', cli_sources, dependencies: internal, install: true,
  build_rpath: '$ORIGIN')
