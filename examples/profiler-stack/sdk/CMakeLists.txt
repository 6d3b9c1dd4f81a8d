cmake_minimum_required(VERSION 3.18)
file(STRINGS VERSION version LIMIT_COUNT 1)
project(toyprof-sdk VERSION ${version} LANGUAGES C)

set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(cmake/kernels.cmake)

find_package(toyprof-register 0.6 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter Development.Module)

# Adds the library toyprof-NAME, which users link as toyprof::NAME. No run path is set: rocpack does that.
function(add_sdk_library name component destination)
  add_library(toyprof-${name} SHARED src/${name}.c)
  add_library(toyprof::${name} ALIAS toyprof-${name})
  target_include_directories(toyprof-${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(toyprof-${name} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME ${name})
  install(TARGETS toyprof-${name} EXPORT targets
    LIBRARY DESTINATION ${destination} COMPONENT ${component} NAMELINK_COMPONENT devel
    INCLUDES DESTINATION include)
endfunction()

add_sdk_library(roctx roctx lib)
target_link_libraries(toyprof-roctx PRIVATE toyprof::register)

add_sdk_library(rocpd rocpd lib)
target_link_libraries(toyprof-rocpd PRIVATE ZLIB::ZLIB)

# It lives where ROCm keeps libLLVM.
add_sdk_library(demangle runtime lib/llvm/lib)

add_sdk_library(sdk runtime lib)
target_link_libraries(toyprof-sdk PRIVATE toyprof::register toyprof::rocpd toyprof::demangle ${CMAKE_DL_LIBS})
target_compile_definitions(toyprof-sdk PRIVATE VERSION="${PROJECT_VERSION}")
embed_kernels(toyprof-sdk src/kernels.hip)

set(python_dir lib/python3/site-packages)
Python3_add_library(rocpd-native MODULE python/native.c)
target_link_libraries(rocpd-native PRIVATE toyprof::rocpd)
set_target_properties(rocpd-native PROPERTIES
  OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY python/toyprof/rocpd)
foreach(file toyprof/__init__.py toyprof/rocpd/__init__.py)
  configure_file(python/${file} python/${file} COPYONLY)
endforeach()
install(DIRECTORY python/toyprof DESTINATION ${python_dir} COMPONENT rocpd PATTERN __pycache__ EXCLUDE)
install(TARGETS rocpd-native DESTINATION ${python_dir}/toyprof/rocpd COMPONENT rocpd)

set(config_dir lib/cmake/toyprof-sdk)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT devel)
install(EXPORT targets NAMESPACE toyprof:: FILE toyprof-sdk-targets.cmake
  DESTINATION ${config_dir} COMPONENT devel)
write_basic_package_version_file(toyprof-sdk-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/toyprof-sdk-config.cmake ${PROJECT_BINARY_DIR}/toyprof-sdk-config-version.cmake
  DESTINATION ${config_dir} COMPONENT devel)

enable_testing()
add_subdirectory(tests)
add_test(NAME python COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/python/tests/test_rocpd.py)
set_tests_properties(python PROPERTIES LABELS python ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)

add_code_objects(code_objects src/kernels.hip)
install(FILES ${code_objects} DESTINATION share/toyprof-sdk/tests/kernels COMPONENT tests)
install(DIRECTORY tests DESTINATION share/toyprof-sdk COMPONENT tests)
install(TARGETS toyprof-workload COMPONENT tests)
