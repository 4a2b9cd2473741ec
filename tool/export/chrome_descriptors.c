/* Descriptors' lifetimes and the FD_LIVE graph in a Chrome trace. */
#include "export/chrome.h"

#include "analysis/naming.h"
#include "base/pool.h"
#include "base/text.h"

#include <sys/param.h>

struct lifetime {
    int64_t number;
    bool is_open;
    int64_t since_ns;
    const struct path *opened; /* NULL if the open is not in the trace */
    const char *kind;
    char target[256];
};

static struct lifetime *lifetime_of(struct chrome_process *process, int32_t number) {
    struct lifetime wanted = {.number = number};
    return MAP_INTERN(&process->descriptors, &wanted, is_open);
}

static void begin_lifetime(struct lifetime *life, int64_t ns, const struct path *opened,
                           const char *kind, const char *target) {
    *life = (struct lifetime){life->number, true, ns, opened, kind, ""};
    snprintf(life->target, sizeof life->target, "%s", target);
}

static const char *path_place_text(const struct path *path) {
    if (!path)
        return "not in the trace";
    struct place place = place_of(path);
    return place_text(&place);
}

/* `ending` is NULL for one that was closed, at `closed` if that is known. */
static void end_lifetime(struct chrome *chrome, const struct traced_process *process,
                         struct lifetime *life, int64_t ns, const struct path *closed,
                         const char *ending) {
    life->is_open = false;
    if (!chrome_wants(chrome, life->since_ns, ns))
        return;
    void *mark = pool_mark();
    const char *what = *life->target ? life->target : life->kind;
    struct chrome_head head = {process, process->process->pid, "fd",
                               text_format("fd %d%s%s", (int)life->number, *what ? " " : "", what)};
    chrome_begin_span(chrome, &head, life->since_ns);
    json_string(chrome->json, "opened", path_place_text(life->opened));
    json_string(chrome->json, "closed", ending ? ending : path_place_text(closed));
    chrome_end_span(chrome, &head, ns);
    pool_rewind(mark);
}

static void write_level(struct chrome *chrome, const struct traced_process *process, int64_t ns) {
    struct chrome_head head = {process, process->process->pid, NULL, "FD_LIVE"};
    chrome->processes[process->id].has_graph = true;
    chrome_start(chrome, &head, "C", ns);
    json_begin_object(chrome->json, "args");
    json_integer(chrome->json, "open", chrome->processes[process->id].live);
    json_end_object(chrome->json);
    chrome_finish(chrome);
}

/* A graph that --from cuts into starts at the level that it had then. */
static void carry_level_in(struct chrome *chrome, const struct traced_process *process) {
    const struct chrome_process *state = &chrome->processes[process->id];
    if (!state->has_graph && state->descriptors.entries.count)
        write_level(chrome, process, chrome->request->window.from_ns);
}

void chrome_note_descriptor(struct chrome *chrome, const struct event *event) {
    const struct traced_process *process = event->thread->process;
    struct chrome_process *state = &chrome->processes[process->id];
    bool is_shown = event->ns >= chrome->request->window.from_ns;
    if (is_shown)
        carry_level_in(chrome, process);
    state->live = event->descriptor.live;
    if (is_shown)
        write_level(chrome, process, event->ns);

    struct lifetime *life = lifetime_of(state, event->descriptor.number);
    if (event->kind == EVENT_OPEN) {
        if (life->is_open)
            end_lifetime(chrome, process, life, life->since_ns, NULL, NULL);
        begin_lifetime(life, event->ns, event->descriptor.path, event->descriptor.kind,
                       event->descriptor.target);
        return;
    }
    if (!life->is_open)
        begin_lifetime(life, event->ns, NULL, "", "");
    end_lifetime(chrome, process, life, event->ns, event->descriptor.path, NULL);
}

/* The recording's table knows of those still open, even if a ring has lost their opening. */
void chrome_finish_descriptors(struct chrome *chrome, const struct traced_process *process) {
    struct chrome_process *state = &chrome->processes[process->id];
    int64_t end_ns = MIN(process->end_ns, chrome->request->window.to_ns);
    if (end_ns < chrome->request->window.from_ns)
        return;
    carry_level_in(chrome, process);
    if (end_ns == process->end_ns && (process->process->words & PP_WORD_FD_LIVE)) {
        state->live = process_total(process->process, COUNTER_FD_LIVE).value;
        write_level(chrome, process, end_ns);
    }
    LIST_EACH (const struct descriptor, descriptor,
               &chrome->request->timeline->model->descriptors) {
        int64_t since_ns = process->start_ns + MAX(0, descriptor->opened_ns);
        if (descriptor->process != process->process || descriptor->state != PP_FD_OPEN ||
            since_ns > chrome->request->window.to_ns)
            continue;
        struct lifetime *life = lifetime_of(state, descriptor->number);
        begin_lifetime(life, MIN(since_ns, end_ns), descriptor->opened,
                       descriptor_kind_name(descriptor->kind), descriptor->target);
        end_lifetime(chrome, process, life, end_ns, NULL, "never");
    }
    bool is_cut = end_ns < process->end_ns || !(process->process->words & PP_WORD_FD_LIVE);
    LIST_EACH (struct lifetime, life, &state->descriptors.entries)
        if (life->is_open)
            end_lifetime(chrome, process, life, is_cut ? end_ns : life->since_ns, NULL, NULL);
}
