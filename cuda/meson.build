# Each NAME.cu becomes a module that st_gpu_module_load() finds by NAME.
cuda_modules = [
  'filter',
  'find',
  'frames',
  'track',
]

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cuda_sources = []
cuda_module_list = ''

if nvcc.found()
  bin2c = find_program('bin2c', import('fs').parent(nvcc.full_path()) / 'bin2c')
  nvcc_args = ['--fatbin', '-std=c++17', '-O3', '--fmad=false', '-lineinfo',
    '-I', meson.project_source_root() / 'src', '-I', meson.current_source_dir()]
  foreach arch : get_option('gpu_archs')
    nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_archs')[-1])
  if get_option('werror')
    nvcc_args += ['-Werror', 'all-warnings']
  endif

  foreach name : cuda_modules
    fatbin = custom_target(input: name + '.cu', output: name + '.fatbin', depfile: name + '.d',
      command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
    cuda_sources += custom_target(input: fatbin, output: name + '-fatbin.c', capture: true,
      command: [bin2c, '--const', '--type', 'longlong', '--name', 'st_fatbin_' + name, '@INPUT@'])
    cuda_module_list += 'X(@0@) '.format(name)
  endforeach
endif
