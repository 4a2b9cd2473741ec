string(REGEX MATCH "^[^-]+" processor ${PROFPLUG_TARGET})

# Every file belongs to the runtime, but for those of other processors and of one kind of link.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
set(other_processors x86_64 aarch64)
list(REMOVE_ITEM other_processors ${processor})
list(FILTER sources EXCLUDE REGEX "_${other_processors}\\.[cS]$")
set(shared_sources ${sources})
list(FILTER shared_sources EXCLUDE REGEX "/code/bind_static\\.c$")
set(static_sources ${sources})
list(FILTER static_sources EXCLUDE REGEX "/(code/bind_dynamic|process/attach)\\.c$")

if(processor STREQUAL "aarch64")
  set(protection -mbranch-protection=bti)
  # Atomic operations call libgcc, unless that would cost the runtime its note of BTI.
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_FLAGS "${protection} -fPIC")
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared -nostartfiles -Wl,-z,force-bti,--fatal-warnings)
  check_c_source_compiles("int add(int *n) { return __atomic_fetch_add(n, 1, 0); }" LIBGCC_HAS_BTI)
  if(NOT LIBGCC_HAS_BTI)
    list(APPEND protection -mno-outline-atomics)
  endif()
else()
  set(protection -fcf-protection=full)
endif()
# See base/system.h. The exceptions handle doubles, and no probe reaches them.
list(FILTER sources EXCLUDE REGEX "/(allocators/tcmalloc|descriptors/sightings)\\.c$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)

add_library(profplug_runtime_flags INTERFACE)
target_link_libraries(profplug_runtime_flags INTERFACE profplug_common)
target_include_directories(profplug_runtime_flags INTERFACE .)
target_compile_definitions(profplug_runtime_flags INTERFACE
  PROFPLUG_INSTALLED_COMMAND="${CMAKE_INSTALL_PREFIX}/bin/profplug")
# The runtime is optimised in every build type: an unoptimised one would call memcpy from a probe.
# Cancellation and exceptions unwind through it.
target_compile_options(profplug_runtime_flags INTERFACE
  -O2 -fPIC -fvisibility=hidden -ftls-model=initial-exec -ffreestanding
  -fno-stack-protector -fno-strict-aliasing -fasynchronous-unwind-tables -fno-exceptions
  -U_FORTIFY_SOURCE ${protection})

function(add_shared_runtime target name)
  add_library(${target} SHARED ${shared_sources} ${ARGN})
  target_link_libraries(${target} PRIVATE profplug_runtime_flags)
  # The start files do nothing that the runtime needs. Where they lack the notes of CET or BTI, as
  # on Debian 12, the runtime would too, and loading it would turn that protection off or fail.
  target_link_options(${target} PRIVATE -nostartfiles
    "LINKER:-z,now,-z,nodelete,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
endfunction()

add_shared_runtime(profplug_runtime profplug)
set_target_properties(profplug_runtime PROPERTIES SOVERSION 0 VERSION ${PROJECT_VERSION})

# The debug build. It asserts invariants, and compares every path with libgcc's unwinder.
if(PROFPLUG_TESTS)
  set(checks ${PROJECT_SOURCE_DIR}/testsuite/checked)
  add_shared_runtime(profplug_checked_runtime profplug-checked
                     ${checks}/check_path.c ${checks}/fail_assertion.c)
  target_compile_definitions(profplug_checked_runtime PRIVATE PROFPLUG_CHECKED)
  target_link_libraries(profplug_checked_runtime PRIVATE gcc_s)
  set_target_properties(profplug_checked_runtime PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testsuite)
endif()

# One object with its own symbols made local, so that none can clash with a program's. Its code
# gets a section of its own, by which unwinding knows the runtime's frames.
add_library(profplug_static_objects OBJECT ${static_sources})
target_link_libraries(profplug_static_objects PRIVATE profplug_runtime_flags)
target_compile_definitions(profplug_static_objects PRIVATE PROFPLUG_STATIC)
target_compile_options(profplug_static_objects PRIVATE
  -fno-reorder-functions -fno-reorder-blocks-and-partition -fno-function-sections)
set(archive ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libprofplug.a)
set(wrap_options ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/profplug.wrap)
add_custom_command(
  OUTPUT ${archive} ${wrap_options}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib $<TARGET_OBJECTS:profplug_static_objects> -o profplug.o
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden --rename-section .text=profplug_text profplug.o
  COMMAND ${CMAKE_AR} rcsD ${archive} profplug.o
  COMMAND ${CMAKE_C_COMPILER} -E -P -x c -I${PROJECT_SOURCE_DIR}/include
          ${CMAKE_CURRENT_SOURCE_DIR}/wrap_options.in -o ${wrap_options}
  DEPENDS profplug_static_objects $<TARGET_OBJECTS:profplug_static_objects> wrap_options.in
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(profplug_static_runtime ALL DEPENDS ${archive} ${wrap_options})

install(TARGETS profplug_runtime LIBRARY DESTINATION lib)
install(FILES ${archive} ${wrap_options} DESTINATION lib)
