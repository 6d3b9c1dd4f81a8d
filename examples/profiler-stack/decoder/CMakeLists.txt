cmake_minimum_required(VERSION 3.18)
project(toyprof-decoder VERSION 0.2.7 LANGUAGES C)

set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_package(ZLIB REQUIRED)

add_library(toyprof-decoder SHARED decoder.c)
target_include_directories(toyprof-decoder PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(toyprof-decoder PRIVATE ZLIB::ZLIB)
# Before 1.0 every minor version may break the ABI.
set_target_properties(toyprof-decoder PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} EXPORT_NAME decoder)

set(config_dir lib/cmake/toyprof-decoder)
install(TARGETS toyprof-decoder EXPORT targets
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT devel
  INCLUDES DESTINATION include)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT devel)
install(EXPORT targets NAMESPACE toyprof:: FILE toyprof-decoder-config.cmake
  DESTINATION ${config_dir} COMPONENT devel)
write_basic_package_version_file(toyprof-decoder-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/toyprof-decoder-config-version.cmake
  DESTINATION ${config_dir} COMPONENT devel)

enable_testing()
add_executable(total tests/total.c)
target_link_libraries(total PRIVATE toyprof-decoder)
add_test(NAME decodes-a-trace COMMAND total ${PROJECT_SOURCE_DIR}/tests/trace.txt)
add_test(NAME refuses-other-files COMMAND total ${PROJECT_SOURCE_DIR}/tests/total.c)
set_tests_properties(decodes-a-trace PROPERTIES PASS_REGULAR_EXPRESSION "^1235\n$")
set_tests_properties(refuses-other-files PROPERTIES PASS_REGULAR_EXPRESSION "^no trace\n$")
