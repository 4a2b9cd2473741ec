# GCC looks for -fplugin=profplug in its own folder, which only a package should write to. It finds
# -fplugin=profplug.so in /usr/lib.
execute_process(COMMAND ${CPACK_PROFPLUG_GCC} -print-file-name=plugin OUTPUT_VARIABLE folder
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${folder} folder)
file(RELATIVE_PATH plugin ${folder} ${CPACK_PACKAGING_INSTALL_PREFIX}/lib/profplug.so)
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}${folder})
file(CREATE_LINK ${plugin} ${CPACK_TEMPORARY_DIRECTORY}${folder}/profplug.so SYMBOLIC)

file(GLOB pages ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/man/man?/*)
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)

# CPack would warn that the plugin has no soname, which it needs no more than any other plugin.
set(CMAKE_SUPPRESS_DEVELOPER_WARNINGS ON CACHE INTERNAL "")
