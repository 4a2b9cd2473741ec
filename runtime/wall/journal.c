#include "wall/journal.h"

#include "wall/ledger.h"

/* The waiter holds the lock by now, so the search must be short. Older stretches stay
   unexplained. */
enum { MOST_STRETCHES_READ = 64 };

struct explanation {
    struct pp_stretch *wait;
    pp_ticks longest;
    pp_ref longest_time;
};

static void add_activity(struct explanation *explanation, struct pp_wall_time activity,
                         pp_ticks ticks) {
    activity.waiter = explanation->wait->time;
    struct pp_wall_time *time = ticks ? pp_wall_time_like(pp_local.seat->ledger, activity) : NULL;
    pp_add_wall_time(time, 1, pp_ticks_to_ns(ticks));
    if (time && ticks > explanation->longest) {
        explanation->longest = ticks;
        explanation->longest_time = pp_ref_to(time);
    }
}

/* Any time that the other thread's journal does not show as a wait counts as running. */
void pp_explain_wait(struct pp_stretch *wait, const struct pp_seat *seat, struct pp_node *node,
                     pp_ticks from, pp_ticks to) {
    const struct pp_ledger *ledger = pp_load(&seat->ledger);
    from = from > wait->from ? from : wait->from;
    to = to < wait->to ? to : wait->to;
    if (!ledger || from >= to)
        return;
    struct explanation explanation = {.wait = wait};
    uint32_t count = pp_load(&ledger->journal.count);
    uint32_t share = (uint32_t)(pp_ticks_to_ns(to - from) / 1000);
    pp_ticks off_cpu = 0;
    for (uint32_t age = 0, read = 0; age < PP_JOURNAL_LENGTH; age++) {
        struct pp_stretch stretch = pp_past_stretch(&ledger->journal, count, age);
        if (stretch.to <= from)
            break;
        pp_ticks ticks = stretch.time ? pp_overlap(&stretch, from, to) : 0;
        if (ticks)
            add_activity(&explanation, *(struct pp_wall_time *)pp_at(stretch.time), ticks);
        off_cpu += ticks;
        read += ticks > 0;
        if (read == MOST_STRETCHES_READ || age == PP_JOURNAL_LENGTH - 1)
            from = stretch.from > from ? stretch.from : from;
    }
    struct pp_wall_time running = {
        .node = pp_ref_to(node), .cause = PP_CAUSE_RUNNING, .hash = pp_path_hash(node)};
    if (from + off_cpu < to)
        add_activity(&explanation, running, to - from - off_cpu);
    if (share >= wait->waker_share) {
        wait->waker_share = share;
        wait->waker = pp_ref_to(node);
        wait->waker_time = explanation.longest_time;
    }
}
