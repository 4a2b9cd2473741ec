/* What one subsystem does at each stage of a process's life. Any member may be null. control/ and
   process/ call the subsystems in the order of subsystems.def when something begins, and in the
   opposite order when it ends. So one may rely on those above it. */
#ifndef PROFPLUG_RUNTIME_SUBSYSTEM_H
#define PROFPLUG_RUNTIME_SUBSYSTEM_H

#include "base/text.h"
#include "paths/counters.h"
#include "paths/thread.h"

struct pp_subsystem {
    const struct pp_counter_row *counters;

    /* A recording has just been made, for a new process or a forked child. pp.counting is set. */
    void (*begin_recording)(void);

    /* A command is changing the words. `prepare` comes before pp.counting changes, and the others
       after. Each is given the words that come or go, which are none if only settings change. */
    void (*prepare)(uint32_t coming);
    void (*stop)(uint32_t going);
    void (*start)(uint32_t coming);

    /* For `ctl reset`, while counting is off. `reset` stops counting whatever is still open or
       allocated. `reset_record` is then shown every record, and zeroes those that are its own. */
    void (*reset)(void);
    void (*reset_record)(void *record, enum pp_type type);

    /* The calling thread has just taken SEAT, and is within the critical section; or it is
       ending. */
    void (*begin_thread)(struct pp_seat *seat);
    void (*end_thread)(struct pp_seat *seat);

    /* The calling thread has a seat, and is about to fork. `after_fork` follows in both processes,
       and IS_SEATED_CHILD says that this is the child, with a recording and a seat of its own. */
    void (*before_fork)(void);
    void (*after_fork)(bool is_seated_child);

    /* The recording ends, as the process exits or because it cannot go on. Only an exit also calls
       `after_exit`, which is for work that must not count as the program's time. */
    void (*end_recording)(void);
    void (*after_exit)(void);
};

#define PP_SUBSYSTEM(folder) extern const struct pp_subsystem pp_##folder##_subsystem;
#include "subsystems.def"

/* Zeroes the members of RECORD from FIELD on. */
#define PP_ZERO_FROM(type, record, field)                                                          \
    pp_zero((char *)(record) + offsetof(type, field), sizeof(type) - offsetof(type, field))

#endif
