#include "control/status.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/totals.h"
#include "control/dumps.h"
#include "control/reply.h"
#include "cpu/sampler.h"
#include "paths/problems.h"
#include "paths/thread.h"

void pp_append_words(struct pp_text *text, uint32_t words) {
    const char *separator = "";
    words &= ~(uint32_t)PP_WORD_CONTROL;
    for (const char *word; (word = pp_take_word(&words)); separator = ",")
        pp_append_all(text, separator, word);
    pp_append(text, *separator ? "" : "nothing");
}

static void describe_age(struct pp_text *reply, const char *name, pp_ticks moment) {
    pp_start_row(reply, name);
    pp_append_decimal(reply, pp_ticks_to_ns(pp_now() - moment) / 1000000);
    pp_append(reply, " s ago");
}

static bool is_among_totals(const char *name) {
    for (size_t i = 0; i < PP_TOTALS; i++)
        if (pp_equal(pp_total_kinds[i].name, name))
            return true;
    return false;
}

static uint64_t total_of(const struct pp_counter *counter) {
    enum pp_type wanted = counter->kind == PP_COUNTER_SUM ? PP_TALLY : PP_GAUGE;
    int64_t total = 0;
    for (struct pp_record *record = NULL; (record = pp_next_record(record));) {
        const struct pp_tally *tally = (const struct pp_tally *)record;
        const struct pp_gauge *gauge = (const struct pp_gauge *)record;
        if (pp_load(&record->type) != wanted)
            continue;
        if (wanted == PP_TALLY && tally->resource == counter->resource)
            total += tally->value;
        else if (wanted == PP_GAUGE && gauge->resource == counter->resource)
            total += gauge->level.value;
    }
    return total > 0 ? (uint64_t)total : 0;
}

/* Every other sum or level that the recording describes, so a new counter needs no code here. */
static void describe_other_counters(struct pp_text *reply) {
    for (struct pp_record *record = NULL; (record = pp_next_record(record));) {
        const struct pp_counter *counter = (const struct pp_counter *)record;
        if (pp_load(&record->type) != PP_COUNTER || !counter->name ||
            (counter->kind != PP_COUNTER_SUM && counter->kind != PP_COUNTER_LEVEL) ||
            is_among_totals(pp_text_at(counter->name)))
            continue;
        pp_add_row(reply, pp_text_at(counter->name), total_of(counter));
        pp_append(reply, counter->unit == PP_UNIT_NANOSECONDS ? " ns" : "");
    }
}

static void describe_totals(struct pp_text *reply) {
    uint64_t totals[PP_TOTALS];
    pp_settle_samples();
    pp_read_totals(totals);
    for (size_t i = 0; i < PP_TOTALS; i++) {
        if (!(pp.header->words & pp_total_kinds[i].word))
            continue;
        pp_add_row(reply, pp_total_kinds[i].name, totals[i]);
        pp_append(reply, pp_total_kinds[i].measure == PP_AS_TIME ? " ns" : "");
        if (i == PP_TOTAL_PERF_TICKS) {
            pp_append(reply, " samples at ");
            pp_append_number(reply, pp_options.sample_hz);
            pp_append(reply, " Hz");
        }
    }
    describe_other_counters(reply);
    pp_add_row(reply, "problems", pp_count_problems());
}

static void describe_loss(struct pp_text *reply, uint64_t count, const char *one,
                          const char *many) {
    if (count) {
        pp_add_row(reply, "losses", count);
        pp_append_all(reply, " ", count == 1 ? one : many);
    }
}

static void describe_losses(struct pp_text *reply) {
    size_t length = reply->length;
#define PP_LOSS(name, one, many) describe_loss(reply, pp.header->losses[PP_LOSS_##name], one, many);
#include "profplug/losses.def"
    uint64_t dropped = 0;
    for (const struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
        dropped += seat->thread->events_dropped;
    describe_loss(reply, dropped, "trace event was dropped", "trace events were dropped");
    if (pp.header->full_errno) {
        pp_start_row(reply, "losses");
        pp_append_all(reply, "the file cannot grow: ", pp_error_text(pp.header->full_errno));
    }
    if (reply->length == length) {
        pp_start_row(reply, "losses");
        pp_append(reply, "none");
    }
}

void pp_describe_status(struct pp_text *reply) {
    pp_refine_clock(true);
    pp_start_row(reply, "counting");
    pp_append_words(reply, pp.counting);
    if (pp.counting & ~PP_WORD_CONTROL)
        describe_age(reply, "since", pp.header->counting_since);
    describe_age(reply, "process started", pp.header->start.ticks);
    pp_start_row(reply, "file");
    pp_append(reply, pp_recording_path());
    pp_add_row(reply, "bytes used", pp.header->used);
    describe_totals(reply);
    describe_losses(reply);
    pp_describe_dumps(reply);
}
