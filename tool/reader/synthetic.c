#include "reader/synthetic.h"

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

static void copy_name(char name[NAME_SIZE], const char *line) {
    memcpy(name, line, MIN(strcspn(line, "\n"), NAME_SIZE - 1));
}

static struct pp_header *begin(pid_t pid, const char *name, size_t threads) {
    size_t thread_size = roundup(sizeof(struct pp_thread), PP_UNIT);
    struct pp_header *header = pool_alloc(NULL, PP_HEADER_SIZE + PP_UNIT + threads * thread_size);
    memcpy(header->magic, PP_MAGIC, sizeof header->magic);
    header->version = PP_FORMAT_VERSION;
    header->used = PP_HEADER_SIZE;
    header->pid = pid;
    header->rank = -1;
    header->clock = PP_CLOCK_MONOTONIC;
    header->program = (pp_ref)(header->used / PP_UNIT);
    struct pp_string *program = add_record(header, PP_STRING, PP_UNIT);
    copy_name(program->text, name);
    return header;
}

static struct pp_thread *add_thread(struct pp_header *header, pid_t tid) {
    struct pp_thread *thread = add_record(header, PP_THREAD, sizeof *thread);
    thread->tid = tid;
    thread->thread_count = 1;
    return thread;
}

const struct pp_header *synthesize_recording(pid_t process) {
    struct list tasks = task_ids_in(text_format("/proc/%d/task", process));
    struct pp_header *header =
        begin(task_own_id(process), task_status_value(process, "Name:"), tasks.count);
    header->start_realtime_ns = (uint64_t)task_started_ns(process);
    header->ended = (uint64_t)clock_read_ns(CLOCK_REALTIME) - header->start_realtime_ns;
    LIST_EACH (const pid_t, task, &tasks)
        if (!strchr("ZX", task_state(*task)))
            copy_name(add_thread(header, task_own_id(*task))->name,
                      task_status_value(*task, "Name:"));
    return header;
}

const struct pp_header *synthesize_from_core(const struct core_file *core) {
    struct pp_header *header = begin(core->pid, core->program, core->threads.count);
    header->state = PP_SNAPSHOT;
    LIST_EACH (const struct core_thread, thread, &core->threads)
        add_thread(header, thread->tid)->thread_pointer = thread->thread_pointer;
    return header;
}
