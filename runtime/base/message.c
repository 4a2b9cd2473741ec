#include "base/message.h"

#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum { MOST_PARTS = 12 };

static struct stat first_stderr;
static bool had_stderr;
static struct pp_text diverted;

void pp_divert_messages(char *buffer, size_t size) {
    diverted = pp_text_in(buffer, size);
}

void pp_remember_stderr(void) {
    had_stderr = pp_syscall(SYS_fstat, 2, &first_stderr) == 0;
}

bool pp_stderr_is_unchanged(void) {
    struct stat now;
    pp_zero(&now, sizeof now);
    return had_stderr && pp_syscall(SYS_fstat, 2, &now) == 0 && now.st_dev == first_stderr.st_dev &&
           now.st_ino == first_stderr.st_ino;
}

/* A failed write raises a signal that would end the program. */
static void write_without_signal(const struct iovec *pieces, size_t count) {
    pp_hold_signals();
    uint64_t pending = 0;
    pp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    long result = pp_syscall(SYS_writev, 2, pieces, count);
    if (result == -EPIPE || result == -EFBIG) {
        uint64_t raised = (1ULL << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1)) & ~pending;
        struct timespec at_once = {0, 0};
        pp_syscall(SYS_rt_sigtimedwait, &raised, NULL, &at_once, sizeof raised);
    }
    pp_release_signals();
}

static struct iovec piece_of(const char *text) {
    return (struct iovec){(void *)text, pp_length(text)};
}

void pp_say_parts(const char *const parts[]) {
    if (diverted.buffer) {
        pp_enter_critical();
        pp_append(&diverted, diverted.length ? "; " : "");
        pp_append_parts(&diverted, parts);
        pp_leave_critical();
        return;
    }
    struct iovec pieces[MOST_PARTS + 2];
    size_t count = 0;
    pieces[count++] = piece_of("profplug: ");
    for (; *parts && count <= MOST_PARTS; parts++)
        pieces[count++] = piece_of(*parts);
    pieces[count++] = piece_of("\n");
    if (pp_stderr_is_unchanged())
        write_without_signal(pieces, count);
}

PP_ALIGNS_STACK const char *pp_error_text(long error) {
    const char *text = strerrordesc_np((int)(error < 0 ? -error : error));
    return text ? text : "Unknown error";
}
