# Writes each variable that cpack gives GENERATOR to a file of its own in OUT, so that no value needs quoting.
cmake_minimum_required(VERSION 3.16)
include("${CONFIG}")

if(CPACK_PROJECT_CONFIG_FILE)
  set(rocpack_generators "${CPACK_GENERATOR}")
  set(CPACK_GENERATOR "${GENERATOR}")
  include("${CPACK_PROJECT_CONFIG_FILE}")
  set(CPACK_GENERATOR "${rocpack_generators}")
endif()

get_cmake_property(names VARIABLES)
foreach(name IN LISTS names)
  if(name MATCHES "^CPACK_([^/]+)$")
    set(key "${CMAKE_MATCH_1}")
    # Where the project names no licence or description, CPack names one of its own templates.
    string(FIND "${${name}}" "${CMAKE_ROOT}/Templates/" at)
    if(NOT at EQUAL 0)
      file(WRITE "${OUT}/${key}" "${${name}}")
    endif()
  endif()
endforeach()
