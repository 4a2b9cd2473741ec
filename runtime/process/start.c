#include "process/start.h"

#include "api/api.h"
#include "base/blind_spots.h"
#include "base/clock.h"
#include "base/message.h"
#include "base/options.h"
#include "base/output_file.h"
#include "base/own_thread.h"
#include "code/loader_lock.h"
#include "code/wrappers.h"
#include "control/counting.h"
#include "control/subsystems.h"
#include "cpu/crash_handlers.h"
#include "cpu/sample_signal.h"
#include "probes/patch.h"
#include "process/checkers.h"
#include "process/fork.h"
#include "process/identity.h"
#include "process/stop.h"
#include "process/thread_starts.h"
#include "process/threads.h"
#include "service/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>

bool pp_begin_recording(void) {
    if (!pp_open_recording()) {
        pp.tracked = pp.counting = 0;
        return false;
    }
    struct pp_header *header = pp.header;
    header->words = header->counting = pp.counting;
    pp.identity = (uint32_t)pp_now();
    header->heap_sample_bytes = (uint32_t)pp_options.heap_sample_bytes;
    header->trace_mode = pp_options.trace_mode;
    header->sample_ns = 1000000000 / pp_options.sample_hz;
    pp_describe_process();
    pp_describe_blind_spots();
    pp_describe_counters_of(pp.counting);
    pp_describe_clock();
    header->unseen_threads = !pp_is_only_thread();
    pp_tell_subsystems(begin_recording);
    return true;
}

static void complain(void *context, const char *message) {
    (void)context;
    pp_say("PROFPLUG: ", message);
}

/* Under `control` the calls of every word are bound at once, since any word may start later.
   Binding them later would miss any pointer to free that the program had stored, and so show false
   leaks. */
static void bind_wrappers(void) {
    uint32_t words = pp.tracked & PP_WORD_CONTROL ? PP_EVERY_WORD : pp.tracked;
    words |= words & PP_WORD_MEM_SAMPLE ? PP_WORD_MEM : 0;
    if (pp_has_heap_checker()) {
        pp_add_blind_spot(PP_BLIND_HEAP_CHECKER, PP_MEM_WORDS);
        words &= ~(PP_MEM_WORDS | PP_WORD_MEM_LOST);
        words |= PP_WORD_USER; /* with no word at all, nothing would be bound */
    }
    pp_bind_wrappers(words);
    pp.has_libcs_heap = pp_is_libcs_own(PP_CALL_malloc) && pp_is_libcs_own(PP_CALL_calloc) &&
                        pp_is_libcs_own(PP_CALL_realloc);
}

/* Leaves a recording that says only why it is empty. */
static void stand_aside(enum pp_blind_spot checker) {
    if (!pp_begin_recording())
        return;
    pp.header->words = pp.header->counting = pp_options.words;
    pp_stop_recording(checker, NULL);
}

/* Forks must be held meanwhile, or a child would inherit a runtime that is half started. */
static void start(const char *words, bool is_attached) {
    pp_page_size = getauxval(AT_PAGESZ);
    pp_remember_stderr();
    if (!pp_parse_options(words ? words : "", &pp_options, complain, NULL) && !pp_options.words)
        pp_say("not recording: PROFPLUG has no word that records");
    if (!pp_options.words)
        return;
    pp_watch_forks();
    pp_options.attached_pid = is_attached ? (int32_t)pp_syscall(SYS_getpid) : 0;
    pp_start_clock();
    pp_settle_output_name();
    pp_learn_identity(words);
    pp_learn_program();
    enum pp_blind_spot checker;
    if (pp_must_stand_aside(&checker)) {
        stand_aside(checker);
        return;
    }
    /* Callgrind crashes on a handler whose stack lies above the thread's own. */
    if (pp_is_under_valgrind())
        pp_forgo_signal_stacks();
    pp_prepare_walks();

    /* Under control any word may be started later, and must then raise no false alarm. */
    uint32_t words_to_come =
        pp_options.words & PP_WORD_CONTROL ? PP_WORD_FD | PP_WORD_LOCK | PP_WORD_TRACK : 0;
    pp.counting = pp_settle_words(pp_options.paused ? PP_WORD_CONTROL : pp_options.words);
    pp.tracked = pp_words_to_track(pp.counting) | words_to_come;
    pp_start_threads();
    if (!pp_begin_recording())
        return;
    pp_adopt_first_thread();
    if (pp.tracked & (PP_WORD_CPU | PP_WORD_CONTROL))
        pp_watch_crash_handlers();
    bind_wrappers();
    pp_fix_clock_rate();
    pp_begin_service(true);
}

/* A thread that an earlier constructor started may load a module meanwhile, and must wait. */
static void start_once(void) {
    static uint32_t lock;
    static bool has_started;
    static __thread bool is_starting;
    if (pp_load(&has_started) || is_starting)
        return;
    is_starting = true;
    pp_hold_forks();
    pp_lock_word(&lock);
    if (!has_started)
        start(secure_getenv("PROFPLUG"), false);
    pp_publish(&has_started, true);
    pp_unlock_word(&lock);
    pp_release_forks();
}

#ifndef PROFPLUG_STATIC
/* For a program that has no plugin-built code to call profplug_register. Its priority puts it
   before the constructor in attach.c, which must be the last. */
__attribute__((constructor(101))) static void on_load(void) {
    int error = errno;
    start_once();
    errno = error;
}
#endif

bool pp_start_late(const char *words) {
    if (pp.tracked && pp_options.attached_pid) {
        pp_keep_service_for_thread();
        return false;
    }
    if (pp.header) {
        pp_say("it has been recording before, and cannot start again");
        return false;
    }
    start(words, true);
    return pp.tracked;
}

void pp_remove_if_left_by_attach(void) {
    if (pp_options.attached_pid && !(pp.counting & ~PP_WORD_CONTROL))
        pp_syscall(SYS_unlinkat, AT_FDCWD, pp_recording_path(), 0);
}

static void note_other_namespace(void) {
    pp_add_blind_spot(PP_BLIND_NAMESPACE, PP_WORD_FD | PP_LOCK_WORDS | PP_MEM_WORDS);
}

void profplug_register(struct pp_bootstrap *bootstrap) {
    start_once();
    pp_catch_up_with_fork();
    if (!pp.tracked)
        return;
    pp_remove_blind_spot(PP_BLIND_NO_PLUGIN);
    if (bootstrap->abi_version <= PP_ABI_VERSION && bootstrap->errno_location &&
        bootstrap->errno_location() != &errno)
        note_other_namespace();
    pp_hold_forks();
    struct pp_loaded_module *module = pp_add_module(bootstrap);
    if (module) {
        pp_offer_api(bootstrap);
        pp_patch_module(module);
    }
    bind_wrappers(); /* the module may have brought libstdc++ */
    pp_release_forks();
}

PP_WRAPPER int __wrap_dlclose(void *handle) {
    pp_catch_up_with_fork();
    pp_count_unloading(1);
    int result = (int)pp_real[PP_CALL_dlclose]((long)handle);
    if (pp.tracked && !pp_local.suspensions)
        pp_drop_unloaded_modules();
    pp_count_unloading(-1);
    return result;
}

/* The loader finds the caller's search path by the return address, so this ends in a jump. */
PP_WRAPPER long __wrap_dlmopen(Lmid_t namespace, const char *path, int flags) {
    if (namespace != LM_ID_BASE && pp.tracked && !pp_local.suspensions)
        note_other_namespace();
    return pp_real[PP_CALL_dlmopen](namespace, path, flags);
}
