include(CMakeFindDependencyMacro)
find_dependency(toyprof-register 0.6)
include("${CMAKE_CURRENT_LIST_DIR}/toyprof-sdk-targets.cmake")
