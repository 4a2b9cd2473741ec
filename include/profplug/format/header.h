/* The start of a recording. */
#ifndef PROFPLUG_FORMAT_HEADER_H
#define PROFPLUG_FORMAT_HEADER_H

#include "records.h"

#define PP_MAGIC "PROFPLUG"

enum { PP_FORMAT_VERSION = 2, PP_HEADER_SIZE = 1024, PP_RATE_BITS = 32 };

enum pp_word {
#define PP_WORD(name, bits, text, also) PP_WORD_##name = (bits),
#include "profplug/words.def"
    PP_WORD_USER = 1 << 11, /* the program's own counters and stopwatches; on with any word */
};

/* Removes the first word from *WORDS, and returns its text. Returns null when none is left. */
static inline const char *pp_take_word(uint32_t *words) {
    static const struct {
        uint32_t bits;
        const char *text;
    } rows[] = {
#define PP_WORD(name, bits, text, also) {(bits) | (also), text},
#include "profplug/words.def"
    };
    for (unsigned i = 0; i < sizeof rows / sizeof *rows; i++) {
        if ((*words & rows[i].bits) == rows[i].bits) {
            *words &= ~rows[i].bits;
            return rows[i].text;
        }
    }
    return 0;
}

/* PP_RECORDING in a file that its process no longer has mapped means that the process was killed,
   or with `execs_under_way` that it became another program. */
enum pp_state { PP_RECORDING, PP_EXITED, PP_SNAPSHOT };

/* PP_CLOCK_MONOTONIC is read without the offset of any time namespace. */
enum pp_clock { PP_CLOCK_TSC, PP_CLOCK_MONOTONIC, PP_CLOCK_ARM_COUNTER };

enum pp_trace_mode { PP_TRACE_RING, PP_TRACE_STREAM, PP_TRACE_STOP };

enum pp_loss {
#define PP_LOSS(name, one, many) PP_LOSS_##name,
#include "profplug/losses.def"
    PP_LOSS_KINDS,
    PP_LOSS_ROOM = 16,
};

enum pp_blind_spot {
#define PP_BLIND_SPOT(name, text) PP_BLIND_##name,
#include "profplug/blind_spots.def"
    PP_BLIND_SPOT_KINDS,
    PP_BLIND_SPOT_ROOM = 16,
};

#define PP_EVERY_WORD UINT32_MAX

/* The recording's clock and CLOCK_MONOTONIC, read together. */
struct pp_clock_pair {
    pp_ticks ticks;
    uint64_t ns;
};

/* An amount that rises and falls. */
struct pp_level {
    int64_t value, peak;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the levels have their own lines */
struct pp_header {
    char magic[8];
    uint32_t version;
    uint32_t state;    /* enum pp_state */
    uint64_t used;     /* bytes that hold the header and records; the rest may be a hole */
    uint32_t words;    /* every enum pp_word that has been on at some time */
    uint32_t counting; /* those that are on now */
    int32_t pid, parent_pid;
    int32_t rank;       /* in an MPI or Slurm job, or -1 */
    int32_t full_errno; /* why the file could not grow, or 0 */

    /* Strings. `command` has its arguments separated by spaces; `reason` is a snapshot's. */
    pp_ref program, command, host, kernel, processor, writer_version, options, reason;

    uint32_t clock;       /* enum pp_clock */
    uint32_t latest_pair; /* which of `latest` is not being written */
    struct pp_clock_pair start, latest[2];
    uint64_t start_realtime_ns;
    pp_ticks counting_since; /* the start, or the last `start` or `reset` command */
    pp_ticks ended;          /* when it exited or the snapshot was taken, or 0 */

    uint64_t sample_ns;         /* the CPU time that one PERF_TICKS stands for */
    uint32_t probe_ticks;       /* already subtracted from each interval in pp_node.own_ticks */
    uint32_t heap_sample_bytes; /* with PP_WORD_MEM_SAMPLE: the mean distance between samples */
    uint32_t trace_mode;        /* enum pp_trace_mode */
    /* Whether the descriptor records were compared with the kernel's table at the end. */
    uint32_t descriptors_checked;
    pp_ref mailbox; /* with PP_WORD_CONTROL */
    uint32_t execs_under_way;
    uint64_t losses[PP_LOSS_ROOM];

    /* Written by every thread, so kept away from the fields above. */
    _Alignas(PP_UNIT) struct pp_level descriptors;
    struct pp_level unjoined_threads;
    _Alignas(PP_UNIT) struct pp_level heap;
    struct pp_level mapped;

    /* The rate of the clock, with PP_RATE_BITS after the point. It is 0 until start-up has measured
       it, and then never changes. */
    _Alignas(PP_UNIT) uint64_t ns_per_tick;
    uint64_t pid_namespace; /* the inode number of the one that `pid` belongs to, or 0 */
    uint64_t inode;         /* of the file that the process writes, which tells it from a copy */

    /* For each enum pp_blind_spot, the words that miss events because of it, whether or not they
       are on. PP_EVERY_WORD means that it ended the recording, as PP_EXITED, while the process went
       on. */
    uint32_t blind_spots[PP_BLIND_SPOT_ROOM];

    pp_ticks wall_since; /* when PP_WORD_WALL last started */
    /* 0 only if every thread of the program is sure to have a pp_thread. */
    uint32_t unseen_threads;
};

#endif
