/* The probes that `calls`, `time`, `trace` and `slow` share. */
#include "paths/subsystem.h"

#include "probes/choice.h"
#include "probes/hook.h"
#include "probes/names.h"
#include "probes/patch.h"

/* A child that is forked in the middle of a `start` has the new words but not their probes. It
   cannot write them, since another thread may have had the loader's lock, so it goes without those
   words. */
static void begin_recording(void) {
    if (pp.is_forked_child)
        pp.header->words = pp.header->counting = pp.counting &=
            pp_words_of_probes | ~PP_PROBED_WORDS;
    else
        pp_words_of_probes = pp.counting;
    pp_name_probed_functions();
}

static void prepare(uint32_t coming) {
    if (coming & PP_WORD_TIME)
        pp_start_timing();
}

/* Even with no new word, other functions may have been chosen. Each thread rebuilds its shadow
   stack at its next probe. */
static void start(uint32_t coming) {
    (void)coming;
    if (pp.counting & PP_PROBED_WORDS)
        pp_patch_all_modules();
}

static void stop(uint32_t going) {
    if (going & PP_WORD_TIME)
        pp_stop_timing();
    if (!(going & PP_PROBED_WORDS) || (pp.counting & PP_PROBED_WORDS))
        return;
    pp_patch_all_modules();
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
        pp_publish(&seat->thread->stack, 0);
}

static void begin_thread(struct pp_seat *seat) {
    if (seat->stack)
        seat->stack->depth = 0;
}

static void after_fork(bool is_seated_child) {
    if (is_seated_child)
        pp_follow_real_stack();
}

static void end_recording(void) {
    pp_leave_frames(0);
}

const struct pp_subsystem pp_probes_subsystem = {
    .begin_recording = begin_recording,
    .prepare = prepare,
    .start = start,
    .stop = stop,
    .begin_thread = begin_thread,
    .after_fork = after_fork,
    .end_recording = end_recording,
};
