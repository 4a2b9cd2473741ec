string(REGEX MATCH "^[^-]+" processor ${PROFPLUG_TARGET})

set(sources
  api/api.c api/commands.c api/counters.c api/events.c api/names.c
  base/blind_spots.c base/calls_${processor}.S base/clock.c base/elf_symbols.c base/file_length.c
  base/filters.c base/glob.c base/map.c base/message.c
  base/options.c base/output_file.c base/own_thread.c base/proc.c base/quantity.c base/recording.c
  base/spin_lock.c base/system.c base/text.c base/totals.c
  code/instructions.c code/machine_${processor}.c code/module_index.c code/modules.c code/objects.c
  code/lines.c code/loader_lock.c code/records.c
  control/allocator.c control/allocators/glibc.c control/allocators/jemalloc.c control/commands.c
  control/counting.c control/dumps.c control/mailbox.c control/properties.c control/reply.c
  control/snapshot.c control/status.c
  cpu/crash_handlers.c cpu/masked_waits.c cpu/restarts.c cpu/sample_signal.c cpu/sampler.c
  cpu/timers.c
  declared/allocators.c declared/handles.c declared/hooks.c declared/locks.c declared/pools.c
  declared/resources.c declared/table.c
  descriptors/audit.c descriptors/calls.c descriptors/closing.c descriptors/table.c
  descriptors/exec_leaks.c descriptors/requests.c descriptors/targets.c
  heap/blocks.c heap/calls.c heap/former_blocks.c heap/history.c heap/levels.c heap/lost.c
  heap/map_calls.c heap/mappings.c heap/memory.c heap/reach.c heap/sampling.c heap/word_set.c
  locks/calls.c locks/conditions.c locks/cycles.c
  locks/handover.c locks/held.c locks/misuse.c locks/naming.c
  locks/order.c locks/semaphores.c locks/table.c locks/thread_waits.c locks/unrecorded.c
  locks/waiting.c
  paths/cache.c paths/counters.c paths/problems.c paths/sites.c paths/tally.c paths/thread.c
  paths/thread_counts.c paths/trail.c paths/tree.c paths/walk.c
  probes/choice.c probes/hook.c probes/names.c probes/patch.c probes/patch_${processor}.c
  probes/shadow.c probes/tail_calls.c
  process/checkers.c process/confinement.c process/exec.c process/seccomp.c process/stop.c
  process/exit.c process/fork.c process/identity.c process/interrupted.c process/start.c process/summary.c
  process/syscall.c process/thread_starts.c process/threads.c process/vfork_${processor}.S
  process/leak_search.c process/still_threads.c
  service/calls.c service/thread.c
  slow/inside.c slow/slow.c
  trace/trace.c
  unwind/eh_frame.c unwind/expression.c unwind/instructions.c unwind/step.c
  wall/details.c wall/journal.c wall/ledger.c wall/observer.c wall/waits.c)
if(processor STREQUAL "aarch64")
  list(APPEND sources probes/stub_aarch64.S)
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
set_source_files_properties(${sources} code/bind_dynamic.c code/bind_static.c paths/capture.c
  process/attach.c PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)
list(APPEND sources control/allocators/tcmalloc.c descriptors/sightings.c)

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

# The tests link these again, with a capture that checks every path.
add_library(profplug_shared_objects OBJECT ${sources} code/bind_dynamic.c process/attach.c)
target_link_libraries(profplug_shared_objects PUBLIC profplug_runtime_flags)
# The start files do nothing that the runtime needs. Where they lack the notes of CET or BTI, as on
# Debian 12, the runtime would too, and loading it would turn that protection off or fail.
target_link_options(profplug_shared_objects INTERFACE -nostartfiles
  "LINKER:-z,now,-z,nodelete,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

add_library(profplug_runtime SHARED paths/capture.c)
target_link_libraries(profplug_runtime PRIVATE profplug_shared_objects)
set_target_properties(profplug_runtime PROPERTIES OUTPUT_NAME profplug SOVERSION 0 VERSION ${PROJECT_VERSION})

# One object with its own symbols made local, so that none can clash with a program's. Its code
# gets a section of its own, by which unwinding knows the runtime's frames.
add_library(profplug_static_objects OBJECT ${sources} code/bind_static.c paths/capture.c)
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
