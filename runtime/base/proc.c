#include "base/proc.h"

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
