/* Makes up a recording for a process that has none, so that the rest of the command can treat both
   alike. It lists only the process and its threads. Everything else comes from /proc or from the
   core file. */
#ifndef READER_SYNTHETIC_H
#define READER_SYNTHETIC_H

#include "reader/recording.h"
#include "symbols/core_file.h"

/* `process` is in the numbering of /proc. The bytes are in the shared pool. */
const struct pp_header *synthesize_recording(pid_t process);
const struct pp_header *synthesize_from_core(const struct core_file *core);

#endif
