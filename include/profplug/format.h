/* The recording: a header, then typed records, in the writer's byte order.

   The file is the runtime's working memory, so a reader may meet it at any instant. Records are
   only appended, and each is whole before its type is set. Counters change in place. A reference
   may lead past `used` in a copy of a live file; it then reads as "unknown". */
#ifndef PROFPLUG_FORMAT_H
#define PROFPLUG_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#define PP_MAGIC "PROFPLUG"

enum {
    PP_FORMAT_VERSION = 1,
    PP_UNIT = 64, /* a cache line, so that no two records share one */
    PP_HEADER_SIZE = 1024,
};

/* A record's offset in units. 0 is none. */
typedef uint32_t pp_ref;
/* A reading of the recording's clock, or a difference of two. */
typedef uint64_t pp_ticks;

/* ---- Header ---- */

enum pp_word {
    PP_WORD_FD_USED = 1 << 0,
    PP_WORD_FD_LIVE = 1 << 1,
    PP_WORD_LOCK = 1 << 2,
    PP_WORD_CALLS = 1 << 3,
    PP_WORD_TIME = 1 << 4,
    PP_WORD_CPU = 1 << 5,
    PP_WORD_MEM = 1 << 6,
    PP_WORD_TRACE = 1 << 7,
    PP_WORD_TRACE_CALLS = 1 << 8, /* trace without :nocalls */
    PP_WORD_THROTTLE = 1 << 9,
    PP_WORD_CONTROL = 1 << 10,
    PP_WORD_USER = 1 << 11, /* the program's own counters and stopwatches; on with any word */
    PP_WORD_FD = PP_WORD_FD_USED | PP_WORD_FD_LIVE,
};

/* A writer holds an exclusive flock for as long as it has the file mapped. PP_RECORDING with no
   such lock means that the process was killed or replaced by exec. */
enum pp_state { PP_RECORDING, PP_EXITED, PP_SNAPSHOT };

enum pp_clock { PP_CLOCK_TSC, PP_CLOCK_MONOTONIC, PP_CLOCK_ARM_COUNTER };

enum pp_trace_mode { PP_TRACE_RING, PP_TRACE_STREAM, PP_TRACE_STOP };

enum pp_loss {
#define PP_LOSS(name, text) PP_LOSS_##name,
#include "losses.def"
    PP_LOSS_KINDS,
    PP_LOSS_ROOM = 16,
};

/* The recording's clock and CLOCK_MONOTONIC, read together. */
struct pp_clock_pair {
    pp_ticks ticks;
    uint64_t ns;
};

/* An amount that rises and falls, and the number of things that make it up. */
struct pp_level {
    int64_t count, value, peak;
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
    uint32_t latest_pair; /* which of `latest` is whole */
    struct pp_clock_pair start, latest[2];
    uint64_t start_realtime_ns;
    pp_ticks counting_since; /* the start, or the last `start` or `reset` command */
    pp_ticks ended;          /* when it exited or the snapshot was taken, or 0 */

    uint64_t sample_ns;   /* the CPU time that one PERF_TICKS stands for */
    uint32_t probe_ticks; /* already taken off every interval in pp_node.own_ticks */
    uint32_t hold_gap;    /* see pp_frame_is_hidden */
    uint32_t trace_mode;  /* enum pp_trace_mode */
    /* Whether the descriptor records were compared with the kernel's table at the end. */
    uint32_t descriptors_checked;
    pp_ref mailbox; /* with PP_WORD_CONTROL */
    uint64_t losses[PP_LOSS_ROOM];

    /* Written by every thread, so kept away from the fields above. */
    _Alignas(PP_UNIT) struct pp_level descriptors;
    _Alignas(PP_UNIT) struct pp_level heap;
};

/* ---- Records ---- */

/* Readers skip the types that they do not know, and PP_UNFINISHED. */
enum pp_type {
    PP_UNFINISHED,
    PP_STRING,
    PP_MODULE,
    PP_SITE,
    PP_NODE,
    PP_TALLY,
    PP_GAUGE,
    PP_THREAD,
    PP_STACK,
    PP_HELD_LOCKS,
    PP_DESCRIPTOR,
    PP_CLOSING,
    PP_EXHAUSTION,
    PP_HISTORY,
    PP_LOCK_CLASS,
    PP_LOCK,
    PP_LOCK_USE,
    PP_HISTOGRAM,
    PP_PROBLEM,
    PP_TRACE_BLOCK,
    PP_STOPWATCH,
    PP_MAILBOX,
};

struct pp_record {
    uint32_t type;  /* enum pp_type */
    uint32_t units; /* the whole record's length, at least 1 */
};

/* Any bytes, up to a NUL. */
struct pp_string {
    struct pp_record record;
    char text[];
};

/* ---- Code ---- */

enum { PP_IN_SYSTEM_HEADER = 1 };

struct pp_function {
    /* Offsets of NUL-terminated text from the start of the pp_module. The name is mangled, with
       no clone suffix. Several functions may have the same name, file and line: they are one. */
    uint32_t name, file;
    uint32_t line;
    uint32_t flags; /* PP_IN_SYSTEM_HEADER */
};

/* The functions of one executable or shared object. Functions are numbered from 1 across modules.
   Their text follows the array. */
struct pp_module {
    struct pp_record record;
    pp_ref path;
    uint32_t first_function, function_count;
    struct pp_function functions[];
};

struct pp_location {
    pp_ref function, file; /* strings; the function's name may be mangled */
    uint32_t line;
    uint32_t flags; /* PP_IN_SYSTEM_HEADER */
};

/* Where a wrapped call was made: a line of plugin-built code, a library, or the line that called
   into the library. */
struct pp_site {
    struct pp_record record;
    pp_ref library; /* the file name of the code built without the plugin that made the call */
    /* Outermost first. locations[0] is a line of the parent node's function; each of the others is
       a line of a function inlined at the one before. There are none if the line is unknown. */
    uint32_t location_count;
    struct pp_location locations[];
};

/* ---- Call paths ---- */

enum pp_node_flag {
    PP_NODE_RECURSIVE = 1, /* deeper calls of the function were folded into this node */
    PP_NODE_THROTTLED = 2, /* later calls were counted; their time went to the caller */
    PP_NODE_OVERFLOW = 4,  /* a root that stands for the paths that found no room */
};

/* One step of a call path in one thread: a function, a site (always a leaf), or neither (a root).
   Equal paths may occur more than once, and add up. A parent precedes its children. */
struct pp_node {
    struct pp_record record;
    pp_ref parent, thread;
    uint32_t function;
    pp_ref site;
    uint32_t flags; /* enum pp_node_flag */
    uint32_t depth; /* of functions, this one included */
    uint64_t calls;
    int64_t own_ticks; /* may fall below 0 by the error in probe_ticks */
    uint64_t cpu_ns;
    pp_ticks trial_ticks; /* total time of the first calls, by which throttle judges */
};

/* Any other value is a reference to a string: the name of one of the program's own counters. */
enum pp_resource { PP_DESCRIPTORS = 1, PP_HEAP = 2 };

/* What one path of one thread took: FD_USED, MEM_TOTAL and MEM_MAX, or a program's counter. */
struct pp_tally {
    struct pp_record record;
    pp_ref node;
    uint32_t resource; /* enum pp_resource */
    pp_ref gauge;
    uint64_t count;
    int64_t value, largest;
};

/* What one path, in all threads together, still holds: FD_LIVE or MEM_LIVE. */
struct pp_gauge {
    struct pp_record record;
    pp_ref node; /* the path, in the first thread to take it */
    uint32_t resource;
    struct pp_level level;
};

/* ---- Threads ---- */

enum pp_thread_state { PP_THREAD_LIVE, PP_THREAD_FINISHED };

/* A finished thread's record and paths pass to a later thread, by preference one with the same
   start routine. The other fields describe the latest of them. */
struct pp_thread {
    struct pp_record record;
    int32_t tid;
    uint32_t state;        /* enum pp_thread_state */
    uint64_t thread_count; /* how many threads its paths add up */
    char name[16];         /* NUL-terminated */
    pp_ticks started, ended;
    pp_ref stack, held_locks;

    /* The lock or condition that it is waiting for, or 0. */
    pp_ref awaited, awaited_use;
    pp_ticks waiting_since;
    uint32_t wait_is_timed;

    uint64_t events_dropped; /* after a `stop` buffer or the file filled up */
    pp_ticks dropping_since;

    /* With PP_WORD_TIME: what has passed since then is not yet in the innermost frame's node. */
    pp_ticks timed_until;
};

enum {
    PP_FRAME_FUNCTION = (1 << 26) - 1,
    PP_FRAME_HELD = 1 << 26,    /* it left by a tail call, and stays while the callee runs */
    PP_FRAME_GONE = 1 << 27,    /* and that callee has taken its place */
    PP_FRAME_UNTIMED = 1 << 28, /* by throttle */
};

struct pp_frame {
    uint32_t function; /* with PP_FRAME_ flags */
    pp_ref node;       /* 0 until an event needs it */
    uint64_t sp;
    pp_ticks entered; /* for throttle only */
};

/* The part of a stack that probes write. */
struct pp_shadow {
    /* Offsets from this struct: of the innermost frame, and of the end of the frames. An empty
       stack's top is negative; one past the depth limit has top >= limit. */
    int32_t top, limit;
    /* 2 * function + 1 while a short leaf function runs above the innermost frame, else even. */
    uint32_t leaf;
    pp_ref last_call; /* a node, or 0: its latest call has yet to be added to its `calls` */
};

struct pp_stack {
    struct pp_record record;
    uint64_t no_frame; /* 0, where probes look for the caller of the first frame */
    struct pp_shadow shadow;
    struct pp_frame frames[];
};

/* How many frames are in use and stored. */
static inline uint32_t pp_shadow_depth(int32_t top, int32_t limit) {
    int64_t end = (int64_t)top + (int64_t)sizeof(struct pp_frame);
    int64_t bytes = (end < limit ? end : limit) - (int64_t)sizeof(struct pp_shadow);
    return bytes > 0 ? (uint32_t)(bytes / (int64_t)sizeof(struct pp_frame)) : 0;
}

/* Whether paths leave out frames[i], because it tail-called a plugin-built function. Such a callee
   starts exactly `hold_gap` bytes down the real stack. The root always stays. */
static inline bool pp_frame_is_hidden(const struct pp_frame *frames, uint32_t i, uint32_t depth,
                                      uint32_t hold_gap) {
    if (!(frames[i].function & PP_FRAME_FUNCTION) || (frames[i].function & PP_FRAME_GONE))
        return true;
    return i > 0 && i + 1 < depth && (frames[i].function & PP_FRAME_HELD) &&
           frames[i].sp - frames[i + 1].sp == hold_gap;
}

/* ---- Descriptors ---- */

enum pp_descriptor_state {
    PP_FD_UNUSED,
    PP_FD_OPEN,          /* these, and no others, are FD_LIVE */
    PP_FD_CLOSED,        /* `opened` and `closed` describe its last life */
    PP_FD_INHERITED,     /* open before recording began */
    PP_FD_UNSEEN,        /* found open, though nothing was seen to open it */
    PP_FD_CLOSED_UNSEEN, /* found closed, though nothing was seen to close it */
    PP_FD_UNCOUNTED,     /* opened while counting was paused, or before a reset */
};

enum pp_descriptor_kind {
#define PP_DESCRIPTOR_KIND(name, text, link) PP_KIND_##name,
#include "descriptor_kinds.def"
    PP_DESCRIPTOR_KINDS,
};

/* One per descriptor number that has been used. */
struct pp_descriptor {
    struct pp_record record;
    int32_t number;
    uint16_t state; /* enum pp_descriptor_state */
    uint16_t kind;  /* enum pp_descriptor_kind */
    pp_ref opened;  /* the node that FD_USED and FD_LIVE charge */
    pp_ref stack;   /* the same path with no recursion folded */
    pp_ref closed;  /* a node */
    pp_ref gauge;
    pp_ticks opened_at;
    int32_t tid;
    pp_ref long_target; /* a string that holds the target when `target` is too short */
    uint8_t target_is_long;
    char target[143]; /* a path, a name or socket addresses; NUL-terminated, and may be empty */
};

/* How many of the descriptors opened at one node were closed at another. */
struct pp_closing {
    struct pp_record record;
    pp_ref opened, closed;
    uint64_t count;
};

/* Who held the descriptors when a call first failed with EMFILE or ENFILE. */
struct pp_exhaustion {
    struct pp_record record;
    pp_ref node; /* the call */
    int32_t error;
    pp_ticks when;
    uint64_t failures; /* then and since */
    uint64_t limit;    /* RLIMIT_NOFILE */
    uint32_t holder_count;
    struct pp_holder {
        pp_ref node;
        uint32_t count;
    } holders[];
};

enum { PP_HISTORY_SLOTS = 256 };

/* FD_LIVE over time. Slot i covers 2^shift ticks from start.ticks + (i << shift); the slots merge
   in pairs as the run grows. Values are stored plus one: 0 means that nothing changed. */
struct pp_history {
    struct pp_record record;
    uint32_t shift;
    struct pp_history_slot {
        uint32_t highest, last;
    } slots[PP_HISTORY_SLOTS];
};

/* ---- Locks and conditions ---- */

enum pp_lock_kind {
#define PP_LOCK_KIND(name, text) PP_LOCK_##name,
#include "lock_kinds.def"
    PP_LOCK_KINDS,
};

enum pp_lock_flag {
    PP_LOCK_ROBUST = 1,
    PP_LOCK_PROCESS_SHARED = 2,
    PP_LOCK_PRIORITY_INHERIT = 4,
    PP_LOCK_PRIORITY_PROTECT = 8,
};

/* PP_CONDITION counts waits on a condition variable, which are no part of the LOCK_ counters. */
enum pp_lock_mode { PP_EXCLUSIVE, PP_SHARED, PP_CONDITION };

/* For a condition, `locked` counts its waits. Waits that timed out are part of `wait`. */
struct pp_lock_totals {
    uint64_t locked, changed, contended, try_failed, timed_out;
    pp_ticks wait, hold, longest_wait, longest_hold;
};

/* Locks that the source names alike: a variable, an array's elements, one field of many objects,
   or failing a name, those first used at one site. */
struct pp_lock_class {
    struct pp_record record;
    pp_ref name; /* as "slabs_lock", "shards[].lock" or "DBImpl::mutex_", or 0 */
    pp_ref file; /* of the declaration, or 0 */
    uint32_t line;
    uint16_t kind;      /* enum pp_lock_kind */
    uint16_t is_static; /* its locks lie in a variable, and their indices fill in the name's [] */
    pp_ref first_use;   /* a node */
    uint64_t folded_count; /* locks whose address has passed to another */
    struct pp_lock_totals folded;
};

enum { PP_LOCK_INDICES = 3 };

/* Enough to name a lock after it is gone. */
struct pp_lock_name {
    uint64_t address;
    pp_ref lock_class;
    uint32_t indices[PP_LOCK_INDICES];
};

/* One per address that has been a lock or a condition. */
struct pp_lock {
    struct pp_record record;
    struct pp_lock_name name;
    uint8_t kind;  /* enum pp_lock_kind */
    uint8_t flags; /* enum pp_lock_flag */
    uint8_t destroyed;
    uint8_t marked; /* the runtime's own */
    int32_t owner;  /* the tid of its exclusive holder, or 0 */
    int32_t last_owner;
    uint32_t readers;
    uint64_t queue, blamed; /* the runtime's own */
    struct pp_lock_totals totals;
    pp_ref first_use; /* a node */
    uint32_t life;    /* goes up when the lock is destroyed or replaced */
    uint32_t held_at; /* its place among the owner's held locks */
    uint32_t rank;    /* the runtime's own, as is `edges` */
    void *edges;
};

/* What one path of one thread did with one class of locks. `hold` and `blame` belong to the path
   that acquired. Blame is other threads' waiting that fell within those holds. */
struct pp_lock_use {
    struct pp_record record;
    pp_ref node, lock_class;
    uint32_t mode; /* enum pp_lock_mode */
    pp_ref holds;  /* a histogram */
    uint64_t locked;
    pp_ticks hold, blame, wait;
    uint64_t contended, try_failed, timed_out;
};

enum { PP_HISTOGRAM_BUCKETS = 160 };
enum pp_measure { PP_HOLDS, PP_WAITS };

/* One thread's holds of, or waits for, one class in one mode. */
struct pp_histogram {
    struct pp_record record;
    pp_ref lock_class;
    uint16_t mode;    /* enum pp_lock_mode */
    uint16_t measure; /* enum pp_measure */
    pp_ticks longest;
    uint64_t buckets[PP_HISTOGRAM_BUCKETS];
};

/* Four buckets to each doubling. The first takes all below 5 ticks; the last has no end. */
static inline unsigned pp_bucket_of(pp_ticks ticks) {
    ticks = ticks < 4 ? 4 : ticks;
    unsigned octave = 61 - (unsigned)__builtin_clzll(ticks);
    unsigned bucket = 4 * octave + (unsigned)((ticks >> octave) & 3);
    return bucket < PP_HISTOGRAM_BUCKETS ? bucket : PP_HISTOGRAM_BUCKETS - 1;
}

static inline pp_ticks pp_bucket_start(unsigned bucket) {
    return (pp_ticks)(4 + bucket % 4) << (bucket / 4);
}

/* An exclusive entry is void unless the lock's owner is this thread: another may have unlocked it.
 */
struct pp_held {
    pp_ref lock, use;
    pp_ticks since;
    uint32_t levels; /* of a recursive mutex */
    uint16_t mode;   /* enum pp_lock_mode */
    uint16_t counted;
};

struct pp_held_locks {
    struct pp_record record;
    uint32_t count, capacity;
    struct pp_held entries[];
};

/* ---- Problems ---- */

/* A deadlock has no record: it is a cycle among pp_thread.awaited and the held locks. */
enum pp_problem_kind {
    PP_DOUBLE_CLOSE,    /* steps: the open (node 0 if unseen), the close, the second close */
    PP_UNLOCK_NOT_HELD, /* one step: the unlock */
    PP_DESTROY_LOCKED,  /* one step: the destroy */
    PP_EXIT_LOCKED,     /* one step: where the lock was taken */
    PP_LOCK_ORDER, /* a step per edge: `lock` was taken at `node`, with the step before's lock held
                    */
};

struct pp_step {
    struct pp_lock_name lock;
    pp_ref node;
    pp_ref holder; /* the node that took the lock held meanwhile, if known */
};

/* Repeats at the same paths add to `count`. One whose count is 0 was withdrawn. */
struct pp_problem {
    struct pp_record record;
    uint32_t kind; /* enum pp_problem_kind */
    int32_t tid;   /* of the first time, like `when` and `descriptor` */
    uint64_t count;
    pp_ticks when;
    int32_t descriptor;
    uint32_t step_count;
    struct pp_step steps[];
};

/* ---- The program's own ---- */

struct pp_stopwatch {
    struct pp_record record;
    pp_ref name;
    uint32_t clock; /* enum profplug_clock in profplug.h */
    uint64_t laps;
    uint64_t total, longest; /* in that clock's unit */
};

#endif
