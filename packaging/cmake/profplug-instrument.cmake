# profplug_instrument(TARGET [LINK_RUNTIME | STATIC] [OPTIONS option...])
#
# Compiles TARGET's C and C++ with the plugin, and puts profplug.h on its include path.
#   LINK_RUNTIME  links the shared runtime, which is otherwise loaded when PROFPLUG is set
#   STATIC        links the static runtime, as an executable linked with -static needs
#   OPTIONS       the plugin's, without -fplugin-arg-profplug-, as in min-size=20
function(profplug_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LINK_RUNTIME;STATIC" "" OPTIONS)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "profplug_instrument takes one target, then LINK_RUNTIME, STATIC or "
                        "OPTIONS; not \"${arg_UNPARSED_ARGUMENTS}\".")
  endif()
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_ID AND NOT CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
      message(FATAL_ERROR "profplug is a GCC plugin, but the ${language} compiler is "
                          "${CMAKE_${language}_COMPILER_ID}.")
    endif()
  endforeach()

  get_property(lib GLOBAL PROPERTY PROFPLUG_LIBRARY_FOLDER)
  get_property(include GLOBAL PROPERTY PROFPLUG_INCLUDE_FOLDER)
  list(TRANSFORM arg_OPTIONS PREPEND -fplugin-arg-profplug-)
  set(flags "-fplugin=${lib}/profplug.so" ${arg_OPTIONS})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>")
  target_include_directories(${target} SYSTEM PRIVATE "${include}")
  if("-fplugin-arg-profplug-lto" IN_LIST flags)
    target_link_options(${target} PUBLIC ${flags})
  endif()

  if(arg_STATIC)
    target_link_options(${target} PRIVATE "-Wl,@${lib}/profplug.wrap" -Wl,--eh-frame-hdr
                        "-Wl,--whole-archive,${lib}/libprofplug.a,--no-whole-archive")
  elseif(arg_LINK_RUNTIME)
    target_link_options(${target} PRIVATE "-Wl,-rpath,${lib}"
                        "-Wl,--push-state,--no-as-needed,${lib}/libprofplug.so,--pop-state")
  endif()
  if(TARGET profplug_parts)
    add_dependencies(${target} profplug_parts)
  endif()
endfunction()
