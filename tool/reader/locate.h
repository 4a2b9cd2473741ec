/* From what a user names to recordings. */
#ifndef READER_LOCATE_H
#define READER_LOCATE_H

#include "reader/recording.h"

/* Turns names of files, folders and running processes into a list of struct recording_file, with
   none twice, and of a process's recordings in folders only the latest. Ends the command if a name
   leads to none. */
struct list locate_recordings(const struct list *names);
/* The same, with a stand-in for a process that is not recording. */
struct list locate_recordings_or_processes(const struct list *names);
/* As the first, with every snapshot. */
struct list list_recordings(const struct list *names);

/* The recording that a running process writes. Ends the command, saying why, if there is none. */
struct recording_file *locate_process(pid_t pid);

/* Whether a file starts as a recording does. */
bool is_recording(const char *path);

/* Opens one of `files`, or else adds a sentence about it to `left_out`. Ends the command instead if
   the user named that file, or if it leaves none to read. */
bool open_or_leave_out(struct recording *recording, const struct recording_file *file,
                       const struct list *files, struct list *left_out);

#endif
