cmake_minimum_required(VERSION 3.20)
project(profplug VERSION 0.2.0 LANGUAGES C CXX ASM
        DESCRIPTION "Finds descriptor leaks, lock contention and slow calls with one GCC flag")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_NAME STREQUAL CMAKE_PROJECT_NAME)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
option(PROFPLUG_WERROR "Make compiler warnings errors" OFF)
option(PROFPLUG_TESTS "Build the tests, which need Criterion" OFF)
set(PROFPLUG_GCC ${CMAKE_C_COMPILER} CACHE STRING "The GCC that the plugin is built for")

# Clang answers the other questions as GCC does, and even finds its plugin headers.
execute_process(COMMAND ${PROFPLUG_GCC} -dumpspecs RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
execute_process(COMMAND ${PROFPLUG_GCC} -dumpversion OUTPUT_VARIABLE gcc_version)
execute_process(COMMAND ${PROFPLUG_GCC} -dumpmachine OUTPUT_VARIABLE PROFPLUG_TARGET
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(failure OR gcc_version VERSION_LESS 11 OR NOT PROFPLUG_TARGET MATCHES "^(x86_64|aarch64)-.*linux")
  message(FATAL_ERROR "${PROFPLUG_GCC} is not GCC 11 or later for x86-64 or AArch64 Linux. "
                      "Name one with -DPROFPLUG_GCC=PATH.")
endif()

if(NOT PROJECT_NAME STREQUAL CMAKE_PROJECT_NAME)
  # A project's sanitizers, warnings and link-time optimisation are not meant for its profiler.
  set(CMAKE_C_FLAGS -O2)
  set(CMAKE_CXX_FLAGS -O2)
  foreach(kind EXE MODULE SHARED)
    set(CMAKE_${kind}_LINKER_FLAGS "")
  endforeach()
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree is laid out like a prefix, so the parts find each other in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
configure_file(include/profplug.h include/profplug.h COPYONLY)

add_library(profplug_common INTERFACE)
target_include_directories(profplug_common INTERFACE include)
target_compile_definitions(profplug_common INTERFACE PROFPLUG_VERSION="${PROJECT_VERSION}"
                           $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
target_compile_options(profplug_common INTERFACE -Wall -Wextra $<$<BOOL:${PROFPLUG_WERROR}>:-Werror>)

if(PROFPLUG_RUNTIME_ONLY)
  add_subdirectory(runtime)
  return()
endif()

add_subdirectory(plugin)
if(PROFPLUG_TARGET MATCHES "^${CMAKE_SYSTEM_PROCESSOR}-")
  add_subdirectory(runtime)
else()
  include(runtime/cross.cmake)
endif()
add_subdirectory(tool)
add_subdirectory(packaging)
if(PROFPLUG_TESTS)
  enable_testing()
  add_subdirectory(testsuite)
  add_subdirectory(testsuite/fuzz EXCLUDE_FROM_ALL)
endif()
