#include "timeline/slowest.h"

#include "analysis/naming.h"
#include "base/pool.h"
#include "base/text.h"

enum { STEP_BITS = 7, BUCKETS = 64 << STEP_BITS };

/* Each bucket keeps one of its calls, so that the median is a real call that can be looked into. */
struct population {
    int64_t whole_count, partial_count;
    struct bucket {
        int64_t count;
        struct timed_call example;
    } * buckets;
    struct list slowest;
};

struct survey {
    const char *pattern;
    size_t most_calls;
    size_t *open_calls; /* by thread */
    struct population functions, regions;
};

static size_t bucket_of(int64_t ns) {
    int shift = 63 - __builtin_clzll((uint64_t)ns | 1 << STEP_BITS) - STEP_BITS;
    return ((size_t)shift << STEP_BITS) + (size_t)((uint64_t)ns >> shift);
}

static void keep_if_slow(struct list *slowest, size_t most, const struct timed_call *call) {
    struct timed_call **calls = (struct timed_call **)slowest->items;
    int64_t ns = interval_ns(call->interval);
    if (slowest->count == most && ns <= interval_ns(calls[most - 1]->interval))
        return;
    if (slowest->count < most)
        list_add(slowest, NEW(struct timed_call));
    calls = (struct timed_call **)slowest->items;
    size_t at = slowest->count - 1;
    for (; at && interval_ns(calls[at - 1]->interval) < ns; at--)
        *calls[at] = *calls[at - 1];
    *calls[at] = *call;
}

static void add_call(const struct survey *survey, struct population *population,
                     const struct event *event, const char *name, size_t outer_frames) {
    struct timed_call call = {
        name, {event->thread, event->since_ns, event->ns}, outer_frames, event->unseen, NULL};
    keep_if_slow(&population->slowest, survey->most_calls, &call);
    if (event->unseen) {
        population->partial_count++;
        return;
    }
    struct bucket *bucket = &population->buckets[bucket_of(interval_ns(call.interval))];
    if (!bucket->count++)
        bucket->example = call;
    population->whole_count++;
}

static bool is_wanted(const struct survey *survey, struct traced_function *traced) {
    if (traced->pattern_match == NOT_COMPARED)
        traced->pattern_match =
            function_matches(traced->function, survey->pattern) ? MATCHES : DIFFERS;
    return traced->pattern_match == MATCHES;
}

static size_t frames_around(const struct event *event) {
    const struct activities *stack = &event->thread->stack;
    size_t count = stack->count;
    while (count && stack->items[count - 1].since_ns > event->since_ns)
        count--;
    return count;
}

static void survey_event(void *context, const struct event *event) {
    struct survey *survey = context;
    size_t *open_calls = &survey->open_calls[event->thread->id];
    const struct activity *activity = event->activity;
    if (event->kind == EVENT_ENTER)
        *open_calls += is_wanted(survey, activity->function);
    else if (event->kind == EVENT_EXIT && is_wanted(survey, activity->function) && !--*open_calls)
        add_call(survey, &survey->functions, event, activity->function->function->name,
                 event->thread->stack.count);
    else if (event->kind == EVENT_END && text_matches(activity->region, survey->pattern))
        add_call(survey, &survey->regions, event, activity->region, frames_around(event));
}

/* A call from the bucket that holds the rank-th fastest, counted from 0. */
static struct timed_call *call_at_rank(const struct population *population, int64_t rank) {
    struct bucket *bucket = population->buckets;
    for (; rank >= bucket->count; bucket++)
        rank -= bucket->count;
    return &bucket->example;
}

static void add_breakdown(struct list *breakdowns, struct timed_call *call) {
    call->breakdown = breakdown_of(call->interval, call->outer_frames);
    list_add(breakdowns, call->breakdown);
}

static bool is_within_match(const struct path *path, const char *pattern) {
    for (path = path->parent; path->frame; path = path->parent)
        if (function_matches(path->frame->function, pattern))
            return true;
    return false;
}

static void find_throttled_calls(struct slowest *slowest) {
    LIST_EACH (const struct path, path, &slowest->timeline->model->paths.entries) {
        if (!(path->flags & PP_NODE_THROTTLED) || !path->frame ||
            !function_matches(path->frame->function, slowest->pattern) ||
            is_within_match(path, slowest->pattern))
            continue;
        slowest->throttled_count += charged_amount(path->charges, COUNTER_CALL_COUNT).value;
        const struct path *caller = path->parent;
        while (caller->frame && (caller->flags & PP_NODE_THROTTLED))
            caller = caller->parent;
        if (caller->frame && !(caller->frame->flags & FRAME_MARK))
            slowest->throttled_caller = caller;
    }
}

struct slowest slowest_find(struct timeline *timeline, const char *pattern, size_t most_calls) {
    struct survey survey = {pattern, most_calls, NEW_ARRAY(size_t, timeline->threads.count + 1),
                            .functions.buckets = NEW_ARRAY(struct bucket, BUCKETS),
                            .regions.buckets = NEW_ARRAY(struct bucket, BUCKETS)};
    LIST_EACH (struct traced_function, function, &timeline->functions.entries)
        function->pattern_match = NOT_COMPARED;
    timeline_play(timeline, INT64_MAX, survey_event, &survey);
    bool is_region = !survey.functions.slowest.count;
    const struct population *found = is_region ? &survey.regions : &survey.functions;
    struct slowest slowest = {timeline,
                              pattern,
                              is_region,
                              found->whole_count,
                              found->partial_count,
                              .calls = found->slowest};
    if (!survey.regions.slowest.count || !is_region)
        find_throttled_calls(&slowest);
    struct list breakdowns = {0};
    LIST_EACH (struct timed_call, call, &slowest.calls)
        add_breakdown(&breakdowns, call);
    if (found->whole_count) {
        struct timed_call *median = call_at_rank(found, (found->whole_count - 1) / 2);
        add_breakdown(&breakdowns, median);
        slowest.median = median;
        slowest.p99_ns = interval_ns(call_at_rank(found, found->whole_count * 99 / 100)->interval);
    }
    breakdowns_measure(timeline, &breakdowns);
    breakdowns.count = slowest.calls.count;
    breakdowns_explain(timeline, breakdowns);
    return slowest;
}
