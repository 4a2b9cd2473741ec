/* The timeline in a recording: blocks of 64-bit words, each block written by one thread. */
#ifndef PROFPLUG_FORMAT_TRACE_H
#define PROFPLUG_FORMAT_TRACE_H

#include "records.h"

enum { PP_BLOCK_WORDS = 2040 };

/* A thread's blocks are in order of `sequence`; a ring reuses its oldest. The first two events of
   every block are PP_EVENT_TIME and, when calls are traced, PP_EVENT_STACK, so each block decodes
   by itself. A reader of a live file copies a block and then checks that `sequence` stands. */
struct pp_trace_block {
    struct pp_record record;
    pp_ref thread;
    int32_t tid;       /* a pp_thread may have served several */
    uint64_t sequence; /* from 1 within the pp_thread; 0 while the block is being reused */
    /* The number of events in the pp_thread's earlier blocks, overwritten or not. It leaves out
       PP_EVENT_TIME, PP_EVENT_STACK and the events that have no words. */
    uint64_t events_before;
    char thread_name[16];
    uint32_t reserved_words;  /* may run past the end; words never written are 0, and are skipped */
    uint32_t uncounted_words; /* the runtime's own */
    /* At least this many more blocks, of any threads, lie directly after this one. It is set in the
       first of such a run, so a reader can skip a long trace without reading it from the disk. */
    uint64_t followers;
    uint64_t words[PP_BLOCK_WORDS];
};

/* An event's first word: | low 36 bits of the clock | 26-bit subject | 2-bit tag |
   Each event is within 2^34 ticks of the last PP_EVENT_TIME. A signal handler can leave a later
   time ahead of an earlier one, so take the time nearest to the last, and never go backwards.
   The subject of an entry or exit is its function. That of PP_TAG_OTHER is
   | 20-bit count of the words that follow | 6-bit enum pp_event |. */
enum pp_tag { PP_TAG_ENTER = 1, PP_TAG_EXIT, PP_TAG_OTHER };
enum { PP_TAG_BITS = 2, PP_EVENT_BITS = 6, PP_TIME_SHIFT = 28, PP_TIME_BITS = 36 };

/* The comment on each kind lists the words that follow the first. "a:b" is one word, a << 32 | b.
   Readers skip kinds that they do not know. From PP_EVENT_OPEN on, an event whose first following
   word is 0 was never finished. */
enum pp_event {
    PP_EVENT_TIME, /* the whole clock */
    /* What the stack is from here on, also after a switch of coroutines: depth:n, then the
       outermost n functions, two to a word, the outer one in the low half. */
    PP_EVENT_STACK,
    /* node:descriptor, FD_LIVE:enum pp_descriptor_kind, then the target as NUL-padded text. */
    PP_EVENT_OPEN,
    PP_EVENT_CLOSE, /* node:descriptor, FD_LIVE */
    /* Each lock:use, with the mode in the pp_lock_use. A condition wait is RELEASE of its mutex,
       WAIT on the condition, WOKEN or TIMEOUT, and ACQUIRE of the mutex. */
    PP_EVENT_WAIT,
    PP_EVENT_ACQUIRE, /* ends the wait, if there was one; only a recursive mutex's first level */
    PP_EVENT_RELEASE, /* `use` is the acquisition's */
    PP_EVENT_TIMEOUT, /* or any other end of a wait without the lock */
    PP_EVENT_WOKEN,
    PP_EVENT_SIGNAL, /* or broadcast: lock:node */
    /* The program's own. Each starts with name:code, where name is a string or an enum pp_name. */
    PP_EVENT_VALUES,       /* then 0 to 10 signed values */
    PP_EVENT_BYTES,        /* then stored length:whole length, and the bytes */
    PP_EVENT_TEXT,         /* the same */
    PP_EVENT_REGION_BEGIN, /* nothing more */
    PP_EVENT_REGION_END,
    /* The next three have no words. */
    PP_EVENT_RESUMED, /* tracing was off for some of the time since the event before */
    /* Around the taking of a new block, if that held the thread up. */
    PP_EVENT_DELAY_BEGIN,
    PP_EVENT_DELAY_END,
    /* A stretch off the processor has ended: 0:pp_wall_time, then its length in ticks. A wait for
       a lock, a condition or a semaphore has its own events, and not this one. */
    PP_EVENT_OFF_CPU,
};

enum pp_name { PP_NO_NAME = 1, PP_LOST_NAME };

#endif
