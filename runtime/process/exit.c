/* The end of the process. None of this is needed for the recording to be whole. */
#include "base/clock.h"
#include "base/options.h"
#include "code/wrappers.h"
#include "control/subsystems.h"
#include "process/start.h"
#include "process/summary.h"
#include "process/threads.h"

#include <stdlib.h>

/* False in a child that shares its parent's recording, and if another thread got here first. */
static bool finish_recording(void) {
    static PP_PER_RECORDING bool is_finished;
    if (!pp.tracked || pp_local.suspensions || !pp_is_recorded_process() ||
        __atomic_exchange_n(&is_finished, true, __ATOMIC_ACQ_REL))
        return false;
    pp_note_thread_name();
    pp_tell_subsystems_in_reverse(end_recording);
    pp_refine_clock(true);
    pp.header->ended = pp_now();
    pp_tell_subsystems(after_exit);
    pp_close_recording();
    pp_remove_if_left_by_attach();
    return true;
}

static void after_all_destructors(int status, void *unused) {
    (void)status;
    (void)unused;
    if (!finish_recording() || !pp_recording_path()[0])
        return;
    pp_print_unmatched_words();
    if (pp_options.report)
        pp_print_report();
    else if (!pp_options.quiet)
        pp_print_summary();
}

/* A handler registered while exit is under way runs after the destructors of every module. */
__attribute__((destructor)) static void on_unload(void) {
    if (pp.tracked)
        on_exit(after_all_destructors, NULL);
}

PP_DEFINE_WRAPPER(_exit, (finish_recording(), pp_pass_on(&call)))
PP_DEFINE_WRAPPER(_Exit, (finish_recording(), pp_pass_on(&call)))
