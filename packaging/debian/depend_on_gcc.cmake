# A plugin works with only the GCC whose headers it was built with.
find_program(compiler ${CPACK_PROFPLUG_GCC} REQUIRED)
file(REAL_PATH ${compiler} compiler)
execute_process(COMMAND dpkg-query --search ${compiler} OUTPUT_VARIABLE owner ERROR_QUIET)
if(NOT owner MATCHES "^([^:]+):")
  message(FATAL_ERROR "${compiler} belongs to no Debian package, so a package cannot depend on it. "
                      "Use `cmake --install`, or name a packaged GCC with -DPROFPLUG_GCC=PATH.")
endif()
execute_process(COMMAND dpkg-query --show [[--showformat=${Package} (= ${Version})]] ${CMAKE_MATCH_1}
                OUTPUT_VARIABLE CPACK_DEBIAN_PACKAGE_DEPENDS COMMAND_ERROR_IS_FATAL ANY)

# Debian's gcc-N only recommends libc's headers, and the plain name `gcc` is another package's.
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libc6-dev")
file(REAL_PATH /usr/bin/gcc default_compiler)
if(compiler STREQUAL default_compiler)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", gcc")
endif()
