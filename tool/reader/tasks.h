/* Processes and threads as /proc shows them. An id is in the numbering of /proc unless said
   otherwise, and that need not be the numbering of the task, or of this command. */
#ifndef READER_TASKS_H
#define READER_TASKS_H

#include "base/map.h"

#include <stdint.h>
#include <sys/types.h>

/* The ids that a folder such as /proc/PID/task lists, each as a pointer to a pid_t. */
struct list task_ids_in(const char *folder);

/* From an id in this command's pid namespace. One that is unknown there is taken to be /proc's. */
pid_t task_id_in_proc(pid_t pid);
/* What getpid or gettid tells the task itself, or 0 if it is gone. */
pid_t task_own_id(pid_t task);

/* A process and all its living descendants, each before its children, as pointers to pid_t. */
struct list task_family(pid_t process);

struct map task_index_threads(pid_t process);
/* The thread in the index that knows itself as `own_id`, or 0. */
pid_t task_find_thread(const struct map *index, pid_t own_id);

/* The thread whose folder in /proc shows the process's memory and descriptors. That is the first,
   unless it has ended. */
pid_t task_viewer(pid_t process);

/* What follows `key`, such as "Name:", in its status file, with the newline; or "". */
const char *task_status_value(pid_t task, const char *key);
/* The letter that ps shows, or 0 if there is no such task. */
char task_state(pid_t task);
/* By the time of day, to a hundredth of a second. */
int64_t task_started_ns(pid_t task);

#endif
