#include "reader/writer.h"

#include "base/files.h"
#include "base/pool.h"
#include "reader/mappings.h"
#include "reader/tasks.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define FIRST_PID_NAMESPACE 0xEFFFFFFCU /* from which every process can be seen */

enum lock { LOCK_IS_HELD, LOCK_IS_FREE, LOCK_SAYS_NOTHING };

static enum lock look_at_lock(int descriptor) {
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? LOCK_IS_HELD : LOCK_SAYS_NOTHING;
    flock(descriptor, LOCK_UN);
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC
               ? LOCK_SAYS_NOTHING
               : LOCK_IS_FREE;
}

static bool is_same_run(const char *path, const struct pp_header *header) {
    struct pp_header other;
    return path && file_read_start(path, &other, sizeof other) == sizeof other &&
           other.pid == header->pid && other.start_realtime_ns == header->start_realtime_ns;
}

/* Returns task_live_thread(pid) if the process has the file mapped, or else 0. */
static pid_t live_tid_if_writer(pid_t pid, const struct stat *file,
                                const struct pp_header *header) {
    pid_t live_tid = task_live_thread(pid);
    struct list mappings = {0};
    read_mappings(live_tid, &mappings);
    LIST_EACH (const struct mapping, mapping, &mappings)
        if (mapping->inode == file->st_ino &&
            (mapping->device == file->st_dev ||
             is_same_run(reach_mapped_file(live_tid, mapping), header)))
            return live_tid;
    return 0;
}

struct nested_process {
    pid_t pid, own_id;
};

/* The processes whose own pid differs from the one in /proc, as in a container. They are listed
   only once, since a folder may hold thousands of recordings. */
static const struct list *nested_processes(void) {
    static struct list processes;
    if (processes.pool)
        return &processes;
    processes.pool = pool_create();
    struct list ids = task_ids_in("/proc");
    LIST_EACH (const pid_t, pid, &ids) {
        struct nested_process *process = pool_alloc(processes.pool, sizeof *process);
        *process = (struct nested_process){*pid, task_own_id(*pid)};
        if (process->own_id != *pid)
            list_add(&processes, process);
    }
    return &processes;
}

static pid_t search_processes(const struct stat *file, const struct pp_header *header) {
    pid_t live_tid = live_tid_if_writer(header->pid, file, header);
    if (live_tid)
        return live_tid;
    LIST_EACH (const struct nested_process, process, nested_processes())
        if (process->own_id == header->pid &&
            (live_tid = live_tid_if_writer(process->pid, file, header)))
            break;
    return live_tid;
}

/* Whether the recording's pid belongs to a process that may not be inspected, as after a change of
   user. A process that started after the recording did has merely reused the pid. */
static bool has_inaccessible_process(const struct pp_header *header) {
    pid_t pid = task_id_in_proc(header->pid), live_tid = task_live_thread(pid);
    struct list mappings = {0};
    return read_mappings(live_tid, &mappings) == EACCES && task_state(live_tid) != 'Z' &&
           (uint64_t)task_started_ns(pid) <= header->start_realtime_ns;
}

struct writer find_writer(int descriptor, const struct pp_header *header, pid_t pid) {
    struct stat file, own_namespace;
    if (header->state == PP_SNAPSHOT || fstat(descriptor, &file) != 0)
        return (struct writer){0};
    enum lock lock = look_at_lock(descriptor);
    pid_t live_tid = pid ? live_tid_if_writer(pid, &file, header) : search_processes(&file, header);
    if (live_tid || lock != LOCK_SAYS_NOTHING)
        return (struct writer){live_tid || lock == LOCK_IS_HELD, .live_tid = live_tid};
    bool is_copy = header->inode && header->inode != file.st_ino;
    if (is_copy || header->state == PP_EXITED || header->execs_under_way)
        return (struct writer){0};
    if (!header->pid_namespace || stat("/proc/self/ns/pid", &own_namespace) != 0)
        return (struct writer){.may_be_hidden = has_inaccessible_process(header)};
    if (header->pid_namespace == own_namespace.st_ino)
        return (struct writer){.exists = has_inaccessible_process(header)};
    return (struct writer){.may_be_hidden = !pid && own_namespace.st_ino != FIRST_PID_NAMESPACE};
}
