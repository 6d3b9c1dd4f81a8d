cmake_minimum_required(VERSION 3.18)
file(STRINGS VERSION version LIMIT_COUNT 1)
project(toyprof-tools VERSION ${version} LANGUAGES C)

set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)

find_package(toyprof-sdk 1.1 REQUIRED)
find_package(toyprof-decoder 0.2 REQUIRED)

add_library(toyprof-summary SHARED summary.c)

add_executable(toyprof main.c)
target_compile_definitions(toyprof PRIVATE _GNU_SOURCE VERSION="${PROJECT_VERSION}")
target_link_libraries(toyprof PRIVATE toyprof-summary toyprof::sdk toyprof::decoder ${CMAKE_DL_LIBS})

install(TARGETS toyprof)
# Private to the tools, so kept out of lib/.
install(TARGETS toyprof-summary DESTINATION lib/toyprof-tools)

enable_testing()
add_test(NAME report COMMAND toyprof report ${PROJECT_SOURCE_DIR}/tests/trace.txt)
set_tests_properties(report PROPERTIES PASS_REGULAR_EXPRESSION " 2 +80  saxpy\n")
add_test(NAME gpus COMMAND toyprof gpus)
set_tests_properties(gpus PROPERTIES PASS_REGULAR_EXPRESSION "^gfx[0-9]")
