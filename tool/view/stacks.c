#include "view/stacks.h"

#include "analysis/caveats.h"
#include "analysis/deadlocks.h"
#include "analysis/findings.h"
#include "analysis/naming.h"
#include "base/text.h"
#include "view/table.h"

#include <string.h>
#include <sys/param.h>

static const char *holders_text(const struct map *index, const struct thread *thread) {
    const struct lock_claim *awaited = thread->awaited;
    struct list holdings = holdings_awaited_by(index, thread), threads = {0};
    if (thread->wait->kind == WAIT_THREAD || (!holdings.count && !awaited))
        return "";
    if (!holdings.count && awaited->owner)
        return text_format(", last taken by thread %d", awaited->owner);
    if (!holdings.count)
        return awaited->first_owner
                   ? text_format(", held by thread %d as the wait began", awaited->first_owner)
                   : "";
    for (size_t i = 0; i < MIN(holdings.count, 4); i++) {
        const struct thread *holder = ((struct holding *)holdings.items[i])->thread;
        list_add(&threads,
                 holder->process == thread->process
                     ? text_format("%d", holder->tid)
                     : text_format("%d of process %d", holder->tid, holder->process->pid));
    }
    return text_format(", %s by thread%s %s%s",
                       thread->wait->kind == WAIT_INITIALIZER ? "being run" : "held",
                       holdings.count > 1 ? "s" : "", text_join(&threads, ", "),
                       holdings.count > threads.count ? ", …" : "");
}

static bool waits_for_holder(const struct thread *thread) {
    return thread->wait &&
           (thread->wait->kind == WAIT_LOCK || thread->wait->kind == WAIT_INITIALIZER);
}

static void show_claims(const struct thread *thread, const struct map *index) {
    if (thread->wait) {
        const struct path *path = thread->wait->path;
        struct place place = path ? place_of_lock_use(path) : (struct place){0};
        screen_say(waits_for_holder(thread) ? STYLE_SUSPECT : STYLE_PLAIN, 2, "%s%s%s%s%s",
                   wait_text(thread), wait_age_text(thread), holders_text(index, thread),
                   path ? ", in " : "", path ? place_text(&place) : "");
    }
    LIST_EACH (const struct lock_claim, held, &thread->held) {
        struct place place = place_of_lock_use(held->path);
        screen_say(STYLE_NAME, 2, "holds %s%s, taken in %s", lock_claim_text(held),
                   claim_age_text(thread, held), place_text(&place));
    }
}

static const char *frame_location_text(const struct frame *frame) {
    const char *line = location_text(frame->file, frame->line);
    if (!*line)
        return frame->module && (frame->flags & FRAME_FOREIGN) && !(frame->flags & FRAME_UNNAMED)
                   ? text_format("in %s", library_text(frame->module->path))
                   : "";
    if (!(frame->flags & FRAME_CALL_SITE))
        return text_format("defined at %s", line);
    return frame->flags & FRAME_INLINED ? text_format("%s  (inlined)", line) : line;
}

/* Of a run of frames in the standard library, only the one that the program called is shown. */
static bool is_folded(const struct path *path, bool has_other_frames) {
    return frame_is_stdlib(path->frame) &&
           (path->parent->frame ? frame_is_stdlib(path->parent->frame) : has_other_frames);
}

static const char *last_seen_text(const struct thread *thread) {
    bool is_running = thread->process->state == PROCESS_RUNNING;
    int64_t age_ns = last_seen_age_ns(thread);
    if (!age_ns)
        return is_running ? "just now" : "at the end";
    return text_format("%s %s", format_duration(age_ns), is_running ? "ago" : "before the end");
}

static void show_frames(const struct report *report, const struct thread *thread) {
    if (!thread->stack) {
        screen_say(STYLE_FAINT, 4,
                   thread->process->is_from_core ? "in profplug's runtime"
                   : !process_has_recording(thread->process)
                       ? (thread->wait ? "its stack could not be read" : "running")
                   : thread->stack_source == STACK_OF_PROBES
                       ? "in no function that was built with the plugin"
                       : "no event or sample shows where it is");
        return;
    }
    if (thread->stack_source == STACK_LAST_SEEN)
        screen_say(STYLE_FAINT, 2, "last seen %s, in", last_seen_text(thread));
    if (thread->stack_source == STACK_OF_PROBES && !thread->wait)
        screen_say(STYLE_FAINT, 2, "within these probed calls");
    if (thread->frames_missing)
        screen_say(STYLE_FAINT, 4, "%s past the stack limit",
                   format_plural(thread->frames_missing, "frame"));
    struct table table = {{"", ""}, .indent = 4};
    size_t shown = report_rows(report, 30);
    const struct path *path = thread->stack;
    for (; path->frame && table.rows.count < shown; path = path->parent) {
        const struct frame *frame = path->frame;
        if (!report->shows_stdlib && is_folded(path, table.rows.count))
            continue;
        int64_t repeats = 1;
        for (; path->parent->frame == frame; path = path->parent)
            repeats++;
        TABLE_ADD(&table, short_name(frame->function->name, TABLE_WIDEST_CELL),
                  text_format("%s%s", frame_location_text(frame),
                              repeats > 1 ? text_format("  (%s deep)", format_count(repeats)) : ""))
            ->style = frame_is_stdlib(frame) ? STYLE_FAINT : STYLE_PLAIN;
    }
    table_print(&table);
    screen_more(0, path->depth, "frame");
}

/* Threads with the same stack and the same wait, such as an idle pool's, are shown together. */
struct similar_threads {
    const struct path *stack, *waiting_at;
    uint64_t awaited_address;
    uint64_t stack_source;
    const struct thread *alone; /* set if it must be shown alone, as when it holds a lock */
    struct list threads;
};

static int urgency_of(const struct similar_threads *group) {
    const struct thread *thread = group->threads.items[0];
    return 2 * (thread->held.count > 0) + waits_for_holder(thread);
}

static int most_urgent_first(const void *a, const void *b) {
    return LARGER_FIRST(urgency_of(a), urgency_of(b));
}

static struct list group_similar_threads(const struct process *process, bool keep_apart) {
    struct map groups = {0};
    LIST_EACH (const struct thread, thread, &process->threads) {
        if (thread->is_finished)
            continue;
        struct similar_threads wanted = {thread->stack, thread->wait ? thread->wait->path : NULL,
                                         thread->wait ? thread->wait->address : 0,
                                         thread->stack_source,
                                         .alone = thread->held.count || keep_apart ? thread : NULL};
        list_add(&((struct similar_threads *)MAP_INTERN(&groups, &wanted, threads))->threads,
                 thread);
    }
    list_sort(&groups.entries, most_urgent_first);
    return groups.entries;
}

static void show_group_heading(const struct similar_threads *group) {
    struct list others = {0};
    for (size_t i = 1; i < MIN(group->threads.count, 9); i++)
        list_add(&others, text_format("%d", ((struct thread *)group->threads.items[i])->tid));
    const char *title = thread_title(group->threads.items[0]);
    if (others.count)
        screen_heading(title, "and %zu more alike: %s%s", group->threads.count - 1,
                       text_join(&others, ", "),
                       group->threads.count - 1 > others.count ? ", …" : "");
    else
        screen_title(title);
}

static void show_process(const struct report *report, const struct process *process,
                         const struct list *hangs, const struct map *index) {
    struct list groups = group_similar_threads(process, report->all);
    screen_say(STYLE_HEADING, 0, "%s", process_text(process));
    if (process->state == PROCESS_EXITED)
        screen_say(STYLE_FAINT, 0,
                   "This is its last moment. Name a running process's pid to see it at work.");
    if (!process_has_recording(process))
        screen_say(STYLE_FAINT, 0, "%s lock shows only while a thread waits for it.",
                   process->is_from_core ? "A" : "It is not recording, so a");
    else if (!(process->words & ANY_LOCK_WORD))
        screen_say(STYLE_FAINT, 0, "Record with `lock` to see what threads hold and wait for.");
    LIST_EACH (const struct finding, hang, hangs) {
        if (hang->process != process)
            continue;
        putchar('\n');
        show_finding(report, hang);
    }
    LIST_EACH (const struct similar_threads, group, &groups) {
        show_group_heading(group);
        show_claims(group->threads.items[0], index);
        show_frames(report, group->threads.items[0]);
    }
    if (!groups.count)
        screen_say(STYLE_PLAIN, 0, "All of its threads have finished.");
}

static void show_nameless_files(const struct model *model) {
    struct list caveats = find_caveats(model);
    LIST_EACH (const struct caveat, caveat, &caveats) {
        if (strcmp(caveat->kind, "unnamed") != 0)
            continue;
        putchar('\n');
        screen_say(STYLE_SUSPECT, 0, "%s", caveat->text);
    }
}

void show_stacks(const struct report *report) {
    struct list hangs = find_hangs(report->model);
    struct map index = index_holdings(report->model);
    LIST_EACH (const struct process, process, &report->model->processes) {
        if (process_at)
            putchar('\n');
        show_process(report, process, &hangs, &index);
    }
    show_nameless_files(report->model);
}
