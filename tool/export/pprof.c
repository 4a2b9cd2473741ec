/* pprof's gzipped protocol buffer. A reader merges messages that are written one after another. So
   each string, function, location and sample is written as a small profile of its own, and nothing
   has to be kept in memory. */
#include "export/columns.h"

#include "analysis/caveats.h"
#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "pprof.pb-c.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

/* A real frame, or one inlined into the location `outer`. */
struct location {
    const struct location *outer;
    const struct frame *frame;
    uint64_t id; /* 0 until it is written */
};

/* A path as pprof sees it: with a run of inlined frames as one step. */
struct step {
    struct location *location;
    const struct step *caller; /* or NULL */
};

struct writer {
    ProtobufCBuffer buffer; /* first, so that `append` finds the rest */
    gzFile file;
    const struct model *model;
    struct list counters;
    struct module program;
    bool has_cpu_time; /* as a last sample type, for the viewers that know nothing of periods */
    struct map strings, mappings, functions, locations;
    uint64_t locations_written;
};

struct indexed {
    const void *thing, *file;
    int64_t index;
};

static void append(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes) {
    gzfwrite(bytes, 1, length, ((struct writer *)buffer)->file);
}

/* Writes a profile that has only the given members. */
#define WRITE(writer, ...)                                                                         \
    pprof__profile__pack_to_buffer(                                                                \
        &(Pprof__Profile){PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor), __VA_ARGS__},      \
        &(writer)->buffer)

/* Strings are looked up by address. That is exact for the model's own, and a few duplicates among
   the others do no harm. */
static int64_t string_index(struct writer *writer, const char *text) {
    struct indexed wanted = {*text ? text : NULL, .index = (int64_t)writer->strings.entries.count};
    const struct indexed *found = MAP_INTERN(&writer->strings, &wanted, index);
    if (found->index == wanted.index)
        WRITE(writer, .n_strings = 1, .strings = (char *[]){(char *)text_for_terminal(text)});
    return found->index;
}

/* pprof keeps the file with the function, so one whose lines lie in two files is written twice. */
static uint64_t function_id(struct writer *writer, const struct frame *frame) {
    const struct function *function = frame->function;
    struct indexed wanted = {function, frame->file, (int64_t)writer->functions.entries.count + 1};
    const struct indexed *found = MAP_INTERN(&writer->functions, &wanted, index);
    if (found->index != wanted.index)
        return (uint64_t)found->index;
    Pprof__Function message = PPROF__FUNCTION__INIT;
    message.id = (uint64_t)found->index;
    message.name = string_index(writer, function->name);
    if (function->symbol != function->name) /* or pprof cuts <...> and (...) out of the name */
        message.symbol = string_index(writer, function->symbol);
    message.file = string_index(writer, frame->file);
    message.first_line = frame->file == function->file ? function->line : 0;
    WRITE(writer, .n_functions = 1, .functions = (Pprof__Function *[]){&message});
    return message.id;
}

/* A mapping tells pprof that it need not look for the binary. Frames with no build id are
   given to the program. */
static uint64_t mapping_id(struct writer *writer, const struct module *module) {
    module = module && *module->build_id ? module : &writer->program;
    struct indexed wanted = {module->path, module->build_id,
                             .index = (int64_t)writer->mappings.entries.count + 1};
    const struct indexed *found = MAP_INTERN(&writer->mappings, &wanted, index);
    if (found->index != wanted.index)
        return (uint64_t)found->index;
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = (uint64_t)found->index;
    mapping.file = string_index(writer, module->path);
    mapping.build_id = string_index(writer, module->build_id);
    mapping.has_functions = mapping.has_files = true;
    mapping.has_lines = mapping.has_inline_frames = true;
    WRITE(writer, .n_mappings = 1, .mappings = (Pprof__Mapping *[]){&mapping});
    return mapping.id;
}

static uint64_t location_id(struct writer *writer, struct location *location) {
    if (location->id)
        return location->id;
    struct list lines = {0};
    for (const struct location *level = location; level; level = level->outer) {
        Pprof__Line *line = NEW(Pprof__Line);
        pprof__line__init(line);
        line->function_id = function_id(writer, level->frame);
        line->line = level->frame->line;
        list_add(&lines, line);
    }
    Pprof__Location message = PPROF__LOCATION__INIT;
    message.id = location->id = ++writer->locations_written;
    message.mapping_id = mapping_id(writer, location->frame->module);
    message.n_lines = lines.count;
    message.lines = (Pprof__Line **)lines.items;
    WRITE(writer, .n_locations = 1, .locations = (Pprof__Location *[]){&message});
    return location->id;
}

static struct step step_of(struct writer *writer, const struct path *path,
                           const struct step *steps) {
    const struct step *parent = path->parent->frame ? &steps[path->parent->id] : NULL;
    bool is_inlined = parent && (path->frame->flags & FRAME_INLINED);
    struct location wanted = {is_inlined ? parent->location : NULL, path->frame, 0};
    return (struct step){MAP_INTERN(&writer->locations, &wanted, id),
                         is_inlined ? parent->caller : parent};
}

/* False if they are all 0. */
static bool fill_values(const struct writer *writer, const struct path *path,
                        Pprof__Sample *sample) {
    bool has_any = false;
    sample->n_values = writer->counters.count + writer->has_cpu_time;
    LIST_EACH (const struct counter, counter, &writer->counters) {
        int64_t value = sample->values[counter_at] = path_amount(path, counter).value;
        has_any |= value != 0;
        if (counter->id == COUNTER_PERF_TICKS)
            sample->values[writer->counters.count] = value * writer->model->sample_ns;
    }
    return has_any;
}

static void write_sample(struct writer *writer, Pprof__Sample sample, const struct step *step,
                         const char *library) {
    Pprof__Label via = PPROF__LABEL__INIT, *labels = &via;
    if (library) {
        via.key = string_index(writer, "via");
        via.text = string_index(writer, library);
        sample.n_labels = 1;
        sample.labels = &labels;
    }
    for (; step; step = step->caller)
        sample.location_ids[sample.n_location_ids++] = location_id(writer, step->location);
    WRITE(writer, .n_samples = 1, .samples = (Pprof__Sample *[]){&sample});
}

static void write_samples(struct writer *writer) {
    const struct list *paths = &writer->model->paths.entries;
    struct step *steps = NEW_ARRAY(struct step, paths->count);
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.values = NEW_ARRAY(int64_t, writer->counters.count + 1);
    sample.location_ids = NEW_ARRAY(uint64_t, writer->model->deepest);
    LIST_EACH (const struct path, path, paths) {
        if (!path->frame)
            continue;
        steps[path->id] = step_of(writer, path, steps);
        if (fill_values(writer, path, &sample))
            write_sample(writer, sample, &steps[path->id], path_library(path));
    }
}

static Pprof__ValueType *write_sample_type(struct writer *writer, const char *name,
                                           enum unit unit) {
    static const char *const units[] = {[UNIT_COUNT] = "count",
                                        [UNIT_NANOSECONDS] = "nanoseconds",
                                        [UNIT_BYTES] = "bytes",
                                        [UNIT_SAMPLES] = "count"};
    Pprof__ValueType *type = NEW(Pprof__ValueType);
    pprof__value_type__init(type);
    type->type = string_index(writer, name);
    type->unit = string_index(writer, units[unit]);
    WRITE(writer, .n_sample_types = 1, .sample_types = &type);
    return type;
}

/* pprof drops sample types that share a name. Only the program's own counters can clash, and they
   then get a prefix. */
static const char *unused_name(struct map *taken, const char *name) {
    size_t count = taken->entries.count;
    name = map_intern_text(taken, text_for_terminal(name));
    while (taken->entries.count == count)
        name = map_intern_text(taken, text_format("own.%s", name));
    return name;
}

static void write_sample_types(struct writer *writer, const struct counter *leading) {
    struct map names = {0};
    LIST_EACH (const struct counter, counter, &writer->counters)
        writer->has_cpu_time |= counter->id == COUNTER_PERF_TICKS;
    const char *cpu_name = writer->has_cpu_time ? unused_name(&names, "cpu") : NULL;
    LIST_EACH (const struct counter, counter, &writer->counters) {
        const Pprof__ValueType *type =
            write_sample_type(writer, unused_name(&names, counter->name), counter->unit);
        if (counter == leading)
            WRITE(writer, .default_sample_type = type->type);
    }
    if (!writer->has_cpu_time)
        return;
    Pprof__ValueType *cpu = write_sample_type(writer, cpu_name, UNIT_NANOSECONDS);
    WRITE(writer, .period_type = cpu, .period = writer->model->sample_ns);
}

static struct module program_of(const struct model *model) {
    LIST_EACH (const struct module, module, &model->modules.entries)
        if (module->is_program)
            return *module;
    return (struct module){((const struct process *)model->processes.items[0])->program,
                           .build_id = ""};
}

/* pprof takes the first mapping for the program's. */
static void write_program(struct writer *writer) {
    int64_t start_ns = INT64_MAX, end_ns = INT64_MIN;
    LIST_EACH (const struct process, process, &writer->model->processes) {
        start_ns = MIN(start_ns, process->started_realtime_ns + process->counting_since_ns);
        end_ns = MAX(end_ns, process->started_realtime_ns + process->duration_ns);
    }
    mapping_id(writer, NULL);
    WRITE(writer, .time_ns = start_ns, .duration_ns = end_ns - start_ns);
}

static void write_comment(struct writer *writer, const char *text) {
    int64_t comment = string_index(writer, text);
    WRITE(writer, .n_comments = 1, .comments = &comment);
}

static void write_caveats(struct writer *writer) {
    struct list caveats = find_caveats(writer->model);
    LIST_EACH (const struct caveat, caveat, &caveats)
        write_comment(writer, caveat->text);
    LIST_EACH (const struct counter, counter, &writer->counters)
        if (counter->kind == COUNTER_MAXIMUM)
            write_comment(writer,
                          text_format("%s is %s; pprof's totals of it add up each path's largest",
                                      counter->name,
                                      format_value(counter->total.value, counter->unit)));
}

void export_pprof(const struct export_request *request) {
    struct writer writer = {{append},
                            gzdopen(dup(fileno(request->out)), "wb"),
                            request->model,
                            .counters = requested_counters(request),
                            .program = program_of(request->model)};
    if (!writer.file)
        fail("cannot write the profile: %s", strerror(errno));
    string_index(&writer, "");
    write_sample_types(&writer, leading_counter(request));
    write_program(&writer);
    write_caveats(&writer);
    write_samples(&writer);
    if (gzclose(writer.file) != Z_OK)
        fail("cannot write the profile: %s", strerror(errno));
}
