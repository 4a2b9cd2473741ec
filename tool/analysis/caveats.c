#include "analysis/caveats.h"

#include "base/pool.h"
#include "base/text.h"
#include "model/blind_spots.h"

#include <string.h>

static void add_caveat(struct list *caveats, const char *kind, bool hides_problems, int64_t count,
                       const char *text) {
    if (!count)
        return;
    struct caveat *caveat = NEW(struct caveat);
    *caveat = (struct caveat){kind, text, count, hides_problems};
    list_add(caveats, caveat);
}

static void add_losses(struct list *caveats, const struct model *model) {
    static const char *const texts[][2] = {
#define PP_LOSS(name, one, many) {one, many},
#include <profplug/losses.def>
    };
    for (size_t loss = 0; loss < PP_LOSS_KINDS; loss++) {
        int64_t count = 0;
        LIST_EACH (const struct process, process, &model->processes)
            count += process->losses[loss];
        add_caveat(caveats, "lost", true, count,
                   text_format("%s %s", format_count(count), texts[loss][count != 1]));
    }
    int64_t dropped = 0;
    LIST_EACH (const struct process, process, &model->processes)
        LIST_EACH (const struct thread, thread, &process->threads)
            dropped += thread->events_dropped;
    add_caveat(caveats, "events_dropped", false, dropped,
               text_format("the trace had no room for %s", format_plural(dropped, "event")));
}

static void add_blind_spot(struct list *caveats, const struct model *model, enum pp_blind_spot spot,
                           bool is_partial) {
    uint32_t words = 0;
    int64_t count = 0;
    LIST_EACH (const struct process, process, &model->processes) {
        uint32_t own = process->blind_spots[spot] & (is_partial ? process->words : ~process->words);
        words |= own;
        count += own && *word_names(own);
    }
    if (!count)
        return;
    const char *where =
        model->processes.count > 1 ? text_format(" in %s", format_plural(count, "process")) : "";
    add_caveat(caveats, is_partial ? "partly_blind" : "blind", true, count,
               text_format("%s %s%s: %s", word_names(words),
                           is_partial ? "may have missed events" : "saw nothing", where,
                           blind_spot_text(spot)));
}

static const char *when_full(const struct process *process) {
    return process->full_errno
               ? text_format("the recording could not grow (%s)", strerror(process->full_errno))
               : NULL;
}

static const char *when_unchecked(const struct process *process) {
    if (!(process->words & PP_WORD_FD_LIVE) || process->descriptors_checked)
        return NULL;
    const char *cause = process->state == PROCESS_KILLED     ? "killed, so "
                        : process->state == PROCESS_REPLACED ? "replaced by exec, so "
                                                             : "";
    return text_format("%sdescriptors were not checked against the kernel's", cause);
}

static const char *when_out_of_sight(const struct process *process) {
    return process->may_be_running ? "it may still be running: this file system keeps no lock that "
                                     "would tell, and the process cannot be seen from here"
                                   : NULL;
}

static const char *when_started_late(const struct process *process) {
    return process->counting_since_ns > NS_PER_MS
               ? text_format("counting was last started or reset %s into the run",
                             format_duration(process->counting_since_ns))
               : NULL;
}

static const char *when_paused(const struct process *process) {
    if (!process_is_paused(process))
        return NULL;
    return process->state == PROCESS_RUNNING
               ? "counting is paused; `profplug ctl PID start` starts it"
               : "counting was paused at the end";
}

static const char *when_locks_were_light(const struct process *process) {
    return (process->words & ANY_LOCK_WORD) == ANY_LOCK_WORD
               ? "part of the run had `lock:contended`, which counts no acquisitions or holds"
               : NULL;
}

static const char *when_not_searched(const struct process *process) {
    static const char *const causes[] = {
        [PP_NOT_SEARCHED] = "that is done at exit, if `mem:lost` is on then",
        [PP_SEARCH_LACKED_THREAD] = "another thread could not be held still",
        [PP_SEARCH_LACKED_PROC] = "/proc could not be read",
        [PP_SEARCH_LACKED_MEMORY] = "there was no memory left for it",
        [PP_SEARCH_IN_HEAP_CALL] = "a signal handler had interrupted an allocation"};
    const char *cause = causes[process->memory.search];
    return (process->words & PP_WORD_MEM_LOST) && cause
               ? text_format("lost memory was not searched for: %s", cause)
               : NULL;
}

static const char *when_clock_is_slow(const struct process *process) {
    return process->clock == PP_CLOCK_MONOTONIC
               ? "timed with CLOCK_MONOTONIC, which costs more to read than a steady TSC"
               : NULL;
}

static const char *when_uncalibrated(const struct process *process) {
    return process->is_calibrated
               ? NULL
               : "it ended before its clock's rate was measured, so times take a tick for 1 ns";
}

static void add_process_caveats(struct list *caveats, const struct model *model) {
    static const struct {
        const char *kind;
        bool hides_problems;
        const char *(*describe)(const struct process *process);
    } rules[] = {
        {"full", true, when_full},
        {"unchecked", false, when_unchecked},
        {"out_of_sight", false, when_out_of_sight},
        {"started_late", false, when_started_late},
        {"paused", true, when_paused},
        {"waits_only", false, when_locks_were_light},
        {"not_searched", true, when_not_searched},
        {"clock", false, when_clock_is_slow},
        {"uncalibrated", false, when_uncalibrated},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        const char *text = NULL;
        int64_t count = 0;
        LIST_EACH (const struct process, process, &model->processes) {
            const char *description = rules[i].describe(process);
            if (description && !count++)
                text = model->processes.count == 1
                           ? description
                           : text_format("process %d: %s", process->pid, description);
        }
        if (count > 1)
            text = text_format("%s (and %s more)", text, format_count(count - 1));
        add_caveat(caveats, rules[i].kind, rules[i].hides_problems, count, text);
    }
}

static void add_partial_counters(struct list *caveats, const struct model *model) {
    struct list names = {0};
    LIST_EACH (const struct counter, counter, &model->counters)
        if (counter->is_recorded && counter->is_partial)
            list_add(&names, counter->name);
    add_caveat(caveats, "partial", false, (int64_t)names.count,
               text_format("only some of the processes recorded %s", text_join(&names, ", ")));
}

static void add_estimates(struct list *caveats, const struct model *model) {
    struct list names = {0};
    LIST_EACH (const struct counter, counter, &model->counters)
        if (counter->is_estimate)
            list_add(&names, counter->name);
    add_caveat(caveats, "estimated", false, (int64_t)names.count,
               text_format("estimated from samples: %s", text_join(&names, ", ")));
}

static void add_nameless_modules(struct list *caveats, const struct model *model) {
    LIST_EACH (const struct module, module, &model->modules.entries)
        if (module->failure)
            add_caveat(caveats, "unnamed", false, 1,
                       text_format("%s %s, so its code is shown by offset", module->path,
                                   module->failure));
}

static void add_descriptor_caveat(struct list *caveats, const struct model *model, const char *kind,
                                  enum pp_descriptor_state state, const char *description) {
    int64_t count = 0;
    LIST_EACH (const struct descriptor, descriptor, &model->descriptors)
        count += descriptor->state == state;
    add_caveat(caveats, kind, false, count,
               text_format("%s %s", format_plural(count, "descriptor"), description));
}

static void add_path_caveat(struct list *caveats, const struct model *model, const char *kind,
                            enum pp_node_flag flag, const char *description) {
    bool *is_counted = NEW_ARRAY(bool, model->functions.entries.count);
    int64_t count = 0;
    const char *example = NULL;
    LIST_EACH (const struct path, path, &model->flagged_paths)
        if ((path->flags & flag) && !is_counted[path->frame->function->id]) {
            is_counted[path->frame->function->id] = true;
            example = count++ ? example : path->frame->function->name;
        }
    if (count > 1)
        example = text_format("%s and %s more", example, format_count(count - 1));
    if (count)
        add_caveat(caveats, kind, false, count, text_format("%s %s", description, example));
}

struct list find_caveats(const struct model *model) {
    struct list caveats = {0};
    LIST_EACH (const char, sentence, &model->unread)
        add_caveat(&caveats, "unread", true, 1, sentence);
    for (enum pp_blind_spot spot = 0; spot < PP_BLIND_SPOT_KINDS; spot++) {
        add_blind_spot(&caveats, model, spot, false);
        add_blind_spot(&caveats, model, spot, true);
    }
    add_process_caveats(&caveats, model);
    add_losses(&caveats, model);
    add_partial_counters(&caveats, model);
    add_estimates(&caveats, model);
    add_nameless_modules(&caveats, model);
    add_descriptor_caveat(&caveats, model, "unseen", PP_FD_UNSEEN,
                          "opened unseen, inside libc or by an inline system call: not in FD_LIVE");
    add_descriptor_caveat(&caveats, model, "closed_unseen", PP_FD_CLOSED_UNSEEN,
                          "closed unseen: not in FD_LIVE");
    add_descriptor_caveat(&caveats, model, "uncounted", PP_FD_UNCOUNTED,
                          "opened before counting started or after it stopped: not in FD_LIVE");
    add_path_caveat(&caveats, model, "throttled", PP_NODE_THROTTLED,
                    "throttle gave to their callers the time of");
    add_path_caveat(&caveats, model, "recursion", PP_NODE_RECURSIVE, "paths fold the recursion of");
    return caveats;
}
