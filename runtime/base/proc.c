#include "base/proc.h"

#include "base/own_thread.h"
#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>

long pp_open_numbered_entries(struct pp_numbered_entries *entries, const char *path) {
    pp_zero(entries, sizeof *entries);
    return entries->folder =
               pp_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool pp_next_numbered_entry(struct pp_numbered_entries *entries, int32_t *number) {
    for (;;) {
        if (entries->at == entries->size) {
            entries->at = 0;
            entries->size = pp_syscall(SYS_getdents64, entries->folder, entries->buffer,
                                       sizeof entries->buffer);
        }
        if (entries->size <= 0) {
            pp_syscall(SYS_close, entries->folder);
            return false;
        }
        const char *entry = entries->buffer + entries->at;
        const char *name = entry + offsetof(struct dirent64, d_name);
        entries->at += ((const struct dirent64 *)entry)->d_reclen;
        uint64_t value = 0;
        if (pp_read_number(&name, &value)) {
            *number = (int32_t)value;
            return true;
        }
    }
}

static bool read_thread_file(int32_t tid, const char *name, char *buffer, size_t size) {
    struct pp_text path = pp_text_in(buffer, size);
    pp_append(&path, "/proc/self/task/");
    pp_append_number(&path, (uint64_t)tid);
    pp_append_all(&path, "/", name);
    long fd = pp_syscall(SYS_openat, AT_FDCWD, buffer, O_RDONLY | O_CLOEXEC);
    long length = fd < 0 ? 0 : pp_syscall(SYS_read, fd, buffer, size - 1);
    if (fd >= 0)
        pp_syscall(SYS_close, fd);
    buffer[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool pp_read_thread_file(int32_t tid, const char *name, char *buffer, size_t size) {
    return pp_own_thread.has_own_descriptors && read_thread_file(tid, name, buffer, size);
}
