lib_dependencies += dependency('pangocairo', include_type: 'system')
