find_package(hip 6.2 REQUIRED CONFIG)
find_package(hsa-runtime64 1.14 REQUIRED CONFIG)

if(ROCPROFILER_BUILD_TESTS OR ROCPROFILER_BUILD_SAMPLES)
  find_program(OFFLOAD_COMPILER amdclang++ REQUIRED)
  set(OPENMP_GPU_TARGETS gfx906 gfx1102 CACHE STRING "")
endif()

# Python3_EXECUTABLE has no say, and the default is the newest version.
set(ROCPROFILER_PYTHON_VERSIONS 3.13 CACHE STRING "")
foreach(version IN LISTS ROCPROFILER_PYTHON_VERSIONS)
  install_components(install${version})
endforeach()
