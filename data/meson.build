install_data('completion.bash', rename: 'spiraltrack',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
