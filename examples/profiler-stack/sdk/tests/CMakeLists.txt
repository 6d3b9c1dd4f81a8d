# Part of the SDK's build, and once installed a project of its own that tests the installed SDK.
cmake_minimum_required(VERSION 3.18)
project(toyprof-sdk-tests LANGUAGES C)

if(NOT TARGET toyprof::sdk)
  find_package(toyprof-sdk REQUIRED)
  enable_testing()
endif()

add_executable(toyprof-workload workload.c)
target_link_libraries(toyprof-workload PRIVATE toyprof::roctx)
add_test(NAME workload-is-traced
  COMMAND sh -c "rm -f trace.gz && \"$0\" && gzip -dc trace.gz" $<TARGET_FILE:toyprof-workload>)
set_tests_properties(workload-is-traced PROPERTIES
  ENVIRONMENT "TOYPROF_TOOL=$<TARGET_FILE:toyprof::sdk>;TOYPROF_TRACE=trace.gz"
  PASS_REGULAR_EXPRESSION " saxpy\n[0-9]+ workload\n")

add_executable(list-gpus list-gpus.c)
target_link_libraries(list-gpus PRIVATE toyprof::sdk)
add_test(NAME kernels-are-embedded COMMAND list-gpus)
set_tests_properties(kernels-are-embedded PROPERTIES PASS_REGULAR_EXPRESSION "^gfx[0-9]")
