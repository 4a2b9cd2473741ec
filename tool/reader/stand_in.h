/* A recording made up for a process that writes none. It lists the process and its threads and has
   no words, so all else that is said of them comes from the kernel, or from its core file. */
#ifndef READER_STAND_IN_H
#define READER_STAND_IN_H

#include "reader/recording.h"
#include "symbols/core_file.h"

/* `process` is in the numbering of /proc. The bytes are in the shared pool. */
const struct pp_header *make_stand_in(pid_t process);
const struct pp_header *make_stand_in_for_core(const struct core_file *core);

#endif
