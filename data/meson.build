install_data('completion.bash', rename: 'spiraltrack',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

if meson.can_run_host_binaries()
  custom_target('manual page', input: 'spiraltrack.1.in', output: 'spiraltrack.1', capture: true,
    command: [find_program('make-manual.py'), spiraltrack, '@INPUT@'],
    install: true, install_dir: get_option('mandir') / 'man1')
endif

install_subdir('cluster', install_dir: get_option('datadir') / 'spiraltrack')

if has_window
  subdir('desktop')
endif
