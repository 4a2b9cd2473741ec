/* An IgProf dump: a header, then a line for each node of the call tree, in pre-order.

     P=(ID=42 N=(demo) T=0.001000)
     C1 FN0=(F0=(/x/demo)+0 N=(main))+0
     C2 FN1=(F0+1 N=(load))+9 V0=(FD_USED):(20,20,20) V1=(FD_LIVE):(1,1,5);LK=(0x3,1)

   Functions, files and counters are numbered as they appear, and defined at their first use. */
#include "export/columns.h"

#include "base/pool.h"
#include "base/text.h"

#include <fnmatch.h>
#include <inttypes.h>

struct dump {
    FILE *out;
    const struct model *model;
    struct list counters;
    struct map function_ids, file_ids, counter_ids;
    /* By path id. */
    struct list *open_descriptors;
    bool *is_written;
};

struct numbered {
    const void *thing;
    size_t id;
};

/* Writes the thing's id. True if it is new, and so needs a definition. */
static bool write_id(FILE *out, const char *prefix, struct map *ids, const void *thing) {
    struct numbered wanted = {thing, ids->entries.count};
    const struct numbered *found = MAP_INTERN(ids, &wanted, id);
    fprintf(out, "%s%zu", prefix, found->id);
    return found->id == wanted.id;
}

/* A name ends at the first closing bracket, and the format has no escapes. */
static const char *bracketed(const char *text) {
    return text_format("(%s)", text_without(text, ")"));
}

static void write_header(const struct dump *dump) {
    const struct process *first = dump->model->processes.items[0];
    int64_t tick_ns = dump->model->sample_ns;
    fprintf(dump->out, "P=(ID=%d N=%s T=%.*f)\n", first->pid, bracketed(first->program),
            tick_ns % 1000 ? 9 : 6, (double)tick_ns / NS_PER_SECOND);
}

static const char *module_of(const struct dump *dump, const struct frame *frame) {
    const struct process *first = dump->model->processes.items[0];
    return frame->module && *frame->module->path ? frame->module->path : first->program;
}

/* The model keeps no addresses, so ids and lines stand in for the two offsets. */
static void write_frame(struct dump *dump, const struct path *path) {
    const struct frame *frame = path->frame;
    fprintf(dump->out, "C%" PRIu32, path->depth);
    if (write_id(dump->out, " FN", &dump->function_ids, frame->function)) {
        const char *module = module_of(dump, frame);
        if (write_id(dump->out, "=(F", &dump->file_ids, module))
            fprintf(dump->out, "=%s", bracketed(module));
        fprintf(dump->out, "+%zu N=%s)", frame->function->id, bracketed(frame->function->symbol));
    }
    fprintf(dump->out, "+%" PRIu32, frame->flags & FRAME_CALL_SITE ? frame->line : 0);
    dump->is_written[path->id] = true;
}

static void write_callers(struct dump *dump, const struct path *path) {
    struct list callers = {0};
    while ((path = path->parent)->frame && !dump->is_written[path->id])
        list_add(&callers, path);
    while (callers.count) {
        write_frame(dump, callers.items[--callers.count]);
        putc('\n', dump->out);
    }
}

/* IgProf takes the maximum of a counter named *_MAX, and scales one named NRG_*. A program's own
   counter with such a name is a plain sum, so it is renamed. */
static const char *counter_name(const struct counter *counter) {
    bool is_misleading = counter->kind != COUNTER_MAXIMUM &&
                         fnmatch("@(*_MAX|NRG_*|)", counter->name, FNM_EXTMATCH) == 0;
    return is_misleading ? text_format("own.%s.sum", counter->name) : counter->name;
}

static void write_amount(struct dump *dump, const struct counter *counter, struct amount amount) {
    if (write_id(dump->out, " V", &dump->counter_ids, counter))
        fprintf(dump->out, "=%s", bracketed(counter_name(counter)));
    fprintf(dump->out, ":(%" PRId64 ",%" PRId64 ",%" PRId64 ")", amount.count, amount.value,
            counter->kind == COUNTER_SUM || counter->kind == COUNTER_MOMENT ? amount.value
                                                                            : amount.peak);
}

static void write_path(struct dump *dump, const struct path *path) {
    LIST_EACH (const struct counter, counter, &dump->counters) {
        struct amount amount = path_amount(path, counter);
        if (amount_is_zero(amount))
            continue;
        if (!dump->is_written[path->id]) {
            write_callers(dump, path);
            write_frame(dump, path);
        }
        write_amount(dump, counter, amount);
        if (counter->id == COUNTER_FD_LIVE)
            LIST_EACH (const struct descriptor, descriptor, &dump->open_descriptors[path->id])
                fprintf(dump->out, ";LK=(0x%" PRIx32 ",1)", (uint32_t)descriptor->number);
    }
    if (dump->is_written[path->id])
        putc('\n', dump->out);
}

/* igprof-analyse refuses a dump with no counter. */
static void write_zeros(struct dump *dump) {
    fputs("C1 FN0=(F0=()+0 N=([nothing]))+0", dump->out);
    LIST_EACH (const struct counter, counter, &dump->counters)
        write_amount(dump, counter, (struct amount){0});
    putc('\n', dump->out);
}

void export_igprof(const struct export_request *request) {
    const struct model *model = request->model;
    size_t path_count = model->paths.entries.count;
    struct dump dump = {request->out, model, requested_counters(request),
                        .open_descriptors = NEW_ARRAY(struct list, path_count),
                        .is_written = NEW_ARRAY(bool, path_count)};
    LIST_EACH (const struct descriptor, descriptor, &model->descriptors)
        if (descriptor->state == PP_FD_OPEN)
            list_add(&dump.open_descriptors[descriptor->opened->id], descriptor);

    write_header(&dump);
    struct list paths = charged_paths(&model->paths, NULL);
    LIST_EACH (const struct path, path, &paths)
        write_path(&dump, path);
    if (!dump.counter_ids.entries.count)
        write_zeros(&dump);
}
