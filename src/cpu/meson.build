lib_sources += files('level.c')

# Each of these files is compiled once per instruction set; see level.h.
cpu_level_sources = files(
  'filter-rows.c',
  'fourier.c',
  'level-name.c',
  'despeckle.c',
  'track.c',
  'luminance-row.c',
  'synth-rows.c',
)

cpu_levels = {'c': []}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma', '-mbmi2']
  cpu_levels += {
    'avx2': avx2_flags,
    'avx512': avx2_flags + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512vnni',
      '-mprefer-vector-width=512'],
    }
elif host_machine.cpu_family() == 'aarch64'
  cpu_levels += {'neon': ['-march=armv8.2-a+dotprod']}
endif

# No fuzz target runs these kernels, and instrumenting them takes minutes.
plain_flags = get_option('fuzzers') ? ['-fno-sanitize=all', '-g0'] : []

cpu_level_libraries = []
foreach level, flags : cpu_levels
  cpu_level_libraries += static_library('cpu-' + level, cpu_level_sources,
    c_args: flags + plain_flags + ['-DST_CPU_SUFFIX=' + level],
    include_directories: src_include,
    dependencies: gio,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
