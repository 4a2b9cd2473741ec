#include "reader/blocked.h"

#include "base/files.h"
#include "base/text.h"
#include "reader/tasks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *thread_file(pid_t pid, pid_t tid, const char *name) {
    char text[256] = "";
    file_read_start(text_format("/proc/%d/task/%d/%s", pid, tid, name), text, sizeof text - 1);
    return text_copy(text, sizeof text);
}

static bool is_asleep(pid_t tid) {
    char state = task_state(tid);
    return state == 'S' || state == 'D';
}

/* The line is "running", or a call's number (-1 for none), its arguments, and then sp and pc. */
struct blocked_call read_blocked_call(pid_t pid, pid_t tid) {
    enum { MOST_FIELDS = 9 };
    struct blocked_call call = {.times = thread_file(pid, tid, "schedstat")};
    const char *line = thread_file(pid, tid, "syscall");
    uint64_t fields[MOST_FIELDS];
    size_t count = 0;
    for (char *end; count < MOST_FIELDS; line = end, count++) {
        fields[count] = strtoull(line, &end, 0);
        if (end == line)
            break;
    }
    call.is_asleep = is_asleep(tid);
    call.is_known = count >= 3 && fields[count - 1];
    if (!call.is_known)
        return call;
    call.number = (long)fields[0];
    memcpy(call.arguments, fields + 1, (count - 3) * sizeof *fields);
    call.sp = fields[count - 2];
    call.pc = fields[count - 1];
    return call;
}

/* A thread that has been woken shows as running at once, and its schedstat changes once it has
   run. */
bool has_stayed_blocked(pid_t pid, pid_t tid, const struct blocked_call *call) {
    return task_state(tid) != 'R' && *call->times &&
           strcmp(call->times, thread_file(pid, tid, "schedstat")) == 0;
}

bool may_inspect(pid_t tid) {
    char none;
    return read_memory_of(tid, 0, &none, 0);
}

bool read_memory_of(pid_t tid, uint64_t address, void *bytes, size_t size) {
    int memory = open(text_format("/proc/%d/mem", tid), O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    bool is_read = pread(memory, bytes, size, (off_t)address) == (ssize_t)size;
    close(memory);
    return is_read;
}

struct mapped_range mapping_at(pid_t tid, uint64_t address) {
    struct mapped_range range = {.path = ""};
    FILE *maps = fopen(text_format("/proc/%d/maps", tid), "re");
    if (!maps)
        return range;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (address < start || address >= end)
            continue;
        const char *path = strchr(rest, '/');
        range =
            (struct mapped_range){path ? text_copy(path, strcspn(path, "\n")) : "",
                                  rest[sizeof " rwx" - 1] == 's', strstr(rest, "[stack]"), start};
        break;
    }
    free(line);
    fclose(maps);
    return range;
}

bool catches_signals(pid_t tid) {
    const uint64_t reserved_by_libc = 3ULL << 31;
    const char *mask = task_status_value(tid, "SigCgt:");
    return !*mask || (strtoull(mask, NULL, 16) & ~reserved_by_libc);
}

/* The modes, as the bits S_IRUSR and S_IWUSR, in which a task has the pipe open. */
static unsigned ends_of_pipe(pid_t task, const char *pipe) {
    unsigned ends = 0;
    struct list numbers = task_ids_in(text_format("/proc/%d/fd", task));
    int standard_input = STDIN_FILENO;
    list_add(&numbers, &standard_input);
    LIST_EACH (const int, number, &numbers) {
        char link[64], target[64] = "";
        struct stat status;
        snprintf(link, sizeof link, "/proc/%d/fd/%d", task, *number);
        if (readlink(link, target, sizeof target - 1) > 0 && strcmp(target, pipe) == 0 &&
            lstat(link, &status) == 0)
            ends |= status.st_mode & (S_IRUSR | S_IWUSR);
    }
    return ends;
}

bool is_private_pipe(pid_t pid, pid_t tid, int fd) {
    char pipe[64] = "";
    if (readlink(text_format("/proc/%d/fd/%d", tid, fd), pipe, sizeof pipe - 1) < 0 ||
        !text_matches(pipe, "pipe:*") || ends_of_pipe(tid, pipe) != (S_IRUSR | S_IWUSR))
        return false;
    struct list processes = task_ids_in("/proc");
    LIST_EACH (const pid_t, other, &processes)
        if (*other != pid && ends_of_pipe(*other, pipe))
            return false;
    return true;
}
