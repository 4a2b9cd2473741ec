#include "view/slowest.h"

#include "view/json_parts.h"

static void write_interval(yajl_gen json, struct interval interval) {
    json_integer(json, "pid", interval.thread->process->process->pid);
    json_integer(json, "tid", interval.thread->tid);
    json_string(json, "thread", interval.thread->name);
    json_integer(json, "start_ns", interval.from_ns);
    json_integer(json, "duration_ns", interval_ns(interval));
}

/* A flat list, each with its path: JSON writers and readers limit how deep objects nest. */
static void write_parts(yajl_gen json, const struct breakdown *breakdown) {
    json_begin_array(json, "parts");
    LIST_EACH (const struct part, part, &breakdown->parts.entries) {
        json_begin_object(json, NULL);
        json_string(json, "kind", part->function ? "call" : "wait");
        json_string(json, "name",
                    part->function ? part->function->function->name : part->awaited->name);
        json_begin_array(json, "callers");
        for (const struct part *caller = part->parent; caller->parent; caller = caller->parent)
            if (caller->function)
                json_string(json, NULL, caller->function->function->name);
        json_end_array(json);
        json_integer(json, "count", part->count);
        json_integer(json, "total_ns", part->ns);
        json_integer(json, "own_ns", part->own_ns);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_culprit(yajl_gen json, const struct stall *stall) {
    json_string(json, "did", stall->blames_holder ? "hold" : "signal");
    write_place(json, &stall->blamed->place);
}

static void write_breakdown(yajl_gen json, const struct breakdown *breakdown) {
    write_interval(json, breakdown->interval);
    json_string(json, "region", breakdown->region);
    write_parts(json, breakdown);
    json_begin_array(json, "stalls");
    LIST_EACH (const struct stall, stall, &breakdown->stalls) {
        json_begin_object(json, NULL);
        json_string(json, "lock", stall->part->awaited->name);
        write_place(json, &stall->part->awaited->place);
        json_integer(json, "wait_ns", interval_ns(stall->part->longest));
        json_bool(json, "failed", stall->part->longest_failed);
        if (stall->signaller)
            json_integer(json, "signalled_after_ns",
                         stall->signalled_ns - stall->part->longest.from_ns);
        json_integer(json, "held_ns",
                     (stall->holder ? stall->holder->ns : 0) + stall->others_held_ns);
        if (stall->meanwhile) {
            json_begin_object(json, "culprit");
            write_culprit(json, stall);
            write_breakdown(json, stall->meanwhile);
            json_end_object(json);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_call(yajl_gen json, const char *key, const struct timed_call *call) {
    json_begin_object(json, key);
    json_string(json, "name", call->name);
    json_bool(json, "whole", !call->unseen);
    write_breakdown(json, call->breakdown);
    json_end_object(json);
}

void show_slowest_json(const struct slowest *slowest) {
    yajl_gen json = json_open(stdout, true);
    json_begin_object(json, NULL);
    json_integer(json, "whole_calls", slowest->whole_count);
    json_integer(json, "partial_calls", slowest->partial_count);
    if (slowest->median) {
        json_integer(json, "p99_ns", slowest->p99_ns);
        write_call(json, "median", slowest->median);
    }
    json_integer(json, "throttled_calls", slowest->throttled_count);
    json_begin_array(json, "slowest");
    if (slowest->throttled_count) {
        json_end_array(json);
        json_begin_array(json, "slowest_traced");
    }
    LIST_EACH (const struct timed_call, call, &slowest->calls)
        write_call(json, NULL, call);
    json_end_array(json);
    json_end_object(json);
    json_close(json);
}
