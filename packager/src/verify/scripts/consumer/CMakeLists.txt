# A program that uses the CMake package NAME as a user's would. find-package.sh gives the variables.
cmake_minimum_required(VERSION 3.16)
project(consumer C CXX)

# The package's own scripts may set any of these names.
foreach(variable IN ITEMS PREFIX NAME COMPONENTS TARGETS HEADERS)
  set(consumer_${variable} "${${variable}}")
  unset(${variable} CACHE)
endforeach()

if(consumer_COMPONENTS)
  list(PREPEND consumer_COMPONENTS COMPONENTS)
endif()
find_package(${consumer_NAME} REQUIRED ${consumer_COMPONENTS} CONFIG)
string(FIND "${${consumer_NAME}_DIR}" "${consumer_PREFIX}" position)
if(NOT position EQUAL 0)
  message(FATAL_ERROR "${consumer_NAME} was found in ${${consumer_NAME}_DIR}, outside ${consumer_PREFIX}")
endif()

# Other interface targets tend to be options, such as sanitizers or flags for a GPU compiler.
if(NOT consumer_TARGETS)
  get_directory_property(imported IMPORTED_TARGETS)
  foreach(target IN LISTS imported)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(SHARED|STATIC)_LIBRARY$" OR
       (type STREQUAL "INTERFACE_LIBRARY" AND target STREQUAL "${consumer_NAME}::${consumer_NAME}"))
      list(APPEND consumer_TARGETS ${target})
    endif()
  endforeach()
endif()
message(STATUS "Linking: ${consumer_TARGETS}")

list(TRANSFORM consumer_HEADERS REPLACE "(.+)" "#include <\\1>\n")
file(WRITE "${CMAKE_BINARY_DIR}/main.cpp" ${consumer_HEADERS} "int main() {}\n")
add_executable(consumer "${CMAKE_BINARY_DIR}/main.cpp")
target_link_options(consumer PRIVATE LINKER:--no-as-needed)
target_link_libraries(consumer PRIVATE ${consumer_TARGETS})
