# Compiles HIP kernels with a plain clang: no GPU, HIP runtime or device library is needed.

set(GPU_TARGETS gfx906 CACHE STRING "The GPUs to compile kernels for")
if(NOT TOYPROF_CLANG)
  execute_process(COMMAND sh ${PROJECT_SOURCE_DIR}/cmake/find-clang.sh
    OUTPUT_VARIABLE TOYPROF_CLANG OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE complaint)
  if(NOT TOYPROF_CLANG)
    message(FATAL_ERROR "${complaint}")
  endif()
endif()

# Further arguments go to clang.
function(compile_kernels output source)
  add_custom_command(OUTPUT ${output} DEPENDS ${source} VERBATIM
    COMMAND ${TOYPROF_CLANG} -x hip -O2 --cuda-device-only -nogpulib -nogpuinc -fuse-cuid=none ${ARGN}
      -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output})
endfunction()

# Gives `target` one offload bundle with the kernels for every GPU, as the macro KERNEL_BUNDLE.
function(embed_kernels target source)
  set(bundle ${CMAKE_CURRENT_BINARY_DIR}/${target}.hipfb)
  list(TRANSFORM GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE flags)
  compile_kernels(${bundle} ${source} ${flags})
  target_sources(${target} PRIVATE src/bundle.c)
  set_source_files_properties(src/bundle.c PROPERTIES
    OBJECT_DEPENDS ${bundle} COMPILE_DEFINITIONS KERNEL_BUNDLE="${bundle}")
endfunction()

# Builds a bare code object for each GPU, and sets `result` to their paths.
function(add_code_objects result source)
  foreach(gpu IN LISTS GPU_TARGETS)
    string(REPLACE : _ name ${gpu})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.hsaco)
    compile_kernels(${object} ${source} --offload-arch=${gpu} --no-gpu-bundle-output)
    list(APPEND objects ${object})
  endforeach()
  add_custom_target(code-objects ALL DEPENDS ${objects})
  set(${result} ${objects} PARENT_SCOPE)
endfunction()
