#include "reader/snapshot.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <profplug/snapshot.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *next_snapshot_name(const char *recording) {
    int stem = (int)(strlen(recording) - (text_matches(recording, "*.prof") ? strlen(".prof") : 0));
    struct stat status;
    for (unsigned number = 1;; number++) {
        const char *name = text_format("%.*s.dump%u.prof", stem, recording, number);
        if (lstat(name, &status) != 0)
            return name;
    }
}

static bool may_replace(const char *path) {
    struct stat status;
    struct recording old;
    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode) || recording_open(&old, &(struct recording_file){.path = path}))
        return false;
    bool is_snapshot = old.state == PROCESS_SNAPSHOT;
    recording_close(&old);
    return is_snapshot;
}

static void write_reason(FILE *out, const char *reason) {
    char bytes[PP_REASON_SIZE] = {0};
    struct pp_record record = {PP_STRING, PP_REASON_SIZE / PP_UNIT};
    memcpy(bytes, &record, sizeof record);
    memcpy(bytes + sizeof(struct pp_string), reason, strnlen(reason, PP_LONGEST_REASON));
    fwrite(bytes, 1, sizeof bytes, out);
}

static bool reconcile(int fd, const struct recording *live, pp_ticks began) {
    char *bytes = mmap(NULL, live->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    pp_mark_as_snapshot((struct pp_header *)bytes, live->size, live->end);
    for (uint32_t type = 0; type < RECORD_TYPES; type++)
        LIST_EACH (const struct pp_record, record, &live->records[type]) {
            struct pp_record *copy =
                (void *)(bytes + (size_t)recording_ref(live, record) * PP_UNIT);
            if (copy->type == type)
                pp_reconcile_copy((struct pp_header *)bytes, copy, record, began);
        }
    return munmap(bytes, live->size) == 0;
}

/* The process goes on adding records during the copy, and copied records may refer to new ones. So
   the copy is extended until it has caught up. */
static const char *copy_recording(const struct recording_file *file, FILE *out,
                                  const char *reason) {
    enum { MOST_ROUNDS = 8 };
    struct recording live;
    pp_ticks began = 0;
    for (size_t round = 1, copied = 0;; round++, copied = live.size, recording_close(&live)) {
        const char *failure = recording_open(&live, file);
        if (failure)
            return failure;
        if (live.header.version != PP_FORMAT_VERSION || live.size < copied) {
            recording_close(&live);
            return "the process may not write it, and its recording cannot be copied";
        }
        began = began ? began : live.end;
        fwrite(live.bytes + copied, 1, live.size - copied, out);
        if (live.size == copied || round == MOST_ROUNDS)
            break;
    }
    write_reason(out, reason);
    bool is_done = fflush(out) == 0 && !ferror(out) && reconcile(fileno(out), &live, began);
    const char *failure = is_done ? NULL : strerror(errno);
    recording_close(&live);
    return failure;
}

const char *write_snapshot(const struct recording_file *file, const char *path,
                           const char *reason) {
    if (!may_replace(path))
        return "it exists, and is not a snapshot";
    char *draft = text_format("%.*s.profplug-XXXXXX", (int)(basename(path) - path), path);
    int fd = mkostemp(draft, O_CLOEXEC);
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w+");
    if (!out)
        return strerror(errno);
    const char *failure = copy_recording(file, out, reason);
    if ((fclose(out) != 0 || (!failure && rename(draft, path) != 0)) && !failure)
        failure = strerror(errno);
    if (failure)
        unlink(draft);
    return failure;
}
