#include "reader/recording.h"

#include "base/pool.h"
#include "base/text.h"
#include "reader/clock.h"
#include "reader/decoder.h"
#include "reader/stored_names.h"
#include "reader/synthetic.h"
#include "reader/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct decoder *const decoders[PP_FORMAT_VERSION] = {&format_1_decoder,
                                                                  &format_2_decoder};

/* 0 for a type that the recording's version does not have. */
static size_t least_size(const struct recording *recording, uint32_t type) {
    return type < RECORD_TYPES ? MAX(shared_least_size[type], recording->decoder->least_size[type])
                               : 0;
}

static size_t record_size(const struct pp_record *record) {
    return (size_t)record->units * PP_UNIT;
}

const void *recording_get(const struct recording *recording, pp_ref ref, enum pp_type type) {
    size_t offset = (size_t)ref * PP_UNIT;
    if (offset < PP_HEADER_SIZE || offset >= recording->size)
        return NULL;
    const struct pp_record *record = (const void *)(recording->bytes + offset);
    if (__atomic_load_n(&record->type, __ATOMIC_ACQUIRE) != type)
        return NULL;
    size_t size = record_size(record), least = least_size(recording, type);
    return least && size >= least && size <= recording->size - offset ? record : NULL;
}

pp_ref recording_ref(const struct recording *recording, const void *record) {
    return (pp_ref)(((const unsigned char *)record - recording->bytes) / PP_UNIT);
}

size_t record_items(const struct pp_record *record, const void *array, size_t item_size,
                    size_t claimed) {
    size_t offset = (size_t)((const char *)array - (const char *)record);
    return MIN(claimed, (record_size(record) - offset) / item_size);
}

static const char *text_inside(const struct pp_record *record, size_t offset) {
    const char *start = (const char *)record;
    size_t size = record_size(record);
    return offset && offset < size && memchr(start + offset, 0, size - offset) ? start + offset
                                                                               : NULL;
}

const char *recording_string(const struct recording *recording, pp_ref ref) {
    const struct pp_record *string = recording_get(recording, ref, PP_STRING);
    return string ? text_inside(string, offsetof(struct pp_string, text)) : NULL;
}

uint32_t recording_function_count(const struct recording *recording) {
    size_t count = 1;
    LIST_EACH (const struct pp_module, module, &recording->records[PP_MODULE])
        count += RECORD_ITEMS(module, functions, module->function_count);
    return (uint32_t)MIN(count, PP_FRAME_FUNCTION);
}

struct recorded_function recording_function(const struct recording *recording, uint32_t number) {
    LIST_EACH (const struct pp_module, module, &recording->records[PP_MODULE]) {
        uint32_t index = number - module->first_function;
        if (index >= RECORD_ITEMS(module, functions, module->function_count))
            continue;
        struct pp_function function = module->functions[index];
        return (struct recorded_function){text_inside(&module->record, function.name),
                                          text_inside(&module->record, function.file),
                                          recording_string(recording, module->path), function.line,
                                          function.flags};
    }
    return (struct recorded_function){0};
}

/* `size` is that of the whole file; `header` holds as much of its start as there is. */
static const char *check_header(const struct pp_header *header, uint64_t size) {
    if (size == 0)
        return "the file is empty; copy it again, or record again";
    if (memcmp(header->magic, PP_MAGIC, MIN(size, sizeof header->magic)) != 0)
        return "not a profplug recording; name the .prof file that a run with PROFPLUG set wrote";
    if (size < PP_HEADER_SIZE)
        return "truncated: the recording ends inside its header; copy it again";
    uint32_t swapped = __builtin_bswap32(header->version);
    if (swapped && swapped <= PP_FORMAT_VERSION)
        return "recorded on a machine of the other byte order; read it there";
    if (header->version > PP_FORMAT_VERSION)
        return text_format("recorded in format version %" PRIu32 ", which is newer than this "
                           "profplug's %d; read it with a newer profplug",
                           header->version, PP_FORMAT_VERSION);
    if (!header->version || header->state > PP_SNAPSHOT || header->used < PP_HEADER_SIZE ||
        header->used / PP_UNIT > UINT32_MAX)
        return "damaged: the recording's header makes no sense; copy it again, or record again";
    if (header->used > size)
        return text_format("truncated: the file has %" PRIu64 " of the recording's %" PRIu64
                           " bytes; copy it again, to a disk with room",
                           size, header->used);
    return NULL;
}

/* `released` is how much of the file has been unmapped so far. */
static void release_before(const struct recording *recording, const void *record,
                           size_t *released) {
    enum { RELEASE_STEP = 2 << 20 };
    size_t passed =
        (size_t)((const unsigned char *)record - recording->bytes) / RELEASE_STEP * RELEASE_STEP;
    if (passed <= *released || !recording->mapped_size)
        return;
    madvise((void *)(recording->bytes + *released), passed - *released, MADV_DONTNEED);
    *released = passed;
}

const void *next_record(struct record_walk *walk) {
    enum { AHEAD = 16 };
    if (walk->next == walk->records->count)
        return NULL;
    void **slot = walk->records->items + walk->next++;
    if (walk->next + AHEAD < walk->records->count)
        __builtin_prefetch(slot[AHEAD]);
    release_before(walk->owner, *slot, &walk->released);
    return *slot;
}

/* A trace block says how many more follow it directly. Lists those without touching their pages,
   except the last one's, and returns their total size. */
static size_t list_followers(struct recording *recording, const struct pp_trace_block *first) {
    size_t room = recording->size - (size_t)((const unsigned char *)first - recording->bytes);
    size_t count = __atomic_load_n(&first->followers, __ATOMIC_ACQUIRE);
    count = MIN(count, room / sizeof *first - 1);
    if (record_size(&first->record) != sizeof *first ||
        !recording_get(recording, recording_ref(recording, first + count), PP_TRACE_BLOCK))
        return 0;
    for (size_t i = 1; i <= count; i++)
        list_add(&recording->records[PP_TRACE_BLOCK], first + i);
    return count * sizeof *first;
}

/* A list that is already long is likely to keep growing, so room is reserved for the rest of the
   file. */
static void list_record(struct list *list, const struct pp_record *record, size_t bytes_left) {
    enum { LONG = 4096 };
    if (list->count == list->capacity && list->count >= LONG)
        list_reserve(list, MIN(bytes_left / record_size(record), LONG * list->count));
    list_add(list, record);
}

static const char *list_records(struct recording *recording) {
    size_t released = 0;
    for (size_t offset = PP_HEADER_SIZE; offset < recording->size;) {
        const struct pp_record *record = (const void *)(recording->bytes + offset);
        uint32_t type = __atomic_load_n(&record->type, __ATOMIC_ACQUIRE);
        size_t size = record_size(record), least = least_size(recording, type);
        if (!size || size > recording->size - offset || size < least)
            return text_format(
                "damaged: the record at byte %zu has a wrong size; copy it again, or record again",
                offset);
        if (least && type != PP_STRING)
            list_record(&recording->records[type], record, recording->size - offset);
        if (type == PP_TRACE_BLOCK)
            size += list_followers(recording, (const void *)record);
        release_before(recording, record, &released);
        /* Each record says where the next one is, so the processor cannot read ahead by itself. */
        __builtin_prefetch(recording->bytes + MIN(offset + 32 * PP_UNIT, recording->size));
        offset += size;
    }
    return NULL;
}

static enum process_state state_of(const struct pp_header *header, bool has_writer) {
    if (header->state != PP_RECORDING)
        return header->state == PP_EXITED ? PROCESS_EXITED : PROCESS_SNAPSHOT;
    if (has_writer)
        return PROCESS_RUNNING;
    return header->execs_under_way ? PROCESS_REPLACED : PROCESS_KILLED;
}

/* The last step of opening, once the header and the bytes are in place. Closes the recording if it
   is damaged. */
static const char *finish_opening(struct recording *recording, struct writer writer) {
    recording->decoder = decoders[recording->header.version - 1];
    recording->state = state_of(&recording->header, writer.exists);
    recording->may_be_running = recording->state == PROCESS_KILLED && writer.may_be_hidden;
    recording->live_pid = recording->state == PROCESS_RUNNING ? writer.live_tid : 0;
    recording->size = recording->header.used / PP_UNIT * PP_UNIT;
    recording->pool = pool_create();
    for (size_t type = 0; type < RECORD_TYPES; type++)
        recording->records[type].pool = recording->pool;

    const char *failure = list_records(recording);
    if (failure) {
        recording_close(recording);
        return failure;
    }
    clock_calibrate(recording);
    index_stored_names(recording);
    return NULL;
}

const char *recording_open_buffer(struct recording *recording, const void *bytes, size_t size) {
    *recording = (struct recording){.file = "(memory)", .bytes = bytes};
    memcpy(&recording->header, bytes, MIN(size, sizeof recording->header));
    const char *failure = check_header(&recording->header, size);
    return failure ? failure : finish_opening(recording, (struct writer){0});
}

static const char *map_file(struct recording *recording, int descriptor, pid_t pid) {
    /* The header is read again after the search for a writer, and the size after that. So a process
       that exits meanwhile does not look killed, nor a growing file truncated. */
    struct pp_header *header = &recording->header;
    struct writer writer = {0};
    if (pread(descriptor, header, sizeof *header, 0) == sizeof *header &&
        header->state == PP_RECORDING)
        writer = find_writer(descriptor, header, pid);
    ssize_t length = pread(descriptor, header, sizeof *header, 0);
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return "not a regular file; save the recording to one first";
    if (length < 0)
        return strerror(errno);
    const char *failure = check_header(&recording->header, (uint64_t)status.st_size);
    if (failure)
        return failure;

    void *bytes = mmap(NULL, recording->header.used, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    recording->bytes = bytes;
    recording->mapped_size = recording->header.used;
    return finish_opening(recording, writer);
}

static const char *open_synthetic(struct recording *recording, pid_t process) {
    const struct pp_header *header = synthesize_recording(process);
    *recording = (struct recording){.file = "", .header = *header, .bytes = (const void *)header};
    return finish_opening(recording, (struct writer){.exists = true, .live_tid = process});
}

static const char *open_core(struct recording *recording, const char *path) {
    struct core_file *core = NEW(struct core_file);
    const char *failure = core_open(core, path);
    if (failure)
        return failure;
    const struct pp_header *header = synthesize_from_core(core);
    *recording = (struct recording){
        .file = "", .header = *header, .bytes = (const void *)header, .core = core};
    return finish_opening(recording, (struct writer){0});
}

const char *recording_open(struct recording *recording, const struct recording_file *file) {
    if (file->is_synthetic)
        return file->pid ? open_synthetic(recording, file->pid) : open_core(recording, file->path);
    *recording = (struct recording){.file = file->path};
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return strerror(errno);
    const char *failure = map_file(recording, descriptor, file->pid);
    close(descriptor);
    return failure;
}

void recording_close(struct recording *recording) {
    if (recording->mapped_size)
        munmap((void *)recording->bytes, recording->mapped_size);
    pool_destroy(recording->pool);
}
