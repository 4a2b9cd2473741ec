# Gives a project that uses FetchContent or add_subdirectory what find_package would.
set_property(GLOBAL PROPERTY PROFPLUG_LIBRARY_FOLDER "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
set_property(GLOBAL PROPERTY PROFPLUG_INCLUDE_FOLDER "${PROJECT_BINARY_DIR}/include")
add_executable(profplug::profplug ALIAS profplug_tool)

add_custom_target(profplug_parts)
foreach(part plugin tool runtime static_runtime cross_runtime)
  if(TARGET profplug_${part})
    add_dependencies(profplug_parts profplug_${part})
  endif()
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/profplug-instrument.cmake)
