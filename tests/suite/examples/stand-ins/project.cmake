cmake_minimum_required(VERSION 3.18)
project(stand-in VERSION @VERSION@ LANGUAGES NONE)

function(install_components folder)
  file(GLOB components RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${folder}/*)
  foreach(component IN LISTS components)
    install(DIRECTORY ${folder}/${component}/ DESTINATION . COMPONENT ${component} USE_SOURCE_PERMISSIONS)
  endforeach()
endfunction()

install_components(install)
include(habits.cmake OPTIONAL)
