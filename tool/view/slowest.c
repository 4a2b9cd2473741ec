#include "view/slowest.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "view/table.h"

#include <sys/param.h>

enum { LEAST_SHARE = 20 /* a twentieth */, NAME_COLUMNS = 56, WIDE_INDENTS = 4, MOST_INDENT = 20 };

enum { NUMBER_COLUMNS = 25, COMPARED_NUMBER_COLUMNS = 43 }; /* as wide as they usually are */

static const char GAP_TEXT[] =
    "Some threads' traces do not cover that time; record with trace:stream or a larger size.";

struct layout {
    const struct timeline *timeline;
    bool all;
};

struct tree {
    struct table table;
    const struct breakdown *median; /* or NULL */
    int64_t least_ns;
};

static const char *part_text(const struct part *part) {
    if (part->function)
        return part->function->function->name;
    const struct place *place = &part->awaited->place;
    if (part->awaited->is_off_cpu)
        return text_format("[%s]  %s", part->awaited->name,
                           part->awaited->shown == part->awaited->name
                               ? ""
                               : location_text(place->file, place->line));
    return text_format("waiting for %s  %s", part->awaited->name,
                       location_text(place->file, place->line));
}

static void add_row(struct tree *tree, const struct part *part, const char *text, size_t depth) {
    size_t indent = MIN(depth + MIN(depth, WIDE_INDENTS), MOST_INDENT);
    size_t room = screen_room(DEFAULT_COLUMNS - tree->table.indent - indent -
                              (tree->median ? COMPARED_NUMBER_COLUMNS : NUMBER_COLUMNS));
    const char *name =
        text_format("%*s%s", (int)indent, "", part->awaited ? text : short_name(text, room));
    const char *time = format_duration(part->ns), *count = format_count(part->count);
    const char *own = format_duration(MAX(0, part->own_ns));
    const struct part *in_median = tree->median ? matching_part(tree->median, part) : NULL;
    struct table_row *row = tree->median
                                ? TABLE_ADD(&tree->table, time, own, count,
                                            in_median ? format_duration(in_median->ns) : "-",
                                            in_median ? format_count(in_median->count) : "-", name)
                                : TABLE_ADD(&tree->table, time, own, count, name);
    row->style = part->awaited ? STYLE_SUSPECT : STYLE_PLAIN;
}

/* A breakdown is shallow, so this may recurse. */
static void add_children(struct tree *tree, const struct part *parent, size_t depth) {
    LIST_EACH (const struct part, part, &parent->children) {
        if (part->ns < tree->least_ns)
            break;
        add_row(tree, part, part_text(part), depth);
        add_children(tree, part, depth + 1);
    }
}

/* If `name` is NULL, the root's row is left out. */
static void show_tree(const struct layout *layout, const struct breakdown *breakdown,
                      const struct breakdown *median, const char *name, size_t indent) {
    struct tree tree = {{{">time", ">own", ">calls", "where"}, .indent = indent},
                        median,
                        layout->all ? 0 : breakdown->root.ns / LEAST_SHARE};
    if (median)
        tree.table = (struct table){{">time", ">own", ">calls", ">in median", ">calls", "where"},
                                    .indent = indent};
    if (name)
        add_row(&tree, &breakdown->root, name, 0);
    add_children(&tree, &breakdown->root, name != NULL);
    table_print(&tree.table);
}

static const char *lock_user_text(const struct traced_use *use) {
    const struct place *place = &use->place;
    const char *location = location_text(place->file, place->line);
    return text_format("%s%s%s", short_name(place->function->name, NAME_COLUMNS),
                       *location ? " at " : "", location);
}

static bool has_gap_in(const struct timeline *timeline, struct interval wait) {
    LIST_EACH (const struct traced_thread, thread, &timeline->threads)
        if (thread->process == wait.thread->process &&
            ((thread->overwritten && thread->start_ns > wait.from_ns) ||
             (thread->dropped && thread->end_ns < wait.to_ns)))
            return true;
    return false;
}

static const char *no_culprit_text(const struct timeline *timeline, const struct part *part) {
    bool is_condition = part->awaited->mode == PP_CONDITION;
    if (is_condition && part->longest_failed)
        return "The wait timed out.";
    if (has_gap_in(timeline, part->longest))
        return GAP_TEXT;
    if (is_condition && part->longest_is_cut)
        return "That is only a part of the wait, with no signal in it.";
    return is_condition ? "No thread of this process signalled it in that time."
                        : "No other thread of this process is known to have held it then.";
}

static const char *holder_text(const struct stall *stall) {
    const struct holder *holder = stall->holder;
    const char *text = text_format(stall->signaller ? "Then thread %s held the mutex for %s"
                                                    : "Thread %s held it for %s of that",
                                   traced_thread_text(holder->thread), format_duration(holder->ns));
    if (holder->count > 1)
        text = text_format("%s, in %s", text, format_plural(holder->count, "hold"));
    text = text_format("%s, taken in %s.", text, lock_user_text(holder->use));
    return stall->others_held_ns ? text_format("%s Other holds came to %s.", text,
                                               format_duration(stall->others_held_ns))
                                 : text;
}

static void show_causes(const struct layout *layout, const struct stall *stall, size_t indent) {
    struct interval wait = stall->part->longest;
    int64_t held_ns = (stall->holder ? stall->holder->ns : 0) + stall->others_held_ns;
    int64_t unexplained_ns = wait.to_ns - stall->signalled_ns - held_ns;
    if (stall->signaller)
        screen_say(STYLE_PLAIN, indent, "Thread %s signalled it after %s, in %s.",
                   traced_thread_text(stall->signaller),
                   format_duration(stall->signalled_ns - wait.from_ns),
                   lock_user_text(stall->signal));
    if (stall->holder && (!stall->signaller || held_ns > interval_ns(wait) / LEAST_SHARE))
        screen_say(STYLE_PLAIN, indent, "%s", holder_text(stall));
    if (!stall->signaller && !stall->holder)
        screen_say(STYLE_PLAIN, indent, "%s", no_culprit_text(layout->timeline, stall->part));
    else if (unexplained_ns > interval_ns(wait) / 4)
        screen_say(STYLE_PLAIN, indent, "For %s no traced thread was in its way. %s",
                   format_duration(unexplained_ns),
                   has_gap_in(layout->timeline, wait) ? GAP_TEXT
                                                      : "It was probably waiting for a processor.");
}

static void show_stalls(const struct layout *layout, const struct breakdown *breakdown,
                        size_t indent) {
    LIST_EACH (const struct stall, stall, &breakdown->stalls) {
        const struct part *part = stall->part;
        const char *length = format_duration(interval_ns(part->longest));
        if (part->count > 1)
            length =
                text_format("%s, the longest of %s,", length, format_plural(part->count, "wait"));
        screen_say(STYLE_SUSPECT, indent, "It waited %s for %s, in %s.", length,
                   part->awaited->name, lock_user_text(part->awaited));
        show_causes(layout, stall, indent);
        const struct breakdown *meanwhile = stall->meanwhile;
        if (!meanwhile || (!meanwhile->region && !meanwhile->root.children.count))
            continue;
        screen_say(STYLE_PLAIN, indent, "%s %s%s:", traced_thread_text(meanwhile->interval.thread),
                   stall->holder && stall->blames_holder && stall->holder->count > 1
                       ? "in its longest hold"
                       : "meanwhile",
                   meanwhile->region ? text_format(", in region %s", meanwhile->region) : "");
        show_tree(layout, meanwhile, NULL, NULL, indent + 2);
        show_stalls(layout, meanwhile, indent + 2);
    }
}

static const char *comparison_text(const struct slowest *slowest, const struct timed_call *call) {
    int64_t median_ns = slowest->median ? interval_ns(slowest->median->interval) : 0;
    if (call->unseen)
        return call->unseen & END_UNSEEN ? "not ended when the trace does, "
                                         : "begun before the trace, ";
    if (!median_ns)
        return "";
    return text_format("%s the median, ", format_ratio(interval_ns(call->interval), median_ns));
}

static void show_call(const struct layout *layout, const struct slowest *slowest,
                      const struct timed_call *call, size_t rank) {
    const struct traced_thread *thread = call->interval.thread;
    const struct process *process = thread->process->process;
    screen_heading(text_format("%zu. %s%s", rank, call->unseen ? "at least " : "",
                               format_duration(interval_ns(call->interval))),
                   "%sin thread %s%s, at %.6f s", comparison_text(slowest, call),
                   traced_thread_text(thread),
                   layout->timeline->processes.count > 1
                       ? text_format(" of %s (pid %d)", process->program, process->pid)
                       : "",
                   (double)call->interval.from_ns / NS_PER_SECOND);
    show_tree(layout, call->breakdown, slowest->median ? slowest->median->breakdown : NULL,
              call->name, 2);
    show_stalls(layout, call->breakdown, 2);
}

static void show_caveats(const struct timeline *timeline) {
    uint64_t lost = 0;
    uint32_t some = 0, all = UINT32_MAX;
    LIST_EACH (const struct traced_thread, thread, &timeline->threads) {
        lost += thread->overwritten + thread->dropped;
        some |= thread->process->process->words;
        all &= thread->process->process->words;
    }
    if (lost)
        screen_say(STYLE_SUSPECT, 2,
                   "The trace has lost %s, which may hold slower calls; "
                   "trace:stream keeps all.",
                   format_plural((int64_t)lost, "event"));
    if (!(all & PP_WORD_LOCK))
        screen_say(STYLE_SUSPECT, 2, "%s were not recorded; add lock to PROFPLUG to see them.",
                   all & PP_WORD_LOCK_CONTENDED ? "Holders and signals" : "Waits");
    if (!(all & PP_WORD_WALL))
        screen_say(STYLE_FAINT, 2,
                   "`own` includes sleeps, I/O and time without a processor; add wall to PROFPLUG "
                   "to see those apart.");
    if (some & PP_WORD_THROTTLE)
        screen_say(STYLE_FAINT, 2, "Calls that throttle found tiny are not in the trace.");
}

static void show_throttling(const struct slowest *slowest) {
    const struct path *caller = slowest->throttled_caller;
    screen_say(STYLE_SUSPECT, 2,
               "Its slowest call is unknown: throttle stopped tracing it on paths with %s, so "
               "these figures are only of the traced ones. Record with slow:fn=%s in place of "
               "throttle%s.",
               format_plural(slowest->throttled_count, "call"), slowest->pattern,
               caller ? text_format(", or ask for its caller %s, which has their time",
                                    short_name(caller->frame->function->name, NAME_COLUMNS))
                      : "");
}

void show_slowest(const struct slowest *slowest, bool all) {
    struct layout layout = {slowest->timeline, all};
    const char *text = format_plural(slowest->whole_count, slowest->is_region ? "run" : "call");
    if (slowest->median)
        text = text_format("%s, median %s, 99th percentile %s", text,
                           format_duration(interval_ns(slowest->median->interval)),
                           format_duration(slowest->p99_ns));
    if (slowest->partial_count)
        text = text_format("%s; and %s only partly in the trace", text,
                           format_count(slowest->partial_count));
    screen_say(STYLE_HEADING, 0, "%s: %s", slowest->pattern, text);
    if (slowest->throttled_count)
        show_throttling(slowest);
    show_caveats(slowest->timeline);
    LIST_EACH (const struct timed_call, call, &slowest->calls)
        show_call(&layout, slowest, call, call_at + 1);
}
