/* Processes and threads as /proc shows them. A task has a different id in each pid namespace.
   Unless a comment says otherwise, ids here are those of /proc, which may differ both from the
   task's own and from those that this command sees. */
#ifndef READER_TASKS_H
#define READER_TASKS_H

#include "base/map.h"

#include <stdint.h>
#include <sys/types.h>

/* The ids that a folder such as /proc/PID/task lists, each as a pointer to a pid_t. */
struct list task_ids_in(const char *folder);

/* Converts an id in this command's pid namespace to the one in /proc. An id that is unknown in that
   namespace is returned unchanged. */
pid_t task_id_in_proc(pid_t pid);
/* What getpid or gettid tells the task itself, or 0 if it is gone. */
pid_t task_own_id(pid_t task);

/* A process and all its living descendants, each before its children, as pointers to pid_t. */
struct list task_family(pid_t process);

struct map task_index_threads(pid_t process);
/* The /proc id of the indexed thread whose gettid gives `own_id`, or 0. */
pid_t task_find_thread(const struct map *index, pid_t own_id);

/* A thread through which the process's memory and descriptors can be read in /proc. That is the
   main thread, unless it has ended. */
pid_t task_live_thread(pid_t process);

/* What follows `key`, such as "Name:", in its status file, with the newline; or "". */
const char *task_status_value(pid_t task, const char *key);
/* Whether it is the thread that the runtime starts for itself. */
bool task_is_runtime_thread(pid_t task);
/* The letter that ps shows, or 0 if there is no such task. */
char task_state(pid_t task);
/* When the task started, as a time of day. It is exact to a hundredth of a second. */
int64_t task_started_ns(pid_t task);

#endif
