#include "timeline/timeline.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "reader/clock.h"
#include "reader/locate.h"

#include <sys/param.h>

struct timeline *timeline_create(const struct selection *selection) {
    struct timeline *timeline = NEW(struct timeline);
    timeline->model = model_create(selection);
    return timeline;
}

static void add_threads(struct timeline *timeline, struct traced_process *process,
                        const struct list *streams) {
    LIST_EACH (const struct trace_stream, stream, streams) {
        struct recording *recording = process->recording;
        recording->end = MAX(recording->end, stream->last);
        if (!selects_thread(&timeline->model->selection, stream->name, stream->tid))
            continue;
        struct traced_thread *thread = NEW(struct traced_thread);
        *thread =
            (struct traced_thread){process, timeline->threads.count,   stream->tid, stream->name,
                                   stream,  .dropped = stream->dropped};
        for (size_t i = 0; i < stream->piece_count; i++)
            thread->overwritten += stream->pieces[i].overwritten;
        timeline->block_count += stream->piece_count;
        list_add(&timeline->threads, thread);
    }
}

bool timeline_add(struct timeline *timeline, struct recording *recording) {
    if (!(recording->header.words & PP_WORD_TRACE))
        return false;
    /* This comes first, since a running process soon overwrites its ring buffers. */
    struct list streams = trace_streams(recording);
    const struct list *merged = &timeline->model->processes;
    model_merge(timeline->model, recording);
    if (merged->count == timeline->processes.count)
        return false;
    struct traced_process *process = NEW(struct traced_process);
    *process = (struct traced_process){.process = merged->items[merged->count - 1],
                                       .id = timeline->processes.count,
                                       .recording = recording,
                                       .resolver = resolver_for(timeline->model, recording)};
    process->functions =
        pool_alloc(recording->pool, process->resolver.function_count * sizeof(void *));
    list_add(&timeline->processes, process);
    add_threads(timeline, process, &streams);
    return true;
}

/* Bounded, so that differences cannot overflow. */
static int64_t started_at(const struct traced_process *process) {
    return (int64_t)MIN(process->recording->header.start_realtime_ns, UINT64_C(1) << 62);
}

static uint64_t calibration_ns(const struct traced_process *process) {
    const struct pp_header *header = &process->recording->header;
    return process->recording->is_calibrated
               ? header->latest[header->latest_pair & 1].ns - header->start.ns
               : 0;
}

static bool shares_clock(const struct traced_process *a, const struct traced_process *b) {
    const struct pp_header *header = &b->recording->header;
    return a->process->host == b->process->host && a->process->clock == b->process->clock &&
           clock_is_shared(a->recording,
                           (struct pp_clock_pair){header->start.ticks, header->start_realtime_ns});
}

/* Processes that share a clock all use the best calibration of it, so their events are in exact
   order. Clocks on different hosts would drift apart at the rough rates measured at start-up, so
   then the mean rate over the run is used. */
static void choose_base(const struct timeline *timeline, struct traced_process *process) {
    const struct traced_process *best = process;
    bool has_other_clock = false;
    LIST_EACH (const struct traced_process, other, &timeline->processes) {
        if (!shares_clock(other, process))
            has_other_clock = true;
        else if (calibration_ns(other) > calibration_ns(best))
            best = other;
    }
    double finer_rate = has_other_clock ? clock_mean_rate(&best->recording->header) : 0;
    process->base_ticks = best->recording->header.start.ticks;
    process->base_ns = started_at(best);
    process->ns_per_tick = finer_rate > 0 ? finer_rate : best->recording->ns_per_tick;
}

static void place_thread(struct traced_thread *thread) {
    const struct traced_process *process = thread->process;
    const struct trace_stream *stream = thread->stream;
    struct trace_cursor cursor = trace_start(stream);
    pp_ticks first = trace_next(&cursor) ? cursor.ticks : stream->last;
    pp_ticks last = MAX(stream->last, stream->dropped ? stream->dropping_since : 0);
    thread->start_ns = MAX(process->start_ns, timeline_moment(process, first));
    thread->end_ns =
        MAX(thread->start_ns, stream->runs_on ? process->end_ns : timeline_moment(process, last));
}

void timeline_finish(struct timeline *timeline) {
    model_finish(timeline->model);
    timeline->start_realtime_ns = INT64_MAX;
    LIST_EACH (struct traced_process, process, &timeline->processes) {
        choose_base(timeline, process);
        process->start_ns = timeline_moment(process, process->recording->header.start.ticks);
        timeline->start_realtime_ns = MIN(timeline->start_realtime_ns, process->start_ns);
    }
    LIST_EACH (struct traced_process, process, &timeline->processes) {
        process->base_ns -= timeline->start_realtime_ns;
        process->start_ns -= timeline->start_realtime_ns;
        process->end_ns = MAX(process->start_ns, timeline_moment(process, process->recording->end));
    }
    LIST_EACH (struct traced_thread, thread, &timeline->threads)
        place_thread(thread);
}

struct timeline *timeline_load(const struct list *files, const struct selection *selection) {
    struct timeline *timeline = timeline_create(selection);
    size_t traced = 0;
    LIST_EACH (const struct recording_file, file, files) {
        struct recording *recording = NEW(struct recording);
        if (!open_or_leave_out(recording, file, files, &timeline->model->unread))
            continue;
        traced += (recording->header.words & PP_WORD_TRACE) != 0;
        if (!timeline_add(timeline, recording))
            recording_close(recording);
    }
    if (!traced)
        fail("%s; record one with PROFPLUG=trace,lock,fd",
             files->count == 1
                 ? text_format("%s has no trace", ((struct recording_file *)files->items[0])->path)
                 : "none of the recordings has a trace");
    size_t untraced = files->count - traced - timeline->model->unread.count;
    if (untraced)
        notice("left out %s with no trace", format_plural((int64_t)untraced, "recording"));
    if (!timeline->processes.count)
        fail("no traced process matches '%s'; `profplug events --summary` lists them",
             selection->process);
    if (selection->thread && !timeline->threads.count)
        fail("no traced thread matches '%s'; `profplug events --summary` lists them",
             selection->thread);
    timeline_finish(timeline);
    return timeline;
}

const char *traced_thread_text(const struct traced_thread *thread) {
    return text_format("%s (%d)", *thread->name ? thread->name : "thread", thread->tid);
}
