/* Finds out whether a process still writes a recording, and which process.

   The writer holds an flock on its file for as long as it has the file mapped. That lock can be
   seen from any namespace, but on overlayfs it ends when the descriptor is closed. So the processes
   in /proc are searched too. */
#ifndef READER_WRITER_H
#define READER_WRITER_H

#include <profplug/format.h>
#include <sys/types.h>

struct writer {
    bool exists;
    bool may_be_hidden; /* none was found, but one on this host could have been missed */
    pid_t live_tid;     /* see task_live_thread; 0 if the process may not be inspected */
};

/* `pid` is the process by which the file was found, in the numbering of /proc, or 0. */
struct writer find_writer(int descriptor, const struct pp_header *header, pid_t pid);

#endif
