/* Whether a process still writes a recording, and which.

   A writer locks its file, and the lock lasts as long as its mapping. That is seen from any
   namespace, but not on every file system: on overlayfs the lock ends with the descriptor. So
   the processes in /proc are looked at too. */
#ifndef READER_WRITER_H
#define READER_WRITER_H

#include <profplug/format.h>
#include <sys/types.h>

struct writer {
    bool exists;
    bool may_be_hidden; /* none was found, but one on this host could have been missed */
    pid_t viewer;       /* see task_viewer; 0 if this command cannot look into it */
};

/* `pid` is the process by which the file was found, in the numbering of /proc, or 0. */
struct writer find_writer(int descriptor, const struct pp_header *header, pid_t pid);

#endif
