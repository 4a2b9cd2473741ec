#include "control/dumps.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/options.h"
#include "base/totals.h"
#include "control/reply.h"
#include "control/snapshot.h"
#include "slow/slow.h"

#include <errno.h>

enum { WATCH_EVERY_NS = 50000000, WATCH_COST_FACTOR = 100 };

static PP_PER_RECORDING struct {
    uint32_t lock;
    uint64_t written;
    /* Automatic dumps have their own numbers, so that dump:keep never removes one that was asked
       for. */
    uint64_t last_asked, last_automatic, last_removed;
    uint64_t period_began_ns, next_watch_ns;
    uint64_t passed[PP_TOTALS]; /* the limit that each counter is known to be past */
    char outcome[PATH_MAX + 200];
} dumps;

static const char *numbered_name(const char *kind, uint64_t number) {
    static char buffer[PATH_MAX + 64];
    const char *recording = pp_recording_path();
    size_t length = pp_length(recording);
    size_t extension = sizeof ".prof" - 1;
    bool has_extension = length > extension && pp_equal(recording + length - extension, ".prof");
    struct pp_text name = pp_text_in(buffer, sizeof buffer);
    pp_append_part(&name, recording, length - (has_extension ? extension : 0));
    pp_append_all(&name, ".", kind);
    pp_append_number(&name, number);
    pp_append(&name, ".prof");
    return buffer;
}

static bool write_dump(const char *path, const char *reason) {
    struct pp_text outcome = pp_text_in(dumps.outcome, sizeof dumps.outcome);
    long result = pp_write_snapshot(path, reason);
    if (result < 0)
        return pp_refuse(&outcome, "cannot write ", path, ": ",
                         result == -EEXIST ? "it exists, and is not a snapshot"
                                           : pp_error_text(result));
    dumps.written++;
    pp_append(&outcome, path);
    return true;
}

bool pp_dump(const char *path, const char *reason, struct pp_text *reply) {
    pp_lock_word(&dumps.lock);
    bool is_done = write_dump(path ? path : numbered_name("dump", ++dumps.last_asked), reason);
    pp_append(reply, dumps.outcome);
    pp_unlock_word(&dumps.lock);
    return is_done;
}

static void dump_automatically(const char *reason) {
    pp_lock_word(&dumps.lock);
    dumps.last_automatic += write_dump(numbered_name("auto", dumps.last_automatic + 1), reason);
    while (dumps.last_automatic - dumps.last_removed > pp_options.dump_keep)
        pp_remove_snapshot(numbered_name("auto", ++dumps.last_removed));
    pp_unlock_word(&dumps.lock);
}

static bool has_limits(void) {
    for (size_t i = 0; i < PP_TOTALS; i++)
        if (pp_options.dump_limits[i])
            return true;
    return false;
}

bool pp_has_automatic_dumps(void) {
    return pp_options.dump_every_ns || has_limits();
}

/* A counter sets off one dump as it passes its limit, and another only after it has fallen back. */
static void watch_limit(enum pp_total total, uint64_t value) {
    uint64_t limit = pp_options.dump_limits[total];
    bool was_past = dumps.passed[total] == limit;
    dumps.passed[total] = value > limit ? limit : 0;
    if (!limit || value <= limit || was_past)
        return;
    char buffer[80];
    struct pp_text reason = pp_text_in(buffer, sizeof buffer);
    pp_append_all(&reason, pp_total_kinds[total].name, " passed ");
    pp_append_number(&reason, limit);
    pp_append(&reason, pp_total_kinds[total].measure == PP_AS_TIME ? " ns" : "");
    dump_automatically(buffer);
}

static uint64_t watch_limits(uint64_t now_ns) {
    if (!has_limits())
        return UINT64_MAX;
    if (now_ns >= dumps.next_watch_ns) {
        uint64_t totals[PP_TOTALS];
        pp_read_totals(totals);
        dumps.next_watch_ns =
            now_ns + WATCH_EVERY_NS + (pp_monotonic_ns() - now_ns) * WATCH_COST_FACTOR;
        for (enum pp_total total = 0; total < PP_TOTALS; total++)
            watch_limit(total, totals[total]);
    }
    return dumps.next_watch_ns - now_ns;
}

static uint64_t watch_clock(uint64_t now_ns) {
    uint64_t period_ns = pp_options.dump_every_ns;
    if (!period_ns || !dumps.period_began_ns)
        dumps.period_began_ns = period_ns ? now_ns : 0;
    if (!period_ns)
        return UINT64_MAX;
    if (now_ns - dumps.period_began_ns < period_ns)
        return dumps.period_began_ns + period_ns - now_ns;
    dump_automatically("periodic");
    dumps.period_began_ns = pp_monotonic_ns();
    return period_ns;
}

uint64_t pp_dump_if_due(void) {
    const char *slow_call = pp_take_slow_dump_reason();
    if (slow_call)
        dump_automatically(slow_call);
    if (!pp_has_automatic_dumps() || !(pp.counting & ~PP_WORD_CONTROL) ||
        pp.header->state != PP_RECORDING) {
        dumps.period_began_ns = 0;
        return UINT64_MAX;
    }
    uint64_t now_ns = pp_monotonic_ns();
    uint64_t by_limits = watch_limits(now_ns);
    uint64_t by_clock = watch_clock(now_ns);
    return by_limits < by_clock ? by_limits : by_clock;
}

void pp_describe_dumps(struct pp_text *reply) {
    pp_lock_word(&dumps.lock);
    pp_add_row(reply, "dumps", dumps.written);
    if (dumps.outcome[0]) {
        pp_start_row(reply, "last dump");
        pp_append(reply, dumps.outcome);
    }
    pp_unlock_word(&dumps.lock);
}
