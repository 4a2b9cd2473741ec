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

bool pp_read_thread_file(int32_t tid, const char *name, char *buffer, size_t size) {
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

static bool is_proc_of_own_namespace(void) {
    char link[16] = "";
    const char *at = link;
    uint64_t pid = 0;
    pp_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self", link, sizeof link - 1);
    return !pp_read_number(&at, &pid) || pid == (uint64_t)pp_syscall(SYS_getpid);
}

/* The line NSpid has the thread's id in each namespace, down to its own. */
int32_t pp_tid_of_entry(int32_t entry) {
    static char status[4096]; /* the critical section guards it */
    if (is_proc_of_own_namespace())
        return entry;
    pp_enter_critical();
    const char *at = pp_read_thread_file(entry, "status", status, sizeof status) ? status : "";
    while (*at && !pp_starts_with(at, "\nNSpid:"))
        at++;
    uint64_t tid = 0;
    for (at += *at ? sizeof "\nNSpid:" - 1 : 0; *at == '\t'; pp_read_number(&at, &tid))
        at++;
    pp_leave_critical();
    return (int32_t)tid;
}
