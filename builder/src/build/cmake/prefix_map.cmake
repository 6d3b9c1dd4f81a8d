# Keeps the names of the source and build folders out of debug information and `__FILE__`. These are compile options
# because projects overwrite CMAKE_<LANG>_FLAGS, or copy them into the files that they install.
function(rocpack_map_prefixes)
  # HIP's compiler is always a recent Clang. GCC has had the option since 8, and Clang since 10.
  set(knows_option "$<COMPILE_LANG_AND_ID:HIP,Clang>")
  foreach(language C CXX)
    set(version "$<${language}_COMPILER_VERSION>")
    string(APPEND knows_option
      ",$<AND:$<COMPILE_LANG_AND_ID:${language},GNU>,$<VERSION_GREATER_EQUAL:${version},8>>"
      ",$<AND:$<COMPILE_LANG_AND_ID:${language},Clang,IntelLLVM>,$<VERSION_GREATER_EQUAL:${version},10>>")
  endforeach()
  foreach(map IN LISTS ROCPACK_PREFIX_MAP)
    string(REPLACE ">" "$<ANGLE-R>" map "${map}")
    add_compile_options("$<$<OR:${knows_option}>:-ffile-prefix-map=${map}>"
      "$<$<COMPILE_LANG_AND_ID:ASM,GNU,Clang>:-fdebug-prefix-map=${map}>")
  endforeach()
endfunction()

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  rocpack_map_prefixes()
endif()
if(ROCPACK_PROJECT_INCLUDE_BEFORE)
  include("${ROCPACK_PROJECT_INCLUDE_BEFORE}")
endif()
