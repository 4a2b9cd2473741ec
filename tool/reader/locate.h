/* Finds the recordings that command-line arguments stand for. */
#ifndef READER_LOCATE_H
#define READER_LOCATE_H

#include "reader/recording.h"

/* Flags that say how a pid is understood. */
enum search {
    FIND_CHILDREN = 1,    /* it stands for its descendants too */
    FIND_ANY_PROCESS = 2, /* also accept a core file, or a process that is not recording */
};

/* Turns names of files and folders, and pids, into a list of struct recording_file. No file is
   listed twice. Where a folder has several snapshots of one process, only the latest is kept. Ends
   the command if a name leads to no recording. */
struct list locate_recordings(const struct list *names, unsigned search);
/* The same, but keeps every snapshot. */
struct list list_recordings(const struct list *names, unsigned search);

/* The recordings of a process and its descendants; the list may be empty. For each process that has
   none, `left_out` gets a sentence that says why. */
struct list locate_family(pid_t pid, unsigned search, struct list *left_out);

/* The recording that a running process writes. Ends the command, saying why, if there is none. */
struct recording_file *locate_process(pid_t pid);

/* The same for a pid as /proc numbers it, but returns NULL if there is none. */
struct recording_file *find_recording_of(pid_t process);

/* Whether a file starts as a recording does. */
bool is_recording(const char *path);

/* Opens `file`, which is one of `files`. If it is damaged, adds a sentence about it to `left_out`
   and returns false. A damaged file ends the command instead if the user named it directly, or if
   no other is left. */
bool open_or_leave_out(struct recording *recording, const struct recording_file *file,
                       const struct list *files, struct list *left_out);

#endif
