/* The frozen layouts of the records that the reader takes from profplug/format/.

   Most records are the same in every version, and are read where they lie, so that a running
   process's file need not be copied. An assertion here fails if the runtime moves something that
   the reader uses. Do not edit its numbers: raise the format's version, and give the decoders of
   the earlier ones a struct of their own for that record, as format_1.c has for sites. */
#include "reader/decoder.h"

const size_t shared_least_size[RECORD_TYPES] = {
    [PP_STRING] = sizeof(struct pp_string),
    [PP_MODULE] = sizeof(struct pp_module),
    [PP_NODE] = sizeof(struct pp_node),
    [PP_TALLY] = sizeof(struct pp_tally),
    [PP_GAUGE] = sizeof(struct pp_gauge),
    [PP_HELD_LOCKS] = sizeof(struct pp_held_locks),
    [PP_DESCRIPTOR] = sizeof(struct pp_descriptor),
    [PP_CLOSING] = sizeof(struct pp_closing),
    [PP_EXHAUSTION] = sizeof(struct pp_exhaustion),
    [PP_HISTORY] = sizeof(struct pp_history),
    [PP_LOCK] = sizeof(struct pp_lock),
    [PP_LOCK_USE] = sizeof(struct pp_lock_use),
    [PP_HISTOGRAM] = sizeof(struct pp_histogram),
    [PP_PROBLEM] = sizeof(struct pp_problem),
    [PP_TRACE_BLOCK] = sizeof(struct pp_trace_block),
    [PP_STOPWATCH] = sizeof(struct pp_stopwatch),
    [PP_MAILBOX] = sizeof(struct pp_mailbox),
};

#define FROZEN(facts) _Static_assert(facts, "this change needs a new version of the format")
#define SIZE(type, bytes) (sizeof(struct type) == (bytes))
#define REST(type, array, offset) (offsetof(struct type, array) == (offset))
#define AT(type, member, offset, bytes)                                                            \
    (REST(type, member, offset) && sizeof(((struct type *)0)->member) == (bytes))

/* ---- Every version. An enum's last value stands for those before it. ---- */

FROZEN(SIZE(pp_record, 8) && AT(pp_record, type, 0, 4) && AT(pp_record, units, 4, 4));
FROZEN(SIZE(pp_string, 8) && REST(pp_string, text, 8));
FROZEN(SIZE(pp_header, 576) && AT(pp_header, magic, 0, 8) && AT(pp_header, version, 8, 4) &&
       AT(pp_header, state, 12, 4) && AT(pp_header, used, 16, 8) && AT(pp_header, words, 24, 4) &&
       AT(pp_header, counting, 28, 4) && AT(pp_header, pid, 32, 4) &&
       AT(pp_header, parent_pid, 36, 4) && AT(pp_header, rank, 40, 4) &&
       AT(pp_header, full_errno, 44, 4) && AT(pp_header, program, 48, 4) &&
       AT(pp_header, command, 52, 4) && AT(pp_header, host, 56, 4) &&
       AT(pp_header, kernel, 60, 4) && AT(pp_header, processor, 64, 4) &&
       AT(pp_header, writer_version, 68, 4) && AT(pp_header, options, 72, 4) &&
       AT(pp_header, reason, 76, 4) && AT(pp_header, clock, 80, 4) &&
       AT(pp_header, latest_pair, 84, 4) && AT(pp_header, start, 88, 16) &&
       AT(pp_header, latest, 104, 32) && AT(pp_header, start_realtime_ns, 136, 8) &&
       AT(pp_header, counting_since, 144, 8) && AT(pp_header, ended, 152, 8) &&
       AT(pp_header, sample_ns, 160, 8) && AT(pp_header, probe_ticks, 168, 4) &&
       AT(pp_header, trace_mode, 176, 4) && AT(pp_header, descriptors_checked, 180, 4) &&
       AT(pp_header, mailbox, 184, 4) && AT(pp_header, losses, 192, 128) &&
       AT(pp_header, descriptors, 320, 16) && AT(pp_header, heap, 384, 16));
/* Format 1 has zeros in these members. */
FROZEN(AT(pp_header, execs_under_way, 188, 4) && AT(pp_header, ns_per_tick, 448, 8) &&
       AT(pp_header, pid_namespace, 456, 8) && AT(pp_header, inode, 464, 8) &&
       AT(pp_header, blind_spots, 472, 64) && AT(pp_header, wall_since, 536, 8) &&
       AT(pp_header, unseen_threads, 544, 4));
FROZEN(AT(pp_header, unjoined_threads, 336, 16) && PP_THREADS == 4);
FROZEN(AT(pp_lock, seen_holder, 156, 4) && AT(pp_lock, handed_over, 176, 8) &&
       AT(pp_lock_use, blocking, 80, 8) && AT(pp_lock_use, released, 88, 4));
FROZEN(AT(pp_header, mapped, 400, 16) && AT(pp_gauge, last_peak, 40, 8) &&
       AT(pp_gauge, count_at_peak, 48, 8) && AT(pp_gauge, value_at_peak, 56, 8));
FROZEN(SIZE(pp_clock_pair, 16) && AT(pp_clock_pair, ticks, 0, 8) && AT(pp_clock_pair, ns, 8, 8));
FROZEN(SIZE(pp_level, 16) && AT(pp_level, value, 0, 8) && AT(pp_level, peak, 8, 8));
FROZEN(SIZE(pp_function, 16) && AT(pp_function, name, 0, 4) && AT(pp_function, file, 4, 4) &&
       AT(pp_function, line, 8, 4) && AT(pp_function, flags, 12, 4));
FROZEN(SIZE(pp_module, 20) && AT(pp_module, path, 8, 4) && AT(pp_module, first_function, 12, 4) &&
       AT(pp_module, function_count, 16, 4) && REST(pp_module, functions, 20));
FROZEN(SIZE(pp_node, 64) && AT(pp_node, parent, 8, 4) && AT(pp_node, thread, 12, 4) &&
       AT(pp_node, function, 16, 4) && AT(pp_node, site, 20, 4) && AT(pp_node, flags, 24, 4) &&
       AT(pp_node, calls, 32, 8) && AT(pp_node, own_ticks, 40, 8) && AT(pp_node, cpu_ns, 48, 8));
FROZEN(SIZE(pp_tally, 48) && AT(pp_tally, node, 8, 4) && AT(pp_tally, resource, 12, 4) &&
       AT(pp_tally, count, 24, 8) && AT(pp_tally, value, 32, 8) && AT(pp_tally, largest, 40, 8));
FROZEN(SIZE(pp_gauge, 64) && AT(pp_gauge, node, 8, 4) && AT(pp_gauge, resource, 12, 4) &&
       AT(pp_gauge, count, 16, 8) && AT(pp_gauge, level, 24, 16));
FROZEN(SIZE(pp_stopwatch, 40) && AT(pp_stopwatch, name, 8, 4) && AT(pp_stopwatch, clock, 12, 4) &&
       AT(pp_stopwatch, laps, 16, 8) && AT(pp_stopwatch, total, 24, 8) &&
       AT(pp_stopwatch, longest, 32, 8));
FROZEN(SIZE(pp_descriptor, 192) && AT(pp_descriptor, number, 8, 4) &&
       AT(pp_descriptor, state, 12, 2) && AT(pp_descriptor, kind, 14, 2) &&
       AT(pp_descriptor, opened, 16, 4) && AT(pp_descriptor, stack, 20, 4) &&
       AT(pp_descriptor, closed, 24, 4) && AT(pp_descriptor, opened_at, 32, 8) &&
       AT(pp_descriptor, tid, 40, 4) && AT(pp_descriptor, long_target, 44, 4) &&
       AT(pp_descriptor, target_is_long, 48, 1) && AT(pp_descriptor, target, 49, 143));
FROZEN(SIZE(pp_closing, 32) && AT(pp_closing, resource, 24, 4) && AT(pp_closing, opened, 8, 4) &&
       AT(pp_closing, closed, 12, 4) && AT(pp_closing, count, 16, 8));
FROZEN(SIZE(pp_exhaustion, 48) && AT(pp_exhaustion, node, 8, 4) &&
       AT(pp_exhaustion, error, 12, 4) && AT(pp_exhaustion, when, 16, 8) &&
       AT(pp_exhaustion, failures, 24, 8) && AT(pp_exhaustion, limit, 32, 8) &&
       AT(pp_exhaustion, holder_count, 40, 4) && REST(pp_exhaustion, holders, 44));
FROZEN(SIZE(pp_holder, 8) && AT(pp_holder, node, 0, 4) && AT(pp_holder, count, 4, 4));
FROZEN(SIZE(pp_history, 2060) && AT(pp_history, shift, 8, 4) && AT(pp_history, slots, 12, 2048));
FROZEN(SIZE(pp_history_slot, 8) && AT(pp_history_slot, highest, 0, 4) &&
       AT(pp_history_slot, last, 4, 4));
FROZEN(SIZE(pp_lock_totals, 72) && AT(pp_lock_totals, contended, 0, 8) &&
       AT(pp_lock_totals, try_failed, 8, 8) && AT(pp_lock_totals, timed_out, 16, 8) &&
       AT(pp_lock_totals, wait, 24, 8) && AT(pp_lock_totals, longest_wait, 32, 8) &&
       AT(pp_lock_totals, locked, 40, 8) && AT(pp_lock_totals, changed, 48, 8) &&
       AT(pp_lock_totals, hold, 56, 8) && AT(pp_lock_totals, longest_hold, 64, 8));
FROZEN(SIZE(pp_lock_name, 24) && AT(pp_lock_name, address, 0, 8) &&
       AT(pp_lock_name, lock_class, 8, 4) && AT(pp_lock_name, indices, 12, 12));
FROZEN(SIZE(pp_lock, 192) && AT(pp_lock, first_use, 8, 4) && AT(pp_lock, readers, 12, 4) &&
       AT(pp_lock, queue, 96, 8) && AT(pp_lock, totals, 24, 72) && AT(pp_lock, owner, 104, 4) &&
       AT(pp_lock, kind, 124, 1) && AT(pp_lock, flags, 125, 1) && AT(pp_lock, name, 128, 24));
FROZEN(SIZE(pp_lock_use, 96) && AT(pp_lock_use, node, 8, 4) && AT(pp_lock_use, lock_class, 12, 4) &&
       AT(pp_lock_use, mode, 16, 4) && AT(pp_lock_use, locked, 24, 8) &&
       AT(pp_lock_use, hold, 32, 8) && AT(pp_lock_use, blame, 40, 8) &&
       AT(pp_lock_use, wait, 48, 8) && AT(pp_lock_use, contended, 56, 8) &&
       AT(pp_lock_use, try_failed, 64, 8) && AT(pp_lock_use, timed_out, 72, 8));
FROZEN(SIZE(pp_histogram, 1304) && AT(pp_histogram, lock_class, 8, 4) &&
       AT(pp_histogram, mode, 12, 2) && AT(pp_histogram, measure, 14, 2) &&
       AT(pp_histogram, longest, 16, 8) && AT(pp_histogram, buckets, 24, 1280));
FROZEN(SIZE(pp_held, 32) && AT(pp_held, lock, 0, 4) && AT(pp_held, use, 4, 4) &&
       AT(pp_held, since, 8, 8) && AT(pp_held, mode, 28, 2));
FROZEN(SIZE(pp_held_locks, 16) && AT(pp_held_locks, count, 8, 4) &&
       AT(pp_held_locks, capacity, 12, 4) && REST(pp_held_locks, entries, 16));
FROZEN(SIZE(pp_step, 32) && AT(pp_step, lock, 0, 24) && AT(pp_step, node, 24, 4) &&
       AT(pp_step, holder, 28, 4));
FROZEN(SIZE(pp_problem, 40) && AT(pp_problem, kind, 8, 4) && AT(pp_problem, tid, 12, 4) &&
       AT(pp_problem, count, 16, 8) && AT(pp_problem, when, 24, 8) &&
       AT(pp_problem, descriptor, 32, 4) && AT(pp_problem, step_count, 36, 4) &&
       REST(pp_problem, steps, 40));
FROZEN(SIZE(pp_trace_block, 16384) && AT(pp_trace_block, thread, 8, 4) &&
       AT(pp_trace_block, tid, 12, 4) && AT(pp_trace_block, sequence, 16, 8) &&
       AT(pp_trace_block, events_before, 24, 8) && AT(pp_trace_block, thread_name, 32, 16) &&
       AT(pp_trace_block, reserved_words, 48, 4) && AT(pp_trace_block, uncounted_words, 52, 4) &&
       AT(pp_trace_block, followers, 56, 8) && AT(pp_trace_block, words, 64, 16320));
FROZEN(SIZE(pp_mailbox, 10772) && AT(pp_mailbox, state, 8, 4) && AT(pp_mailbox, client, 12, 4) &&
       AT(pp_mailbox, status, 16, 4) && AT(pp_mailbox, command, 20, 4608) &&
       AT(pp_mailbox, reply, 4628, 6144));
FROZEN(PP_MAILBOX == 21 && PP_UNIT == 64 && PP_HEADER_SIZE == 1024 && PP_WORD_USER == 2048 &&
       PP_SNAPSHOT == 2 && PP_CLOCK_ARM_COUNTER == 2 && PP_TRACE_STOP == 2 &&
       PP_LOSS_STRAY_FRAMES == 11 && PP_IN_SYSTEM_HEADER == 1 && PP_NODE_OVERFLOW == 4 &&
       PP_HEAP == 2 && PP_FD_UNCOUNTED == 6 && PP_KIND_OTHER == 0 && PP_LOCK_CONDITION == 6 &&
       PP_LOCK_PRIORITY_PROTECT == 8 && PP_CONDITION == 2 && PP_WAITS == 1 && PP_LOCK_ORDER == 4 &&
       PP_FRAME_FUNCTION == 67108863 && PP_TAG_OTHER == 3 && PP_EVENT_BITS == 6 &&
       PP_TIME_SHIFT == 28 && PP_EVENT_DELAY_END == 17 && PP_LOST_NAME == 2 && PP_ANSWERED == 3);

/* ---- Format 2 ---- */

FROZEN(SIZE(pp_location, 16) && AT(pp_location, function, 0, 4) && AT(pp_location, file, 4, 4) &&
       AT(pp_location, line, 8, 4) && AT(pp_location, flags, 12, 4));
FROZEN(SIZE(pp_object, 64) && AT(pp_object, path, 8, 4) && AT(pp_object, flags, 12, 4) &&
       AT(pp_object, file_size, 16, 8) && AT(pp_object, modified_ns, 24, 8) &&
       AT(pp_object, build_id_size, 32, 4) && AT(pp_object, build_id, 36, 28));
FROZEN(SIZE(pp_site, 64) && AT(pp_site, object, 8, 4) && AT(pp_site, flags, 12, 4) &&
       AT(pp_site, offset, 16, 8) && AT(pp_site, definition, 24, 16) &&
       AT(pp_site, location_count, 56, 4) && REST(pp_site, locations, 60));
FROZEN(SIZE(pp_site_list, 16) && AT(pp_site_list, count, 8, 4) && REST(pp_site_list, sites, 16));
FROZEN(SIZE(pp_lock_class, 128) && AT(pp_lock_class, name, 8, 4) &&
       AT(pp_lock_class, file, 12, 4) && AT(pp_lock_class, line, 16, 4) &&
       AT(pp_lock_class, kind, 20, 2) && AT(pp_lock_class, is_static, 22, 2) &&
       AT(pp_lock_class, object, 24, 4) && AT(pp_lock_class, offset, 32, 8) &&
       AT(pp_lock_class, first_use, 40, 4) && AT(pp_lock_class, folded_count, 48, 8) &&
       AT(pp_lock_class, folded, 56, 72));
FROZEN(SIZE(pp_open_wait, 32) && AT(pp_open_wait, since, 0, 8) && AT(pp_open_wait, subject, 8, 8) &&
       AT(pp_open_wait, node, 16, 4) && AT(pp_open_wait, detail, 20, 4) &&
       AT(pp_open_wait, cause, 24, 2) && AT(pp_open_wait, awaits, 26, 2) &&
       AT(pp_open_wait, is_timed, 28, 2) && AT(pp_open_wait, is_shared, 30, 2));
FROZEN(SIZE(pp_thread, 240) && AT(pp_thread, tid, 8, 4) && AT(pp_thread, state, 12, 4) &&
       AT(pp_thread, thread_count, 16, 8) && AT(pp_thread, name, 24, 16) &&
       AT(pp_thread, started, 40, 8) && AT(pp_thread, ended, 48, 8) &&
       AT(pp_thread, stack, 56, 4) && AT(pp_thread, held_locks, 60, 4) &&
       AT(pp_thread, wait, 64, 32) && AT(pp_thread, awaited, 96, 4) &&
       AT(pp_thread, awaited_use, 100, 4) && AT(pp_thread, awaited_holder, 104, 4) &&
       AT(pp_thread, tid_before_fork, 108, 4) && AT(pp_thread, events_dropped, 112, 8) &&
       AT(pp_thread, dropping_since, 120, 8) && AT(pp_thread, timed_until, 128, 8) &&
       AT(pp_thread, start, 136, 4) && AT(pp_thread, last_node, 140, 4) &&
       AT(pp_thread, last_seen, 144, 8) && AT(pp_thread, creator, 152, 4) &&
       AT(pp_thread, thread_pointer, 160, 8) && AT(pp_thread, initializing, 168, 64) &&
       AT(pp_thread, run_queue_ns, 232, 8));
FROZEN(SIZE(pp_wall_time, 48) && AT(pp_wall_time, node, 8, 4) && AT(pp_wall_time, cause, 12, 4) &&
       AT(pp_wall_time, detail, 16, 4) && AT(pp_wall_time, waiter, 20, 4) &&
       AT(pp_wall_time, count, 24, 8) && AT(pp_wall_time, ns, 32, 8));
FROZEN(SIZE(pp_slow_subject, 40) && AT(pp_slow_subject, function, 8, 4) &&
       AT(pp_slow_subject, region, 12, 4) && AT(pp_slow_subject, over_ns, 16, 8) &&
       AT(pp_slow_subject, abandoned, 24, 8) && AT(pp_slow_subject, may_be_cut_short, 32, 4));
FROZEN(SIZE(pp_slow_times, 1320) && AT(pp_slow_times, subject, 8, 4) &&
       AT(pp_slow_times, total, 24, 8) && AT(pp_slow_times, longest, 32, 8) &&
       AT(pp_slow_times, buckets, 40, 1280));
FROZEN(SIZE(pp_slow_part, 24) && AT(pp_slow_part, time, 0, 4) && AT(pp_slow_part, count, 4, 4) &&
       AT(pp_slow_part, ns, 8, 8) && AT(pp_slow_part, waker, 16, 4) &&
       AT(pp_slow_part, waker_time, 20, 4));
FROZEN(SIZE(pp_slow_event, 64) && AT(pp_slow_event, when, 0, 8) && AT(pp_slow_event, label, 8, 8) &&
       AT(pp_slow_event, kind, 16, 4) && AT(pp_slow_event, count, 20, 4) &&
       AT(pp_slow_event, data, 24, 40));
FROZEN(SIZE(pp_slow_call, 1360) && AT(pp_slow_call, subject, 8, 4) &&
       AT(pp_slow_call, tid, 12, 4) && AT(pp_slow_call, thread_name, 16, 16) &&
       AT(pp_slow_call, began, 32, 8) && AT(pp_slow_call, ended, 40, 8) &&
       AT(pp_slow_call, known_since, 48, 8) && AT(pp_slow_call, unlisted_ns, 56, 8) &&
       AT(pp_slow_call, minor_faults, 64, 4) && AT(pp_slow_call, major_faults, 68, 4) &&
       AT(pp_slow_call, part_count, 72, 4) && AT(pp_slow_call, event_count, 76, 4) &&
       AT(pp_slow_call, parts, 80, 768) && AT(pp_slow_call, events, 848, 512));
FROZEN(SIZE(pp_stored_name, 24) && AT(pp_stored_name, name, 0, 4) &&
       AT(pp_stored_name, file, 4, 4) && AT(pp_stored_name, defined_file, 8, 4) &&
       AT(pp_stored_name, line, 12, 4) && AT(pp_stored_name, defined_line, 16, 4) &&
       AT(pp_stored_name, flags, 20, 4));
FROZEN(SIZE(pp_names, 40) && AT(pp_names, object, 8, 4) && AT(pp_names, kind, 12, 4) &&
       AT(pp_names, offset, 16, 8) && AT(pp_names, indices, 24, 12) && AT(pp_names, count, 36, 4) &&
       REST(pp_names, names, 40));
FROZEN(SIZE(pp_sighting, 24) && AT(pp_sighting, number, 8, 4) && AT(pp_sighting, node, 12, 4) &&
       AT(pp_sighting, inode, 16, 8) && PP_EXEC_LEAK == 67);
FROZEN(SIZE(pp_frame, 32) && AT(pp_frame, function, 0, 4) && AT(pp_frame, node, 4, 4) &&
       AT(pp_frame, timed_node, 16, 4) && AT(pp_frame, entered, 24, 8));
FROZEN(SIZE(pp_stack, 16) && AT(pp_stack, depth, 8, 4) && REST(pp_stack, frames, 16));
FROZEN(SIZE(pp_mapping, 56) && AT(pp_mapping, gauge, 8, 4) && AT(pp_mapping, start, 16, 8) &&
       AT(pp_mapping, end, 24, 8) && AT(pp_mapping, resident, 32, 8));
FROZEN(SIZE(pp_heap_history, 256) && AT(pp_heap_history, gauge, 8, 4) &&
       AT(pp_heap_history, shift, 12, 2) && AT(pp_heap_history, count, 14, 2) &&
       AT(pp_heap_history, levels, 16, 240));
FROZEN(SIZE(pp_resident, 48) && AT(pp_resident, files, 0, 8) && AT(pp_resident, variables, 8, 8) &&
       AT(pp_resident, stacks, 16, 8) && AT(pp_resident, own, 24, 8) &&
       AT(pp_resident, pools, 32, 8) && AT(pp_resident, other, 40, 8));
FROZEN(SIZE(pp_memory, 104) && AT(pp_memory, search, 8, 2) && AT(pp_memory, is_measured, 10, 2) &&
       AT(pp_memory, is_partial, 12, 4) && AT(pp_memory, large_bytes, 16, 8) &&
       AT(pp_memory, largest_stack, 24, 8) && AT(pp_memory, recording_address, 32, 8) &&
       AT(pp_memory, resident, 40, 48) && AT(pp_memory, break_bytes, 88, 8) &&
       AT(pp_memory, history_start, 96, 8));
FROZEN(SIZE(pp_heap_batch, 528) && AT(pp_heap_batch, bytes, 8, 4) &&
       AT(pp_heap_batch, slots, 16, 512) && AT(pp_heap_change, gauge, 0, 4) &&
       AT(pp_heap_change, count, 4, 4) && AT(pp_heap_change, bytes, 8, 4) && PP_HEAP_BATCH == 36);
FROZEN(PP_HEAP_HISTORY == 32 && PP_WORD_MEM_LOST == 1 << 17 && PP_MAPPED == 6 && PP_LOST == 7 &&
       PP_COUNTER_AT_EXIT == 4 && PP_SEARCH_IN_HEAP_CALL == 5);
FROZEN(SIZE(pp_declared_resource, 40) && AT(pp_declared_resource, name, 8, 4) &&
       AT(pp_declared_resource, is_pointer, 12, 4) && AT(pp_declared_resource, live, 24, 16));
FROZEN(SIZE(pp_handle, 48) && AT(pp_handle, resource, 8, 4) && AT(pp_handle, gauge, 12, 4) &&
       AT(pp_handle, value, 16, 8) && AT(pp_handle, acquired_at, 24, 8) &&
       AT(pp_handle, acquired, 32, 4) && AT(pp_handle, tid, 40, 4));
FROZEN(PP_HANDLE == 35 && PP_WORD_TRACK == 1 << 18 && PP_DOUBLE_RELEASE == 5 &&
       PP_LOCK_DECLARED == 8);
FROZEN(SIZE(pp_counter, 32) && AT(pp_counter, name, 8, 4) && AT(pp_counter, description, 12, 4) &&
       AT(pp_counter, word, 16, 4) && AT(pp_counter, resource, 20, 4) &&
       AT(pp_counter, unit, 24, 2) && AT(pp_counter, kind, 26, 2) &&
       AT(pp_counter, is_estimate, 28, 4));
FROZEN(PP_SLOW_CALL == 29 && PP_WORD_SLOW == 32768 && PP_CAUSE_OTHER == 12 &&
       PP_AWAITS_INITIALIZER == 4 && PP_LOCK_SEMAPHORE == 7 && PP_EVENT_OFF_CPU == 18 &&
       PP_FRAME_MEASURED == 1 << 29 && PP_OBJECT_IS_VDSO == 2 && PP_SITE_RESTORED == 8 &&
       PP_SYSTEM_TIME == 3 && PP_UNIT_NANOSECONDS == 2 && PP_COUNTER_MAXIMUM == 2);
