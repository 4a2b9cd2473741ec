/* From what a user names to recordings. */
#ifndef READER_LOCATE_H
#define READER_LOCATE_H

#include "reader/recording.h"

/* How to take a pid. */
enum search {
    FIND_CHILDREN = 1,    /* it stands for its descendants too */
    FIND_ANY_PROCESS = 2, /* one that is not recording gets a stand-in, as does a core file */
};

/* Turns names of files, folders and running processes into a list of struct recording_file, with
   none twice, and of a process's recordings in folders only the latest. Ends the command if a name
   leads to none. */
struct list locate_recordings(const struct list *names, unsigned search);
/* The same, with every snapshot. */
struct list list_recordings(const struct list *names, unsigned search);

/* Those of a process and its descendants, perhaps none. `left_out` gets a sentence for each of the
   others. */
struct list locate_family(pid_t pid, unsigned search, struct list *left_out);

/* The recording that a running process writes. Ends the command, saying why, if there is none. */
struct recording_file *locate_process(pid_t pid);

/* The same from an id in /proc, or NULL. */
struct recording_file *find_recording_of(pid_t process);

/* Whether a file starts as a recording does. */
bool is_recording(const char *path);

/* Opens one of `files`, or else adds a sentence about it to `left_out`. Ends the command instead if
   the user named that file, or if it leaves none to read. */
bool open_or_leave_out(struct recording *recording, const struct recording_file *file,
                       const struct list *files, struct list *left_out);

#endif
