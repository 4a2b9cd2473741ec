/* A program's own events, regions, counters and stopwatches, and control of its recording.

   For C99, C++11 and later, with nothing to link. Without the plugin, or with PROFPLUG_DISABLE
   defined, only the stopwatches remain. Names that end in _ are not for programs. */
#ifndef PROFPLUG_H
#define PROFPLUG_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#if defined(__has_attribute) && !defined(PROFPLUG_DISABLE)
#if __has_attribute(profplug)
#define PROFPLUG_ENABLED 1
#endif
#endif
#ifndef PROFPLUG_ENABLED
#define PROFPLUG_ENABLED 0
#endif

/* ---- Recording ----

   Like assert, these evaluate their arguments only when the process is being recorded. A name is
   any string, and is stored once; a code is a 32-bit number. */

/* profplug_event(name, values...) takes 0 to 10 integers or pointers. */
#define profplug_event(...) PROFPLUG_VALUES_(PROFPLUG_NAMED_, __VA_ARGS__)
#define profplug_event_code(...) PROFPLUG_VALUES_(PROFPLUG_CODED_, __VA_ARGS__)

/* The first 4064 bytes are kept, with the whole length. */
#define profplug_bytes(name, start, size) PROFPLUG_DO_(bytes(PROFPLUG_NAMED_(name), start, size))
#define profplug_bytes_code(code, start, size)                                                     \
    PROFPLUG_DO_(bytes(PROFPLUG_CODED_(code), start, size))
#define profplug_struct(name, object) profplug_bytes(name, &(object), sizeof(object))
#define profplug_struct_code(code, object) profplug_bytes_code(code, &(object), sizeof(object))
#define profplug_text(name, string) PROFPLUG_DO_(text(PROFPLUG_NAMED_(name), string))
#define profplug_text_code(code, string) PROFPLUG_DO_(text(PROFPLUG_CODED_(code), string))

/* profplug_end ends the calling thread's latest region of that name. */
#define profplug_begin(name) PROFPLUG_DO_(begin(PROFPLUG_NAMED_(name)))
#define profplug_end(name) PROFPLUG_DO_(end(PROFPLUG_NAMED_(name)))

/* A declaration: the region lasts until the enclosing block is left. */
#define PROFPLUG_REGION(name) PROFPLUG_SCOPE_(name, __COUNTER__)

/* Adds to a counter of the program's own, at this line of this call path. */
#define profplug_count(name, amount)                                                               \
    PROFPLUG_DO_(count(PROFPLUG_NAMED_(name), PROFPLUG_AS_(int64_t, amount)))

/* ---- How those reach the runtime ---- */

#ifdef __cplusplus
#define PROFPLUG_AS_(type, value) (type(value))
#define PROFPLUG_NULL_ nullptr
#else
#define PROFPLUG_AS_(type, value) ((type)(value))
#define PROFPLUG_NULL_ NULL
#endif

#define PROFPLUG_INLINE_ __inline__ __attribute__((__always_inline__, __artificial__))

/* The two arguments that label an event: a name and whether it is literal, or null and a code. */
#define PROFPLUG_LABEL_ const char *name, uint32_t code
#define PROFPLUG_NAMED_(name) (name), PROFPLUG_AS_(uint32_t, __builtin_constant_p(name))
#define PROFPLUG_CODED_(code) PROFPLUG_NULL_, PROFPLUG_AS_(uint32_t, code)

/* Members are only ever added at the end; ask `size` before using a later one. */
struct profplug_api {
    size_t size;
    void (*values)(PROFPLUG_LABEL_, const int64_t *values, uint32_t count);
    void (*bytes)(PROFPLUG_LABEL_, const void *start, size_t size);
    void (*text)(PROFPLUG_LABEL_, const char *text);
    /* Returns a number for `leave`, which is 0 if nothing was recorded. */
    uint64_t (*begin)(PROFPLUG_LABEL_);
    void (*end)(PROFPLUG_LABEL_);
    void (*leave)(uint64_t region);
    void (*count)(PROFPLUG_LABEL_, int64_t amount);
    void (*lap)(const char *name, uint32_t clock, uint64_t lap);
    /* START is taken as typed. Each of the others may be null. */
    int (*command)(const char *start, const char *word, const char *reason, char *reply,
                   size_t reply_size);
    int (*get)(const char *property, uint64_t *whole, uint32_t *thousandths);
    int (*set)(const char *property, uint64_t whole, uint32_t thousandths);
    const void *hooks; /* for the code that the plugin writes */
};

#if PROFPLUG_ENABLED
/* The first word of what the plugin puts in each module. It is null until the runtime sets it. */
extern const struct profplug_api *profplug_api_ __asm__("__profplug_module_v1")
    __attribute__((__weak__, __visibility__("hidden")));
#define PROFPLUG_API_ profplug_api_
#define PROFPLUG_IS_LOADED_ (&profplug_api_ && profplug_api_)
#else
#define PROFPLUG_API_ PROFPLUG_AS_(profplug_no_api_, PROFPLUG_NULL_)
#define PROFPLUG_IS_LOADED_ 0
typedef const struct profplug_api *profplug_no_api_;
#endif

/* The asm keeps the call from becoming a jump, or one with another line's. */
#define PROFPLUG_PREPARE_AND_DO_(preparation, call)                                                \
    do {                                                                                           \
        if (PROFPLUG_IS_LOADED_) {                                                                 \
            preparation;                                                                           \
            PROFPLUG_API_->call;                                                                   \
            __asm__ __volatile__("" : : "i"(__LINE__));                                            \
        }                                                                                          \
    } while (0)
#define PROFPLUG_DO_(call) PROFPLUG_PREPARE_AND_DO_((void)0, call)

#define PROFPLUG_VALUES_(label, ...)                                                               \
    PROFPLUG_EVENT_(label, PROFPLUG_COUNT_(__VA_ARGS__), __VA_ARGS__, 0)
#define PROFPLUG_EVENT_(label, count, id, ...)                                                     \
    PROFPLUG_PREPARE_AND_DO_(                                                                      \
        const int64_t profplug_list_[] = {PROFPLUG_LIST_(count, __VA_ARGS__)},                     \
        values(label(id), profplug_list_, count))
#define PROFPLUG_COUNT_(...)                                                                       \
    PROFPLUG_PICK_(__VA_ARGS__, at_most_10_values, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
#define PROFPLUG_PICK_(id, a, b, c, d, e, f, g, h, i, j, k, count, ...) count
#define PROFPLUG_LIST_(count, ...) PROFPLUG_##count##_(__VA_ARGS__)
#define PROFPLUG_0_(...) 0
#define PROFPLUG_1_(value, ...) PROFPLUG_AS_(int64_t, value)
#define PROFPLUG_2_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_1_(__VA_ARGS__)
#define PROFPLUG_3_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_2_(__VA_ARGS__)
#define PROFPLUG_4_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_3_(__VA_ARGS__)
#define PROFPLUG_5_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_4_(__VA_ARGS__)
#define PROFPLUG_6_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_5_(__VA_ARGS__)
#define PROFPLUG_7_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_6_(__VA_ARGS__)
#define PROFPLUG_8_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_7_(__VA_ARGS__)
#define PROFPLUG_9_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_8_(__VA_ARGS__)
#define PROFPLUG_10_(value, ...) PROFPLUG_AS_(int64_t, value), PROFPLUG_9_(__VA_ARGS__)

#define PROFPLUG_SCOPE_(name, number) PROFPLUG_NUMBERED_SCOPE_(name, number)
#if PROFPLUG_ENABLED
static PROFPLUG_INLINE_ void profplug_leave_(const uint64_t *region) {
    if (*region) {
        PROFPLUG_API_->leave(*region);
        __asm__ __volatile__(""); /* after a jump, the region would outlast its function */
    }
}
#define PROFPLUG_NUMBERED_SCOPE_(name, number)                                                     \
    __attribute__((__cleanup__(profplug_leave_), __unused__))                                      \
    const uint64_t profplug_region_##number =                                                      \
        PROFPLUG_IS_LOADED_ ? PROFPLUG_API_->begin(PROFPLUG_NAMED_(name)) : 0
#else
#define PROFPLUG_NUMBERED_SCOPE_(name, number) enum { profplug_region_##number = sizeof *(name) }
#endif

/* ---- Control ----

   Each returns 0 when it is done, and otherwise -1, as when the process is not being recorded. A
   reply is text for people that gives the answer or the cause; it may be null. */

static PROFPLUG_INLINE_ int profplug_ask_(const char *start, const char *word, const char *reason,
                                          char *reply, size_t reply_size) {
    if (PROFPLUG_IS_LOADED_)
        return PROFPLUG_API_->command(start, word, reason, reply, reply_size);
    if (reply)
        snprintf(reply, reply_size, "this process is not recording");
    return -1;
}

/* Takes what `profplug ctl` takes, as one line. A backslash makes the next byte plain. */
#define profplug_command(command, reply, reply_size)                                               \
    profplug_ask_(command, PROFPLUG_NULL_, PROFPLUG_NULL_, reply, reply_size)
#define profplug_status(reply, reply_size) profplug_command("status", reply, reply_size)
#define profplug_stats(reply, reply_size) profplug_command("stats", reply, reply_size)

/* WORDS are PROFPLUG's, or null for those that were last on. */
#define profplug_start(words) profplug_ask_("start", words, PROFPLUG_NULL_, PROFPLUG_NULL_, 0)
#define profplug_stop() profplug_command("stop", PROFPLUG_NULL_, 0)
#define profplug_flush() profplug_command("flush", PROFPLUG_NULL_, 0)
#define profplug_reset() profplug_command("reset", PROFPLUG_NULL_, 0)
#define profplug_release() profplug_command("release", PROFPLUG_NULL_, 0)
/* Either argument may be null. */
#define profplug_dump(file, reason) profplug_ask_("dump", file, reason, PROFPLUG_NULL_, 0)

#define profplug_pause() profplug_stop()
#define profplug_resume() profplug_start(PROFPLUG_NULL_)
#define profplug_snapshot(reason) profplug_dump(PROFPLUG_NULL_, reason)

static PROFPLUG_INLINE_ int profplug_get(const char *property, double *value) {
    uint64_t whole = 0;
    uint32_t thousandths = 0;
    if (!PROFPLUG_IS_LOADED_ || PROFPLUG_API_->get(property, &whole, &thousandths) != 0)
        return -1;
    *value = PROFPLUG_AS_(double, whole) + PROFPLUG_AS_(double, thousandths) / 1000;
    return 0;
}

/* VALUE is rounded to three decimals. */
static PROFPLUG_INLINE_ int profplug_set(const char *property, double value) {
    uint64_t whole = 0;
    if (!PROFPLUG_IS_LOADED_ || !(value >= 0 && value < 1e19))
        return -1;
    value += 0.0005;
    whole = PROFPLUG_AS_(uint64_t, value);
    value -= PROFPLUG_AS_(double, whole);
    return PROFPLUG_API_->set(property, whole, PROFPLUG_AS_(uint32_t, value * 1000));
}

/* ---- Stopwatches ---- */

enum profplug_clock {
    PROFPLUG_WALL,  /* nanoseconds of CLOCK_MONOTONIC */
    PROFPLUG_TICKS, /* of the processor's counter */
    PROFPLUG_CPU    /* nanoseconds of user and system time, in all of the process's threads */
};

/* For one thread at a time. `total` and `laps` are for reading. */
struct profplug_stopwatch {
    uint64_t total, laps;
    uint64_t started;
    const char *name;
    enum profplug_clock clock;
    int is_running;
};

/* In strict ISO C, <time.h> has no clock_gettime. */
struct profplug_timespec_ {
    long seconds, nanoseconds;
};
extern int profplug_gettime_(int, struct profplug_timespec_ *) __asm__("clock_gettime");

static PROFPLUG_INLINE_ uint64_t profplug_read_clock(enum profplug_clock which) {
    enum { profplug_monotonic_ = 1, profplug_process_time_ = 2 };
    struct profplug_timespec_ now;
#if defined(__x86_64__) || defined(__i386__)
    if (which == PROFPLUG_TICKS)
        return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (which == PROFPLUG_TICKS) {
        uint64_t ticks;
        __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
    }
#endif
    profplug_gettime_(which == PROFPLUG_CPU ? profplug_process_time_ : profplug_monotonic_, &now);
    return PROFPLUG_AS_(uint64_t, now.seconds) * 1000000000U +
           PROFPLUG_AS_(uint64_t, now.nanoseconds);
}

/* One with a NAME, which must outlast it, is also in the report. */
static PROFPLUG_INLINE_ void profplug_stopwatch_init(struct profplug_stopwatch *watch,
                                                     enum profplug_clock which, const char *name) {
    watch->total = watch->laps = watch->started = 0;
    watch->name = name;
    watch->clock = which;
    watch->is_running = 0;
}

static PROFPLUG_INLINE_ void profplug_start_at_(struct profplug_stopwatch *watch, uint64_t now) {
    if (!watch->is_running)
        watch->started = now;
    watch->is_running = 1;
}

static PROFPLUG_INLINE_ uint64_t profplug_stop_at_(struct profplug_stopwatch *watch, uint64_t now) {
    /* A forked child's CPU time starts again from zero. */
    uint64_t lap = now > watch->started ? now - watch->started : 0;
    if (!watch->is_running)
        return 0;
    watch->is_running = 0;
    watch->total += lap;
    watch->laps++;
    if (watch->name)
        PROFPLUG_DO_(lap(watch->name, watch->clock, lap));
    return lap;
}

/* Starting one that runs, or stopping one that does not, changes nothing. */
static PROFPLUG_INLINE_ void profplug_stopwatch_start(struct profplug_stopwatch *watch) {
    profplug_start_at_(watch, profplug_read_clock(watch->clock));
}

/* Returns the time since it was started. */
static PROFPLUG_INLINE_ uint64_t profplug_stopwatch_stop(struct profplug_stopwatch *watch) {
    return profplug_stop_at_(watch, profplug_read_clock(watch->clock));
}

/* Stops FROM and starts TO. If they share a clock, it is read once and no time falls between. */
static PROFPLUG_INLINE_ uint64_t profplug_stopwatch_switch(struct profplug_stopwatch *from,
                                                           struct profplug_stopwatch *to) {
    uint64_t now = profplug_read_clock(from->clock);
    uint64_t lap = profplug_stop_at_(from, now);
    profplug_start_at_(to, to->clock == from->clock ? now : profplug_read_clock(to->clock));
    return lap;
}

enum { PROFPLUG_FORMAT_SIZE = 32 };

/* Writes the total of the finished laps, as "1.250000000 s" or "4200 ticks". Returns TEXT. */
static __inline__ char *profplug_stopwatch_format(const struct profplug_stopwatch *watch,
                                                  char *text, size_t size) {
    unsigned long long total = watch->total;
    if (watch->clock == PROFPLUG_TICKS)
        snprintf(text, size, "%llu ticks", total);
    else
        snprintf(text, size, "%llu.%09llu s", total / 1000000000U, total % 1000000000U);
    return text;
}

#endif
