#include "reader/writer.h"

#include "base/pool.h"
#include "reader/mappings.h"
#include "reader/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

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
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0)
        return false;
    bool is_read = pread(descriptor, &other, sizeof other, 0) == sizeof other;
    close(descriptor);
    return is_read && other.pid == header->pid &&
           other.start_realtime_ns == header->start_realtime_ns;
}

/* The process's viewer if it has the file mapped, or else 0. */
static pid_t viewer_if_writer(pid_t pid, const struct stat *file, const struct pp_header *header) {
    pid_t viewer = task_viewer(pid);
    struct list mappings = {0};
    read_mappings(viewer, &mappings);
    LIST_EACH (const struct mapping, mapping, &mappings)
        if (mapping->inode == file->st_ino &&
            (mapping->device == file->st_dev ||
             is_same_run(reach_mapped_file(viewer, mapping), header)))
            return viewer;
    return 0;
}

struct nested_process {
    pid_t pid, own_id;
};

/* Those that know themselves by another id. Listed once, since a folder may hold thousands of
   recordings. */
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
    pid_t viewer = viewer_if_writer(header->pid, file, header);
    if (viewer)
        return viewer;
    LIST_EACH (const struct nested_process, process, nested_processes())
        if (process->own_id == header->pid &&
            (viewer = viewer_if_writer(process->pid, file, header)))
            break;
    return viewer;
}

/* Whether the recording's pid is that of a process which cannot be looked into, as after a change
   of user. One that was given the pid afterwards has started later than the recording. */
static bool has_closed_process(const struct pp_header *header) {
    pid_t pid = task_id_in_proc(header->pid), viewer = task_viewer(pid);
    struct list mappings = {0};
    return read_mappings(viewer, &mappings) == EACCES && task_state(viewer) != 'Z' &&
           (uint64_t)task_started_ns(pid) <= header->start_realtime_ns;
}

struct writer find_writer(int descriptor, const struct pp_header *header, pid_t pid) {
    struct stat file, own_namespace;
    if (header->state == PP_SNAPSHOT || fstat(descriptor, &file) != 0)
        return (struct writer){0};
    enum lock lock = look_at_lock(descriptor);
    pid_t viewer = pid ? viewer_if_writer(pid, &file, header) : search_processes(&file, header);
    if (viewer || lock != LOCK_SAYS_NOTHING)
        return (struct writer){viewer || lock == LOCK_IS_HELD, .viewer = viewer};
    bool is_copy = header->inode && header->inode != file.st_ino;
    if (is_copy || header->state == PP_EXITED || header->execs_under_way)
        return (struct writer){0};
    if (!header->pid_namespace || stat("/proc/self/ns/pid", &own_namespace) != 0)
        return (struct writer){.may_be_hidden = has_closed_process(header)};
    if (header->pid_namespace == own_namespace.st_ino)
        return (struct writer){.exists = has_closed_process(header)};
    return (struct writer){.may_be_hidden = !pid && own_namespace.st_ino != FIRST_PID_NAMESPACE};
}
