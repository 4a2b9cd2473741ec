#include "made_recording.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { ROOM = 1 << 30, MOST_HELD = 4, MOST_LOCATIONS = 4 };

struct made made_start(pp_ticks duration) {
    struct made made = {mmap(NULL, ROOM, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                        0};
    cr_assert(made.header != MAP_FAILED);
    *made.header = (struct pp_header){
        .version = PP_FORMAT_VERSION,
        .state = PP_EXITED,
        .used = PP_HEADER_SIZE,
        .words = PP_WORD_FD | PP_WORD_LOCK | PP_WORD_CALLS | PP_WORD_TIME | PP_WORD_CPU,
        .pid = 100,
        .rank = -1,
        .latest = {{duration, duration}},
        .ended = duration,
        .sample_ns = SECOND / 1000,
        .descriptors_checked = true,
    };
    memcpy(made.header->magic, PP_MAGIC, sizeof made.header->magic);
    made.header->program = made_string(&made, "app");
    made_thread(&made, made.header->pid);
    return made;
}

static void describe_counters(struct made *made) {
    if (made->header->words & PP_WORD_FD_USED)
        made_counter(made, "FD_USED", PP_DESCRIPTORS, PP_UNIT_COUNT, PP_COUNTER_SUM);
    if (made->header->words & PP_WORD_FD_LIVE)
        made_counter(made, "FD_LIVE", PP_DESCRIPTORS, PP_UNIT_COUNT, PP_COUNTER_LEVEL);
    if (made->header->words & PP_WORD_MEM) {
        made_counter(made, "MEM_TOTAL", PP_HEAP, PP_UNIT_BYTES, PP_COUNTER_SUM);
        made_counter(made, "MEM_LIVE", PP_HEAP, PP_UNIT_BYTES, PP_COUNTER_LEVEL);
        made_counter(made, "MEM_MAX", PP_HEAP, PP_UNIT_BYTES, PP_COUNTER_MAXIMUM);
    }
}

void made_save(struct made *made, const char *path) {
    describe_counters(made);
    FILE *file = fopen(path, "w");
    cr_assert(file && fwrite(made->header, made->header->used, 1, file) == 1 && !fclose(file));
    munmap(made->header, ROOM);
}

void *made_record(struct made *made, enum pp_type type, size_t size) {
    struct pp_record *record = (void *)((char *)made->header + made->header->used);
    *record = (struct pp_record){type, (uint32_t)((size + PP_UNIT - 1) / PP_UNIT)};
    made->header->used += (uint64_t)record->units * PP_UNIT;
    return record;
}

pp_ref made_ref(const struct made *made, const void *record) {
    return record ? (pp_ref)(((const char *)record - (const char *)made->header) / PP_UNIT) : 0;
}

static void *record_at(const struct made *made, pp_ref ref) {
    return (char *)made->header + (size_t)ref * PP_UNIT;
}

pp_ref made_string(struct made *made, const char *text) {
    struct pp_string *string = made_record(made, PP_STRING, sizeof *string + strlen(text) + 1);
    stpcpy(string->text, text);
    return made_ref(made, string);
}

void made_functions(struct made *made, const char *const *names, size_t count) {
    static const char file[] = "app.c";
    size_t file_at = sizeof(struct pp_module) + count * sizeof(struct pp_function);
    size_t size = file_at + sizeof file;
    for (size_t i = 0; i < count; i++)
        size += strlen(names[i]) + 1;
    struct pp_module *module = made_record(made, PP_MODULE, size);
    module->first_function = 1;
    module->function_count = (uint32_t)count;
    char *end = stpcpy((char *)module + file_at, file) + 1;
    for (uint32_t i = 0; i < count; i++) {
        module->functions[i] = (struct pp_function){(uint32_t)(end - (char *)module),
                                                    (uint32_t)file_at, 10 * (i + 1), 0};
        end = stpcpy(end, names[i]) + 1;
    }
}

struct pp_node *made_call(struct made *made, const struct pp_node *parent, uint32_t function) {
    struct pp_node *node = MADE_RECORD(made, PP_NODE, pp_node);
    node->parent = made_ref(made, parent);
    node->thread = made->thread;
    node->function = function;
    node->calls = 1;
    return node;
}

pp_ref made_object(struct made *made, const char *path, uint32_t flags) {
    struct pp_object *object = MADE_RECORD(made, PP_OBJECT, pp_object);
    struct stat status;
    object->path = made_string(made, path);
    object->flags = flags;
    if (stat(path, &status) == 0) {
        object->file_size = (uint64_t)status.st_size;
        object->modified_ns = status.st_mtim.tv_sec * (int64_t)SECOND + status.st_mtim.tv_nsec;
    }
    return made_ref(made, object);
}

struct pp_site *made_foreign(struct made *made, pp_ref object, uint64_t offset, uint32_t flags) {
    struct pp_site *site =
        made_record(made, PP_SITE, sizeof *site + MOST_LOCATIONS * sizeof *site->locations);
    site->object = object;
    site->offset = offset;
    site->flags = flags;
    return site;
}

struct pp_site *made_inlined(struct made *made, struct pp_site *site, const char *function,
                             const char *file, uint32_t line) {
    cr_assert(site->location_count < MOST_LOCATIONS);
    site->locations[site->location_count++] =
        (struct pp_location){made_string(made, function), made_string(made, file), line,
                             strstr(file, "/usr/") == file ? PP_IN_SYSTEM_HEADER : 0};
    return site;
}

struct pp_site *made_site(struct made *made, const char *function, uint32_t line) {
    struct pp_site *site =
        made_foreign(made, made_object(made, "/nowhere/app", PP_OBJECT_IS_PROGRAM), 0, 0);
    site->definition = made_inlined(made, site, function, "app.c", line)->locations[0];
    site->definition.line -= line % 10;
    return site;
}

struct pp_node *made_path(struct made *made, const struct pp_site *const *sites) {
    struct pp_node *node = NULL;
    for (; *sites; sites++) {
        node = made_call(made, node, 0);
        node->site = made_ref(made, *sites);
        node->calls = 0;
    }
    return node;
}

struct pp_thread *made_thread(struct made *made, int32_t tid) {
    struct pp_thread *thread = MADE_RECORD(made, PP_THREAD, pp_thread);
    struct pp_held_locks *held =
        made_record(made, PP_HELD_LOCKS, sizeof *held + MOST_HELD * sizeof *held->entries);
    held->capacity = MOST_HELD;
    thread->tid = tid;
    thread->thread_count = 1;
    thread->held_locks = made_ref(made, held);
    made->thread = made_ref(made, thread);
    return thread;
}

struct pp_lock *made_lock(struct made *made, const char *name, enum pp_lock_kind kind) {
    struct pp_lock_class *lock_class = MADE_RECORD(made, PP_LOCK_CLASS, pp_lock_class);
    lock_class->name = made_string(made, name);
    lock_class->kind = kind;
    lock_class->is_static = true;
    struct pp_lock *lock = MADE_RECORD(made, PP_LOCK, pp_lock);
    lock->name.address = made->header->used;
    lock->name.lock_class = made_ref(made, lock_class);
    lock->kind = kind;
    return lock;
}

struct pp_lock_use *made_use(struct made *made, const struct pp_lock *lock, enum pp_lock_mode mode,
                             const struct pp_node *node) {
    struct pp_lock_use *use = MADE_RECORD(made, PP_LOCK_USE, pp_lock_use);
    use->lock_class = lock->name.lock_class;
    use->mode = mode;
    use->node = made_ref(made, node);
    return use;
}

void made_hold(struct made *made, struct pp_thread *thread, struct pp_lock *lock,
               enum pp_lock_mode mode, pp_ticks since) {
    struct pp_held_locks *held = record_at(made, thread->held_locks);
    cr_assert(held->count < MOST_HELD);
    held->entries[held->count++] =
        (struct pp_held){made_ref(made, lock),
                         made_ref(made, made_use(made, lock, mode, NULL)),
                         since,
                         .levels = 1,
                         mode,
                         true};
    if (mode == PP_EXCLUSIVE)
        lock->owner = thread->tid;
}

void made_wait(struct made *made, struct pp_thread *thread, const struct pp_lock *lock,
               enum pp_lock_mode mode, pp_ticks since) {
    thread->awaited = made_ref(made, lock);
    thread->awaited_use = made_ref(made, made_use(made, lock, mode, NULL));
    thread->wait = (struct pp_open_wait){since, .awaits = PP_AWAITS_LOCK};
}

struct pp_counter *made_counter(struct made *made, const char *name, uint32_t resource,
                                enum pp_unit unit, enum pp_counter_kind kind) {
    struct pp_counter *counter = MADE_RECORD(made, PP_COUNTER, pp_counter);
    counter->name = made_string(made, name);
    counter->resource = resource;
    counter->unit = unit;
    counter->kind = kind;
    return counter;
}

struct pp_tally *made_tally(struct made *made, const struct pp_node *node, uint32_t resource,
                            int64_t value) {
    struct pp_tally *tally = MADE_RECORD(made, PP_TALLY, pp_tally);
    tally->node = made_ref(made, node);
    tally->resource = resource;
    tally->count = 1;
    tally->value = tally->largest = value;
    return tally;
}

static void count_opened(struct made *made, const struct pp_node *node, uint64_t count) {
    made_tally(made, node, PP_DESCRIPTORS, (int64_t)count)->count = count;
}

void made_closed(struct made *made, const struct pp_node *node, uint64_t closed) {
    struct pp_closing *closing = MADE_RECORD(made, PP_CLOSING, pp_closing);
    closing->opened = closing->closed = made_ref(made, node);
    closing->count = closed;
    count_opened(made, node, closed);
}

struct pp_descriptor *made_open(struct made *made, const struct pp_node *node, pp_ticks when) {
    struct pp_level *level = &made->header->descriptors;
    struct pp_descriptor *descriptor = MADE_RECORD(made, PP_DESCRIPTOR, pp_descriptor);
    descriptor->number = 3 + (int32_t)level->value;
    descriptor->state = PP_FD_OPEN;
    descriptor->kind = PP_KIND_FILE;
    descriptor->opened = made_ref(made, node);
    descriptor->opened_at = when;
    level->peak = ++level->value;
    count_opened(made, node, 1);
    return descriptor;
}
