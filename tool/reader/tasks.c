#include "reader/tasks.h"

#include "base/files.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/units.h"
#include "reader/clock.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct list task_ids_in(const char *folder) {
    struct list ids = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return ids;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            list_add(&ids, POOL_COPY(id));
    }
    closedir(listing);
    return ids;
}

/* The last word of the last line that starts with `key`, or "". Words are separated by tabs. */
static const char *last_value(const char *path, const char *key) {
    const char *value = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return value;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;)
        if (strncmp(line, key, strlen(key)) == 0 && strchr(line, '\t'))
            value = text_format("%s", strrchr(line, '\t') + 1);
    free(line);
    fclose(file);
    return value;
}

const char *task_status_value(pid_t task, const char *key) {
    return last_value(text_format("/proc/%d/status", task), key);
}

pid_t task_id_in_proc(pid_t pid) {
    int descriptor = (int)syscall(SYS_pidfd_open, pid, 0);
    if (descriptor < 0)
        return pid;
    long id = strtol(last_value(text_format("/proc/self/fdinfo/%d", descriptor), "Pid:"), NULL, 10);
    close(descriptor);
    return id > 0 ? (pid_t)id : pid;
}

pid_t task_own_id(pid_t task) {
    pid_t id = (pid_t)strtol(task_status_value(task, "NSpid:"), NULL, 10);
    return id || !task_state(task) ? id : task; /* a kernel may have no pid namespaces */
}

static struct list threads_of(pid_t process) {
    return task_ids_in(text_format("/proc/%d/task", process));
}

struct thread_ids {
    pid_t own_id, id;
};

struct map task_index_threads(pid_t process) {
    struct map index = {0};
    struct list threads = threads_of(process);
    LIST_EACH (const pid_t, thread, &threads) {
        struct thread_ids ids = {task_own_id(*thread), *thread};
        MAP_INTERN(&index, &ids, id);
    }
    return index;
}

pid_t task_find_thread(const struct map *index, pid_t own_id) {
    const struct thread_ids *ids = map_find(index, &own_id, sizeof own_id);
    return ids ? ids->id : 0;
}

/* The fields of /proc/PID/stat from the third on, or "". */
static const char *fields_after_name(pid_t task) {
    char line[1024] = "";
    file_read_start(text_format("/proc/%d/task/%d/stat", task, task), line, sizeof line - 1);
    const char *end = strrchr(line, ')');
    return end && end[1] ? text_format("%s", end + 2) : "";
}

struct list task_family(pid_t process) {
    struct list tasks = task_ids_in("/proc"), family = {0};
    pid_t *parents = NEW_ARRAY(pid_t, tasks.count + 1);
    LIST_EACH (const pid_t, task, &tasks) {
        const char *fields = fields_after_name(*task); /* the state, and then the parent */
        bool has_ended = !*fields || (*fields == 'Z' && task_live_thread(*task) == *task);
        parents[task_at] = has_ended ? 0 : (pid_t)strtol(fields + 1, NULL, 10);
    }
    pid_t self = task_id_in_proc(getpid());
    list_add(&family, POOL_COPY(process));
    LIST_EACH (const pid_t, parent, &family)
        LIST_EACH (const pid_t, task, &tasks)
            if (parents[task_at] == *parent && *task != self)
                list_add(&family, task);
    return family;
}

char task_state(pid_t task) {
    return *fields_after_name(task);
}

bool task_is_runtime_thread(pid_t task) {
    return strcmp(task_status_value(task, "Name:"), "profplug\n") == 0;
}

pid_t task_live_thread(pid_t process) {
    if (task_state(process) != 'Z')
        return process;
    pid_t live_tid = process;
    struct list threads = threads_of(process);
    LIST_EACH (const pid_t, thread, &threads) {
        if (strchr("ZX", task_state(*thread)))
            continue;
        live_tid = *thread;
        /* The runtime's own thread has a table of descriptors to itself. */
        if (!task_is_runtime_thread(live_tid))
            break;
    }
    return live_tid;
}

int64_t task_started_ns(pid_t task) {
    enum { FIRST_FIELD = 3, START_FIELD = 22 };
    const char *field = fields_after_name(task);
    for (int i = FIRST_FIELD; i < START_FIELD && strchr(field, ' '); i++)
        field = strchr(field, ' ') + 1;
    int64_t after_boot_ns = strtoll(field, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
    return clock_read_ns(CLOCK_REALTIME) - clock_read_ns(CLOCK_BOOTTIME) + after_boot_ns;
}
