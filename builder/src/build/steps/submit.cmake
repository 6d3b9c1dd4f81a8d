# Submits the finished steps to CDash. Values come through the environment, so that they stay text and the
# token reaches no log.
set(CTEST_SOURCE_DIRECTORY "$ENV{ROCPACK_SOURCE}")
set(CTEST_BINARY_DIRECTORY "$ENV{ROCPACK_BUILD}")
set(CTEST_SITE "$ENV{ROCPACK_SITE}")
set(CTEST_BUILD_NAME "$ENV{ROCPACK_NAME}")
set(CTEST_NIGHTLY_START_TIME "00:00:00 UTC")
set(parts "$ENV{ROCPACK_PARTS}")
if(NOT "$ENV{CDASH_TOKEN}" STREQUAL "")
  set(authorization HTTPHEADER "Authorization: Bearer $ENV{CDASH_TOKEN}")
endif()

ctest_start(APPEND)
ctest_submit(PARTS ${parts} SUBMIT_URL "$ENV{ROCPACK_URL}" ${authorization} RETURN_VALUE failed)
if(failed)
  message(FATAL_ERROR "The submission failed.")
endif()
