#include "model/store_names.h"

#include "base/pool.h"
#include "base/text.h"
#include "model/foreign_code.h"
#include "reader/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* The new records, which will be appended to the recording. */
struct appendix {
    const struct recording *recording;
    struct storing *storing;
    struct list records; /* struct pp_record */
    size_t size;
    struct map addresses, texts, strings;
};

static void *add_record(struct appendix *appendix, enum pp_type type, size_t size) {
    size_t units = (size + PP_UNIT - 1) / PP_UNIT;
    struct pp_record *record = pool_alloc(appendix->recording->pool, units * PP_UNIT);
    *record = (struct pp_record){type, (uint32_t)units};
    list_add(&appendix->records, record);
    appendix->size += units * PP_UNIT;
    return record;
}

static pp_ref add_string(struct appendix *appendix, const char *text) {
    struct known {
        const char *text;
        pp_ref ref;
    } wanted = {.text = map_intern_text(&appendix->texts, text)};
    struct known *known = MAP_INTERN(&appendix->strings, &wanted, ref);
    if (*text && !known->ref) {
        size_t size = strlen(text) + 1;
        known->ref = (pp_ref)((appendix->recording->size + appendix->size) / PP_UNIT);
        struct pp_string *string = add_record(appendix, PP_STRING, sizeof *string + size);
        memcpy(string->text, text, size);
    }
    return known->ref;
}

static void add_names(struct appendix *appendix, struct object_address address,
                      const struct address_names *names) {
    size_t size = sizeof(struct pp_names) + names->frames.count * sizeof(struct pp_stored_name);
    struct pp_names *record = add_record(appendix, PP_NAMES, size);
    record->object = address.object;
    record->kind = address.kind;
    record->offset = address.offset;
    memcpy(record->indices, names->indices, sizeof record->indices);
    LIST_EACH (const struct symbol_frame, frame, &names->frames) {
        struct pp_stored_name *name = &record->names[record->count++];
        name->name = add_string(appendix, frame->symbol);
        name->file = add_string(appendix, frame->file);
        name->defined_file = add_string(appendix, frame->defined_file);
        name->line = frame->line;
        name->defined_line = frame->defined_line;
        name->flags = (frame->in_system_header ? PP_NAME_IN_SYSTEM_HEADER : 0) |
                      (frame->is_part ? PP_NAME_IS_PART : 0);
    }
}

static void count_unnamed(struct storing *storing, const char *path, const char *reason) {
    static struct map texts;
    struct unnamed_object wanted = {map_intern_text(&texts, path),
                                    .reason = map_intern_text(&texts, reason)};
    ((struct unnamed_object *)MAP_INTERN(&storing->unnamed, &wanted, addresses))->addresses++;
}

static void add_address(struct appendix *appendix, struct object_address address) {
    struct recorded_object object;
    if (map_find(&appendix->addresses, &address, sizeof address) ||
        !recording_object(appendix->recording, address.object, &object))
        return;
    map_intern(&appendix->addresses, &address, sizeof address, sizeof address);
    const char *failure;
    struct address_names names = foreign_names(appendix->recording, address, &failure);
    if (!failure && !names.is_stored)
        add_names(appendix, address, &names);
    if (!names.frames.count)
        count_unnamed(appendix->storing, object.path ? object.path : "",
                      failure ? failure : "has no symbol there; its debug information would help");
    else if (names.is_stored)
        appendix->storing->kept++;
    else
        appendix->storing->added++;
}

static struct appendix appendix_for(const struct recording *recording, struct storing *storing) {
    struct map empty = {.entries.pool = recording->pool};
    struct appendix appendix = {recording, storing, empty.entries, 0, empty, empty, empty};
    LIST_EACH (const void, record, &recording->records[PP_SITE]) {
        struct recorded_site site;
        if (recording_site(recording, recording_ref(recording, record), &site) &&
            site.kind == SITE_FOREIGN)
            add_address(&appendix,
                        (struct object_address){site.object, PP_NAMES_OF_CODE, site.offset});
    }
    LIST_EACH (const void, record, &recording->records[PP_LOCK_CLASS]) {
        struct recorded_lock_class lock;
        if (recording_lock_class(recording, recording_ref(recording, record), &lock) && lock.object)
            add_address(&appendix,
                        (struct object_address){lock.object, PP_NAMES_OF_VARIABLE, lock.offset});
    }
    return appendix;
}

/* ---- The file ---- */

/* Truncating a file that a process still maps could crash that process, so this refuses if there is
   any doubt. */
static const char *why_in_use(const struct recording *recording, int fd) {
    struct writer writer = find_writer(fd, &recording->header, 0);
    int32_t pid = recording->header.pid;
    if (writer.exists)
        return text_format("process %d is still writing it; wait for its end, or take a snapshot "
                           "with `profplug ctl %d dump`",
                           pid, pid);
    return writer.may_be_hidden ? text_format("process %d cannot be seen from here, and may still "
                                              "be writing it; store the names in a copy",
                                              pid)
                                : NULL;
}

static bool write_all(int fd, const void *bytes, size_t size, size_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

/* Readers go no further than the header's `used`, so the file is valid at every step. */
static bool append(int fd, const struct appendix *appendix) {
    size_t start = appendix->recording->size, at = 0;
    uint64_t used = start + appendix->size;
    if (used / PP_UNIT > UINT32_MAX) {
        errno = EFBIG;
        return false;
    }
    char *bytes = pool_alloc(appendix->recording->pool, appendix->size);
    LIST_EACH (const struct pp_record, record, &appendix->records) {
        memcpy(bytes + at, record, (size_t)record->units * PP_UNIT);
        at += (size_t)record->units * PP_UNIT;
    }
    return write_all(fd, bytes, appendix->size, start) &&
           (!appendix->storing->syncs || fdatasync(fd) == 0) &&
           write_all(fd, &used, sizeof used, offsetof(struct pp_header, used));
}

/* `refusal` is the errno with which opening for writing failed, or 0. */
static const char *store_in(struct recording *recording, int fd, int refusal,
                            struct storing *storing) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return strerror(errno);
    const char *use = why_in_use(recording, fd);
    storing->has_writer = use != NULL;
    if (use)
        return use;
    recording->live_pid = storing->live_pid;
    struct appendix appendix = appendix_for(recording, storing);
    if (refusal)
        return appendix.size ? strerror(refusal) : NULL;

    off_t end = (off_t)recording->header.used;
    if (status.st_size > end && ftruncate(fd, end) != 0)
        return strerror(errno);
    sighandler_t on_file_limit = signal(SIGXFSZ, SIG_IGN);
    int error = appendix.size && !append(fd, &appendix) ? errno : 0;
    signal(SIGXFSZ, on_file_limit);
    if (error)
        (void)!ftruncate(fd, end);
    return error ? strerror(error) : NULL;
}

const char *store_names(const char *path, struct storing *storing) {
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK), refusal = fd < 0 ? errno : 0;
    if (fd < 0)
        fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    /* This lock stops two commands from appending at once. An flock would make readers think that
       the process still runs. */
    fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK});
    struct recording recording;
    struct recording_file file = {.path = text_format("/proc/self/fd/%d", fd)};
    const char *failure = recording_open(&recording, &file);
    if (!failure) {
        failure = store_in(&recording, fd, refusal, storing);
        recording_close(&recording);
    }
    close(fd);
    return failure;
}
