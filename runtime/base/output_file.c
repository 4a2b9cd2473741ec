#include "base/output_file.h"

#include "base/options.h"
#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define EXTENSION ".prof"
#define DEFAULT_NAME "profplug.%e.%p" EXTENSION

enum { PID_MARK = '\1', MOST_SUFFIXES = 100000 };

static char pattern[PATH_MAX];
static bool pattern_is_too_long;

/* The path that exec was given keeps the name of a symbolic link, such as redis-server. But one
   such as /proc/self/exe says nothing, and the file's own is taken instead. */
static const char *path_of_program(void) {
    static const char deleted[] = " (deleted)";
    static char file[PATH_MAX];
    const char *given = (const char *)getauxval(AT_EXECFN);
    if (!pp_starts_with(given, "/proc/") && !pp_starts_with(given, "/dev/fd/"))
        return given;
    long length = pp_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", file, sizeof file - 1);
    if (length <= 0)
        return given;
    file[length] = '\0';
    if ((size_t)length >= sizeof deleted && pp_equal(file + length + 1 - sizeof deleted, deleted))
        file[length + 1 - sizeof deleted] = '\0';
    return file;
}

/* By the time of an `attach`, a server may have written a title for ps over its argv[0]. */
const char *pp_program_name(void) {
    return pp_options.attached_pid ? pp_base_name(path_of_program())
                                   : program_invocation_short_name;
}

/* A value must not lead into another folder. */
static void append_value(struct pp_text *name, const char *value) {
    for (; value && *value; value++)
        pp_append_part(name, *value == '/' || *value == PID_MARK ? "_" : value, 1);
}

/* Expands the "%q{NAME}" at TEXT, and returns its last character. */
static const char *append_variable(struct pp_text *name, const char *text) {
    char buffer[256];
    struct pp_text variable = pp_text_in(buffer, sizeof buffer);
    for (text += sizeof "%q{" - 1; *text && *text != '}'; text++)
        pp_append_part(&variable, text, 1);
    const char *value = getenv(buffer);
    pp_append(name, value ? value : "");
    return *text ? text : text - 1;
}

static void expand(struct pp_text *name, const char *text) {
    static struct utsname system;
    pp_syscall(SYS_uname, &system);
    for (; *text; text++) {
        char letter = text[0] == '%' ? text[1] : '\0';
        if (letter == 'q' && text[2] == '{') {
            text = append_variable(name, text);
        } else if (letter == 'e' || letter == 'h') {
            append_value(name, letter == 'e' ? pp_program_name() : system.nodename);
            text++;
        } else {
            pp_append_part(name, letter == 'p' ? (const char[]){PID_MARK} : text, 1);
            text += letter == 'p' || letter == '%';
        }
    }
}

static bool is_folder(const char *path) {
    struct stat status = {0};
    return pp_syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

void pp_settle_output_name(void) {
    static char given[PATH_MAX];
    struct pp_text name = pp_text_in(given, sizeof given);
    expand(&name, pp_options.out);
    bool ends_in_slash = name.length && given[name.length - 1] == '/';
    if (!name.length || ends_in_slash || is_folder(given)) {
        pp_append(&name, name.length && !ends_in_slash ? "/" : "");
        expand(&name, DEFAULT_NAME);
    }

    struct pp_text whole = pp_text_in(pattern, sizeof pattern);
    if (given[0] != '/' && pp_syscall(SYS_getcwd, pattern, sizeof pattern) > 0) {
        whole.length = pp_length(pattern);
        pp_append(&whole, whole.length > 1 ? "/" : "");
    }
    pp_append(&whole, given);
    pattern_is_too_long = name.cut || whole.cut;
}

static bool pattern_has_pid(void) {
    const char *at = pattern;
    while (*at && *at != PID_MARK)
        at++;
    return *at;
}

/* x.prof, then x.PID.prof, x.PID.2.prof and so on; a name that has the pid does not repeat it. */
static bool spell_name(char path[PATH_MAX], unsigned attempt) {
    uint64_t pid = (uint64_t)pp_syscall(SYS_getpid);
    struct pp_text name = pp_text_in(path, PATH_MAX);
    const char *at = pattern;
    for (; *at && !pp_equal(at, EXTENSION); at++) {
        if (*at == PID_MARK)
            pp_append_number(&name, pid);
        else
            pp_append_part(&name, at, 1);
    }
    attempt += pattern_has_pid() && attempt;
    if (attempt && !pattern_has_pid()) {
        pp_append(&name, ".");
        pp_append_number(&name, pid);
    }
    if (attempt > 1) {
        pp_append(&name, ".");
        pp_append_number(&name, attempt);
    }
    pp_append(&name, at);
    return !name.cut && !pattern_is_too_long;
}

/* Removes PATH if it is a finished recording. The flock keeps two processes from both deciding to,
   in which case one could remove the other's new file. */
static void remove_if_finished_recording(const char *path) {
    struct stat named = {0};
    struct stat opened = {0};
    struct pp_header header = {0};
    if (pp_syscall(SYS_newfstatat, AT_FDCWD, path, &named, AT_SYMLINK_NOFOLLOW) < 0 ||
        !S_ISREG(named.st_mode) || named.st_uid != (uid_t)pp_syscall(SYS_geteuid))
        return;
    /* NFS gives an exclusive lock only to a writer, and some file systems have no locks. */
    int flags = (named.st_mode & S_IWUSR ? O_RDWR : O_RDONLY) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    long fd = pp_syscall(SYS_openat, AT_FDCWD, path, flags);
    if (fd < 0)
        return;
    if (pp_syscall(SYS_flock, fd, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
        pp_syscall(SYS_read, fd, &header, sizeof header) == sizeof header &&
        pp_starts_with(header.magic, PP_MAGIC) && header.state == PP_EXITED &&
        pp_syscall(SYS_fstat, fd, &opened) == 0 &&
        pp_syscall(SYS_newfstatat, AT_FDCWD, path, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
        named.st_ino == opened.st_ino)
        pp_syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    pp_syscall(SYS_close, fd);
}

long pp_create_output_file(char path[PATH_MAX], bool is_child) {
    long fd = -EEXIST;
    for (unsigned attempt = 0; fd == -EEXIST && attempt < MOST_SUFFIXES; attempt++) {
        if (!spell_name(path, attempt))
            return -ENAMETOOLONG;
        /* A fixed name means "the last run". A pid that comes round again is another process. */
        if (attempt == 0 && !is_child && !pattern_has_pid())
            remove_if_finished_recording(path);
        fd = pp_syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    if (fd >= 0) {
        pp_syscall(SYS_fchmod, fd, 0600); /* whatever the umask */
        pp_syscall(SYS_flock, fd, LOCK_EX);
    }
    return fd;
}
