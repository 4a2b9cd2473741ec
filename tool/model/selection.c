#include "model/selection.h"

#include "base/text.h"

static bool matches_name_or_id(const char *glob, const char *name, int32_t id) {
    return !glob || text_matches(name, glob) || text_matches(text_format("%d", id), glob);
}

bool selects_process(const struct selection *selection, const struct process *process) {
    const char *glob = selection->process;
    return matches_name_or_id(glob, process->program, process->pid) ||
           text_matches(process->host, glob) ||
           (process->rank >= 0 && text_matches(text_format("rank%d", process->rank), glob));
}

bool selects_thread(const struct selection *selection, const char *name, int32_t tid) {
    return matches_name_or_id(selection->thread, name, tid);
}
