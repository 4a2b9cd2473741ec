#include "reader/stand_in.h"

#include "base/pool.h"
#include "base/text.h"
#include "reader/clock.h"
#include "reader/tasks.h"

#include <sys/param.h>
#include <time.h>

enum { NAME_SIZE = sizeof((struct pp_thread){0}.name) };

static void *add_record(struct pp_header *header, enum pp_type type, size_t size) {
    struct pp_record *record = (struct pp_record *)((char *)header + header->used);
    *record = (struct pp_record){type, (uint32_t)howmany(size, PP_UNIT)};
    header->used += roundup(size, PP_UNIT);
    return record;
}

static void copy_name(char name[NAME_SIZE], pid_t task) {
    const char *line = task_status_value(task, "Name:");
    memcpy(name, line, MIN(strcspn(line, "\n"), NAME_SIZE - 1));
}

const struct pp_header *make_stand_in(pid_t process) {
    struct list tasks = task_ids_in(text_format("/proc/%d/task", process));
    size_t thread_size = roundup(sizeof(struct pp_thread), PP_UNIT);
    struct pp_header *header =
        pool_alloc(NULL, PP_HEADER_SIZE + PP_UNIT + tasks.count * thread_size);
    memcpy(header->magic, PP_MAGIC, sizeof header->magic);
    header->version = PP_FORMAT_VERSION;
    header->used = PP_HEADER_SIZE;
    header->pid = task_own_id(process);
    header->rank = -1;
    header->clock = PP_CLOCK_MONOTONIC;
    header->start_realtime_ns = (uint64_t)task_started_ns(process);
    header->ended = (uint64_t)clock_read_ns(CLOCK_REALTIME) - header->start_realtime_ns;

    header->program = (pp_ref)(header->used / PP_UNIT);
    struct pp_string *program = add_record(header, PP_STRING, PP_UNIT);
    copy_name(program->text, process);
    LIST_EACH (const pid_t, task, &tasks) {
        if (strchr("ZX", task_state(*task)))
            continue;
        struct pp_thread *thread = add_record(header, PP_THREAD, sizeof *thread);
        thread->tid = task_own_id(*task);
        thread->thread_count = 1;
        copy_name(thread->name, *task);
    }
    return header;
}
