# All that is installed beside the plugin, the runtime and the command. Those find each other
# through lib/ and bin/ of one prefix, so the folders' names are not for choosing.
install(FILES ${PROJECT_SOURCE_DIR}/include/profplug.h DESTINATION include)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME profplug)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/profplug RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/NEWS
        DESTINATION share/doc/profplug)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/profplug)

foreach(name profplug profplug-runtime profplug-static)
  configure_file(pkgconfig/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

include(CMakePackageConfigHelpers)
# A project that asks for an earlier release still finds this one.
write_basic_package_version_file(profplug-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/profplug-config.cmake cmake/profplug-instrument.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/profplug-config-version.cmake
        DESTINATION lib/cmake/profplug)

add_custom_command(
  OUTPUT profplug.1
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man/from-help $<TARGET_FILE:profplug_tool> profplug.1
  DEPENDS profplug_tool man/from-help man/from-help.awk VERBATIM)
add_custom_target(profplug_manual ALL DEPENDS profplug.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/profplug.1 DESTINATION share/man/man1)
install(FILES man/profplug.7 DESTINATION share/man/man7)

if(PROJECT_NAME STREQUAL CMAKE_PROJECT_NAME)
  include(debian/package.cmake)
else()
  include(cmake/subproject.cmake)
endif()
