# What find_package(profplug) reads. It gives profplug_instrument() and profplug::profplug, which
# is the command.
get_filename_component(profplug_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(profplug_PREFIX "${profplug_PREFIX}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY PROFPLUG_LIBRARY_FOLDER "${profplug_PREFIX}/lib")
set_property(GLOBAL PROPERTY PROFPLUG_INCLUDE_FOLDER "${profplug_PREFIX}/include")
if(NOT TARGET profplug::profplug)
  add_executable(profplug::profplug IMPORTED)
  set_property(TARGET profplug::profplug PROPERTY IMPORTED_LOCATION "${profplug_PREFIX}/bin/profplug")
endif()

cmake_policy(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/profplug-instrument.cmake")
