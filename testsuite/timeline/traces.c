#include "timeline/traces.h"

#include <math.h>
#include <string.h>

void build_app(const char *source) {
    build("app", formatted("timeline/%s", source), "-I$SOURCE/include");
}

void build_and_record(const char *source, const char *words, const char *arguments) {
    build_app(source);
    record_ok(words, formatted("./app %s", arguments));
}

yajl_val events_of(const char *arguments) {
    return parse_json(formatted(
        "{\"events\":[%s]}",
        run_ok("profplug events --json %s >lines; grep -vF '[profplug ' lines | paste -sd,",
               arguments)));
}

yajl_val summary_of(const char *arguments) {
    return parse_json(run_ok("profplug events --summary --json %s", arguments));
}

enum { PERFETTOS_DEPTH = 255 };

struct edge {
    int64_t track, ns, end_ns;
    size_t order;
    char phase;
    const char *name;
};

static yajl_val member(yajl_val object, const char *key) {
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

static int64_t ns_in(yajl_val event, const char *key) {
    return member(event, key) ? llround(member(event, key)->u.number.d * 1000) : 0;
}

/* An asynchronous span is on a track of its own. */
static struct edge edge_of(yajl_val event, size_t order) {
    yajl_val id = member(event, "id");
    int64_t thread = member(event, "pid")->u.number.i << 32 | member(event, "tid")->u.number.i;
    return (struct edge){id ? -id->u.number.i : thread,
                         ns_in(event, "ts"),
                         ns_in(event, "ts") + ns_in(event, "dur"),
                         order,
                         *member(event, "ph")->u.string,
                         member(event, "name")->u.string};
}

/* As a viewer sorts them. */
static int by_track_and_time(const void *first, const void *second) {
    const struct edge *a = first, *b = second;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return a->ns != b->ns ? (a->ns < b->ns ? -1 : 1) : (a->order < b->order ? -1 : 1);
}

static void check_track(const struct edge *edges, size_t count, const struct edge **stack) {
    size_t depth = 0;
    for (const struct edge *edge = edges; edge < edges + count; edge++) {
        while (depth && stack[depth - 1]->phase == 'X' && stack[depth - 1]->end_ns <= edge->ns)
            depth--;
        const struct edge *top = depth ? stack[depth - 1] : NULL;
        if (edge->phase == 'X' && top && top->phase == 'X' && edge->end_ns > top->end_ns)
            cr_assert_fail("%s outlasts %s", edge->name, top->name);
        if (strchr("BbX", edge->phase))
            stack[depth++] = edge;
        if (depth >= PERFETTOS_DEPTH)
            cr_assert_fail("%s lies too deep for Perfetto", edge->name);
        if (!strchr("Ee", edge->phase))
            continue;
        if (!top || top->phase == 'X' || strcmp(top->name, edge->name) != 0)
            cr_assert_fail("%s ends inside %s", edge->name, top ? top->name : "nothing");
        depth--;
    }
    while (depth)
        if (stack[--depth]->phase != 'X')
            cr_assert_fail("%s never ends", stack[depth]->name);
}

yajl_val checked_chrome(const char *arguments) {
    yajl_val trace = parse_json(run_ok("profplug export --format chrome %s", arguments));
    yajl_val events = member(trace, "traceEvents");
    size_t count = events->u.array.len;
    struct edge *edges = calloc(count, sizeof *edges);
    const struct edge **stack = calloc(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        edges[i] = edge_of(events->u.array.values[i], i);
    qsort(edges, count, sizeof *edges, by_track_and_time);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && edges[end].track == edges[first].track)
            end++;
        check_track(edges + first, end - first, stack);
    }
    free(edges);
    free(stack);
    return trace;
}
