# A mock runtime opens the installed library by its name, in a test that has its own LD_LIBRARY_PATH.
cmake_minimum_required(VERSION 3.18)
project(suite C)
file(WRITE ${CMAKE_BINARY_DIR}/mock.c
  "#include <dlfcn.h>\nint start(void) { return !dlopen(\"librocprofiler-register.so\", RTLD_NOW); }\n")
file(WRITE ${CMAKE_BINARY_DIR}/main.c "int start(void);\nint main(void) { return start(); }\n")
add_library(mock SHARED ${CMAKE_BINARY_DIR}/mock.c)
target_link_libraries(mock PRIVATE ${CMAKE_DL_LIBS})
add_executable(opens ${CMAKE_BINARY_DIR}/main.c)
target_link_libraries(opens mock)
enable_testing()
add_test(NAME opens COMMAND opens)
set_tests_properties(opens PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_BINARY_DIR})
