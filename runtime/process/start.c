#include "process/start.h"

#include "api/api.h"
#include "base/clock.h"
#include "base/message.h"
#include "base/options.h"
#include "base/output_file.h"
#include "base/own_thread.h"
#include "code/wrappers.h"
#include "cpu/sampler.h"
#include "descriptors/audit.h"
#include "paths/sites.h"
#include "probes/hooks.h"
#include "probes/patch.h"
#include "process/fork.h"
#include "process/identity.h"
#include "process/threads.h"
#include "service/thread.h"

#include <stdlib.h>
#include <sys/auxv.h>

static unsigned long long objects_at_start;

bool pp_begin_recording(void) {
    if (!pp_open_recording()) {
        pp.tracked = pp.counting = 0;
        return false;
    }
    struct pp_header *header = pp.header;
    header->words = header->counting = pp.counting;
    pp.identity = (uint32_t)pp_now();
    header->hold_gap = PP_HOLD_GAP;
    header->trace_mode = pp_options.trace_mode;
    header->sample_ns = 1000000000 / pp_options.sample_hz;
    pp_describe_process();
    pp_describe_modules();
    pp_describe_clock();
    if (pp.tracked & PP_WORD_FD)
        pp_audit_descriptors(PP_FD_INHERITED);
    if (pp.counting & PP_WORD_CPU)
        pp_restart_sampling();
    return true;
}

static void complain(void *context, const char *message) {
    (void)context;
    pp_say("PROFPLUG: ", message);
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = object->dlpi_adds;
    return 1;
}

static unsigned long long objects_ever_loaded(void) {
    unsigned long long count = 0;
    dl_iterate_phdr(read_load_count, &count);
    return count;
}

static void start(void) {
    const char *words = secure_getenv("PROFPLUG");
    pp_page_size = getauxval(AT_PAGESZ);
    pp_remember_stderr();
    if (!pp_parse_options(words ? words : "", &pp_options, complain, NULL) && !pp_options.words)
        pp_say("not recording: PROFPLUG has no word that records");
    if (!pp_options.words)
        return;
    pp_start_clock();
    pp_settle_output_name();
    pp_learn_identity(words);
    objects_at_start = objects_ever_loaded();

    /* Under control any word may be started later, and must then raise no false alarm. */
    pp.tracked =
        pp_options.words | (pp_options.words & PP_WORD_CONTROL ? PP_WORD_FD | PP_WORD_LOCK : 0);
    pp.counting = pp_options.paused ? PP_WORD_CONTROL : pp_options.words;
    if (!pp_begin_recording())
        return;
    pp_start_threads();
    pp_watch_forks();
}

/* A module that dlopen is still loading is idle. At start-up, an earlier constructor's thread may
   be running the module's code already: its allocator, for one. */
static bool new_module_is_idle(void) {
    return objects_ever_loaded() > objects_at_start || pp_is_only_thread();
}

void profplug_register(struct pp_bootstrap *bootstrap) {
    static bool has_started;
    if (!__atomic_exchange_n(&has_started, true, __ATOMIC_ACQ_REL))
        start();
    if (!pp.tracked)
        return;
    struct pp_loaded_module *module = pp_add_module(bootstrap);
    if (module) {
        pp_enter_critical(); /* against a change of words */
        pp_choose_hooks(bootstrap);
        pp_leave_critical();
        pp_offer_api(bootstrap);
        pp_forget_stale_sites(module->start, module->end);
        pp_patch_module(module, pp_options.words, new_module_is_idle());
    }
    /* Again for each module, which may have brought libstdc++. If `mem` were bound only when it is
       started, a pointer to free that the program had stored would cause false leaks. */
    pp_bind_wrappers(pp.tracked | (pp.tracked & PP_WORD_CONTROL ? PP_WORD_MEM : 0));
    pp_refine_clock(true);
    pp_call_service(true);
}

PP_WRAPPER int __wrap_dlclose(void *handle) {
    pp_note_unloading(1);
    pp_count_unloading(1);
    int result = (int)pp_real[PP_CALL_dlclose]((long)handle);
    if (pp.tracked && !pp_local.suspensions) {
        pp_drop_unloaded_modules();
        pp_forget_stale_sites(0, 0);
    }
    pp_count_unloading(-1);
    pp_note_unloading(-1);
    return result;
}
