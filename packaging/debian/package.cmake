# `cpack` in the build folder makes the Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The profplug project" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "A GCC plugin, a runtime and a command. Compile with -fplugin=profplug and set
PROFPLUG to learn which line leaks descriptors, who holds the lock that
everyone waits for, and why one call was slow. `profplug run` also
records programs that were never rebuilt.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1, libc6-dbg")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_PROFPLUG_GCC ${PROFPLUG_GCC})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/depend_on_gcc.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish_files.cmake)
include(CPack)
