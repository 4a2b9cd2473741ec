#include "descriptors/table.h"

#include "base/text.h"
#include "descriptors/targets.h"
#include "paths/problems.h"
#include "paths/tally.h"
#include "trace/trace.h"

#include <sys/resource.h>

enum { FIRST_HISTORY_SHIFT = 16, LONGEST_TRACED_TARGET = 256 };

PP_PER_RECORDING struct pp_map pp_descriptors;
struct pp_map pp_descriptor_notes;
static PP_PER_RECORDING int highest_number;
static PP_PER_RECORDING struct pp_history *history;
static PP_PER_RECORDING struct pp_exhaustion *exhaustion;

/* ---- Records and notes ---- */

static bool add_note(int fd) {
    return pp_note_on(fd) || (pp_map_reserve(&pp_descriptor_notes) &&
                              pp_map_put(&pp_descriptor_notes, (uint64_t)fd + 1,
                                         pp_allocate(sizeof(struct pp_descriptor_note))));
}

/* Null if there is no room. A number that has a record has a note too. */
static struct pp_descriptor *add_descriptor(int fd) {
    struct pp_descriptor first = {.record.type = PP_DESCRIPTOR, .number = fd};
    pp_enter_critical();
    struct pp_descriptor *descriptor =
        add_note(fd) ? pp_add_record(&pp_descriptors, (uint64_t)fd + 1, &first.record, sizeof first,
                                     sizeof first)
                     : NULL;
    highest_number = fd > highest_number ? fd : highest_number;
    pp_leave_critical();
    return descriptor;
}

struct pp_descriptor *pp_next_descriptor(const struct pp_descriptor *previous) {
    struct pp_descriptor *next = NULL;
    for (long fd = previous ? previous->number + 1L : 0; !next && fd <= pp_load(&highest_number);
         fd++)
        next = pp_find_descriptor((int)fd);
    return next;
}

/* ---- FD_LIVE over time ---- */

static void halve_history(void) {
    for (size_t i = 0; i < PP_HISTORY_SLOTS / 2; i++) {
        struct pp_history_slot early = history->slots[2 * i];
        struct pp_history_slot late = history->slots[2 * i + 1];
        history->slots[i].highest = early.highest > late.highest ? early.highest : late.highest;
        history->slots[i].last = late.last ? late.last : early.last;
    }
    pp_zero(&history->slots[PP_HISTORY_SLOTS / 2], sizeof history->slots / 2);
    history->shift++;
}

static void make_history_cover(pp_ticks elapsed) {
    pp_enter_critical();
    struct pp_history *first = history ? NULL : pp_begin_record(sizeof *first);
    if (first) {
        first->shift = FIRST_HISTORY_SHIFT;
        pp_publish(&history, pp_finish(first, PP_HISTORY));
    }
    while (history && elapsed >> history->shift >= PP_HISTORY_SLOTS)
        halve_history();
    pp_refine_clock(false);
    pp_leave_critical();
}

static void add_to_history(int64_t live, pp_ticks now) {
    pp_ticks elapsed = now > pp.header->start.ticks ? now - pp.header->start.ticks : 0;
    if (!pp_load(&history) || elapsed >> history->shift >= PP_HISTORY_SLOTS)
        make_history_cover(elapsed);
    if (!history)
        return;
    struct pp_history_slot *slot = &history->slots[elapsed >> history->shift];
    slot->last = (uint32_t)live + 1;
    slot->highest = slot->last > slot->highest ? slot->last : slot->highest;
}

/* ---- Opening ---- */

struct pp_descriptor *pp_opening(int fd, enum pp_descriptor_kind kind) {
    struct pp_descriptor *descriptor = pp_find_descriptor(fd);
    if (pp_unlikely(!descriptor) && !(descriptor = add_descriptor(fd))) {
        pp_lose(PP_LOSS_DESCRIPTORS, 1);
        return NULL;
    }
    if (pp_unlikely(pp_is_open(descriptor)))
        pp_end_descriptor(descriptor, NULL);
    struct pp_descriptor_note *note = pp_note_on(fd);
    note->earlier_opened = descriptor->opened;
    note->earlier_closed = descriptor->closed;
    /* The number keeps its list for the next stack, so memory does not grow with the run. */
    if (descriptor->stack)
        ((struct pp_site_list *)pp_at(descriptor->stack))->count = 0;
    descriptor->kind = kind;
    descriptor->target[0] = '\0';
    descriptor->target_is_long = false;
    return descriptor;
}

static void trace_open(const struct pp_descriptor *descriptor, int64_t level) {
    const char *target = pp_target_of(descriptor);
    size_t length = pp_length(target);
    length = length < LONGEST_TRACED_TARGET ? length : LONGEST_TRACED_TARGET;
    uint64_t *words =
        pp_trace_event(PP_EVENT_OPEN, 2 + (uint32_t)(length + 7) / 8, descriptor->opened_at);
    if (!words)
        return;
    words[1] = (uint64_t)level << 32 | descriptor->kind;
    pp_copy(words + 2, target, length);
    pp_publish(words, (uint64_t)descriptor->opened << 32 | (uint32_t)descriptor->number);
}

void pp_opened(struct pp_descriptor *descriptor, const struct pp_caller *caller) {
    pp_assert(descriptor->record.type == PP_DESCRIPTOR && descriptor->kind < PP_DESCRIPTOR_KINDS);
    struct pp_path path = pp_capture(caller);
    struct pp_node *node = path.node;
    bool is_counted = pp.counting & PP_WORD_FD;
    struct pp_tally *tally = is_counted ? pp_tally_at(node, PP_DESCRIPTORS) : NULL;
    descriptor->opened = pp_ref_of(node);
    struct pp_descriptor_note *note = pp_note_on(descriptor->number);
    note->is_passed_on = note->is_from_popen = false;
    note->origin = pp_trail_of(node);
    if (path.is_folded)
        pp_capture_unfolded(caller, &descriptor->stack);
    descriptor->opened_at = pp_now();
    pp_note_position(node, descriptor->opened_at);
    descriptor->tid = pp_local.tid;
    if (!tally) {
        descriptor->state = PP_FD_UNCOUNTED;
        if (is_counted)
            pp_lose(PP_LOSS_DESCRIPTORS, 1);
        return;
    }
    descriptor->gauge = tally->gauge;
    pp_charge(tally, 1);
    int64_t level = pp_raise_gauge(tally->gauge, &pp.header->descriptors, 1, 1);
    add_to_history(level, descriptor->opened_at);
    pp_publish(&descriptor->state, PP_FD_OPEN);
    if (pp.counting & PP_WORD_TRACE)
        trace_open(descriptor, level);
}

/* ---- Closing ---- */

static void trace_close(const struct pp_descriptor *descriptor, const struct pp_node *closer,
                        int64_t level, pp_ticks now) {
    uint64_t *words = pp_trace_event(PP_EVENT_CLOSE, 2, now);
    if (!words)
        return;
    words[1] = (uint64_t)level;
    pp_publish(words, (uint64_t)pp_ref_of(closer) << 32 | (uint32_t)descriptor->number);
}

void pp_end_descriptor(struct pp_descriptor *descriptor, const struct pp_node *closer) {
    pp_ref opened = descriptor->opened;
    pp_ref gauge = descriptor->gauge;
    pp_note_on(descriptor->number)->origin = NULL;
    /* An exchange, since a mistaken program may close it in two threads at once. */
    uint16_t was = __atomic_exchange_n(
        &descriptor->state, closer ? PP_FD_CLOSED : PP_FD_CLOSED_UNSEEN, __ATOMIC_ACQ_REL);
    descriptor->closed = pp_ref_of(closer);
    if (was != PP_FD_OPEN && was != PP_FD_UNCOUNTED)
        descriptor->opened = 0;
    if (was != PP_FD_OPEN)
        return;
    pp_ticks now = pp_now();
    int64_t level = pp_lower_gauge(gauge, &pp.header->descriptors, 1, 1);
    add_to_history(level, now);
    if (closer)
        pp_count_closing(opened, pp_ref_of(closer), 0);
    if (pp_local.seat && (pp.counting & PP_WORD_TRACE))
        trace_close(descriptor, closer, level, now);
}

enum { SWEEP_LENGTH = 3, LONGEST_SWEEP_STEP = 8 };

/* A program may close every number in a range without knowing which are open, and that is no
   mistake. This follows the thread's latest run of closes from one path. It is such a sweep if the
   numbers rise, or fall one by one from a number that was never open. Once it is long enough to
   tell, the double closes reported at its start are withdrawn. */
static __thread struct sweep {
    const struct pp_node *closer;
    uint32_t recording;
    int fd;
    unsigned length;
    bool may_descend;
    struct pp_problem *suspected[SWEEP_LENGTH - 1];
} sweep;

static void follow_sweep(int fd, const struct pp_node *closer, bool was_never_open) {
    bool rises = fd > sweep.fd && fd - sweep.fd <= LONGEST_SWEEP_STEP;
    bool descends = sweep.may_descend && fd == sweep.fd - 1;
    if (closer != sweep.closer || !(rises || descends) || sweep.recording != pp.identity)
        sweep = (struct sweep){.closer = closer, .recording = pp.identity};
    sweep.may_descend = was_never_open || (sweep.length && descends);
    sweep.fd = fd;
    if (++sweep.length != SWEEP_LENGTH)
        return;
    for (size_t i = 0; i < SWEEP_LENGTH - 1; i++)
        if (sweep.suspected[i])
            pp_shared_add(&sweep.suspected[i]->count, -1);
}

struct pp_close pp_begin_close(int fd, const struct pp_node *closer) {
    struct pp_close close = {fd, closer, pp_find_descriptor(fd), PP_FD_UNUSED, 0, 0};
    if (close.descriptor) {
        close.state = close.descriptor->state;
        close.opened = close.descriptor->opened;
        close.closed = close.descriptor->closed;
    }
    if (pp_is_open(close.descriptor))
        pp_end_descriptor(close.descriptor, closer);
    return close;
}

void pp_end_close(const struct pp_close *close, bool was_not_open) {
    if (close->fd < 0)
        return;
    follow_sweep(close->fd, close->closer, was_not_open && close->state == PP_FD_UNUSED);
    if (!was_not_open || close->state != PP_FD_CLOSED || sweep.length >= SWEEP_LENGTH ||
        !(pp.counting & PP_WORD_FD))
        return;
    const struct pp_descriptor_note *note = pp_note_on(close->fd);
    struct pp_step steps[] = {
        {.node = close->opened},
        {.node = close->closed},
        {.node = pp_ref_of(close->closer)},
        {.node = note->earlier_opened},
        {.node = note->earlier_closed},
    };
    sweep.suspected[sweep.length - 1] =
        pp_report_problem(PP_DOUBLE_CLOSE, close->fd, steps, sizeof steps / sizeof *steps);
}

void pp_close_range(unsigned first, unsigned last, const struct pp_node *closer) {
    for (struct pp_descriptor *at = NULL;
         (at = pp_next_descriptor(at)) && (unsigned)at->number <= last;)
        if ((unsigned)at->number >= first && pp_is_open(at))
            pp_end_descriptor(at, closer);
}

/* ---- Running out ---- */

/* Lists up to ROOM paths that hold descriptors, and returns how many there are. */
static uint32_t list_holders(struct pp_holder *holders, uint32_t room) {
    uint32_t count = 0;
    for (struct pp_record *record = NULL; (record = pp_next_record(record));) {
        const struct pp_gauge *gauge = (const struct pp_gauge *)record;
        if (record->type != PP_GAUGE || gauge->resource != PP_DESCRIPTORS ||
            gauge->level.value <= 0)
            continue;
        if (count < room)
            holders[count] = (struct pp_holder){gauge->node, (uint32_t)gauge->level.value};
        count++;
    }
    return count;
}

void pp_note_exhaustion(const struct pp_node *node, int error) {
    pp_enter_critical();
    uint32_t room = exhaustion || pp_recording_is_full() ? 0 : list_holders(NULL, 0);
    if (!exhaustion &&
        (exhaustion = pp_begin_record(sizeof *exhaustion + room * sizeof *exhaustion->holders))) {
        struct rlimit limit = {0, 0};
        pp_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
        uint32_t count = list_holders(exhaustion->holders, room);
        exhaustion->holder_count = count < room ? count : room;
        exhaustion->node = pp_ref_of(node);
        exhaustion->error = error;
        exhaustion->when = pp_now();
        exhaustion->limit = limit.rlim_cur;
        pp_finish(exhaustion, PP_EXHAUSTION);
    }
    if (exhaustion)
        exhaustion->failures++;
    pp_leave_critical();
}

bool pp_ran_out_of_descriptors(void) {
    return exhaustion != NULL;
}
