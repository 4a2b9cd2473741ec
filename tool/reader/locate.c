#include "reader/locate.h"

#include "base/files.h"
#include "base/map.h"
#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/units.h"
#include "reader/blocked.h"
#include "reader/mappings.h"
#include "reader/tasks.h"
#include "symbols/core_file.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

bool is_recording(const char *path) {
    char start[sizeof PP_MAGIC] = "";
    file_read_start(path, start, sizeof start);
    /* A script that starts by setting the variable PROFPLUG has a printable character next. */
    return memcmp(start, PP_MAGIC, sizeof start - 1) == 0 &&
           (unsigned char)start[sizeof start - 1] < ' ';
}

static struct recording_file *new_file(const char *path, pid_t pid, bool in_folder) {
    struct recording_file *file = NEW(struct recording_file);
    *file = (struct recording_file){text_copy(path, PATH_MAX), pid, .in_folder = in_folder};
    return file;
}

/* Returns NULL, with the reason in `failure`, if the process is gone or may not be inspected. */
static struct recording_file *find_in_task(pid_t process, pid_t pid, const char **failure) {
    struct list mappings = {0};
    pid_t live_tid = task_live_thread(process);
    int error = read_mappings(live_tid, &mappings);
    *failure = NULL;
    if (error == ENOENT)
        *failure = text_format(
            "%d: no such file or running process; if it has ended, name its recording", pid);
    else if (error)
        *failure =
            text_format("cannot look into process %d: %s; try as its user, or name its recording",
                        pid, strerror(error));
    LIST_EACH (const struct mapping, mapping, &mappings) {
        const char *path = reach_mapped_file(live_tid, mapping);
        if (path && is_recording(path))
            return new_file(path, process, false);
        if (strstr(mapping->path, ".prof (deleted)"))
            *failure =
                text_format("process %d records to a file that is gone: %s", pid, mapping->path);
    }
    if (*failure)
        return NULL;
    struct recording_file *synthetic = new_file(text_format("/proc/%d", process), process, false);
    synthetic->is_synthetic = true;
    return synthetic;
}

static struct recording_file *find_in_process(pid_t pid) {
    const char *failure;
    struct recording_file *file = find_in_task(task_id_in_proc(pid), pid, &failure);
    if (!file)
        fail("%s", failure);
    return file;
}

struct recording_file *find_recording_of(pid_t process) {
    const char *failure;
    struct recording_file *file = find_in_task(process, process, &failure);
    return file && !file->is_synthetic ? file : NULL;
}

struct list locate_family(pid_t pid, unsigned search, struct list *left_out) {
    struct list family = task_family(task_id_in_proc(pid)), files = {0};
    LIST_EACH (const pid_t, process, &family) {
        const char *failure;
        struct recording_file *file = find_in_task(*process, *process, &failure);
        bool takes_synthetic =
            (search & FIND_ANY_PROCESS) && may_inspect(task_live_thread(*process));
        if (file && (!file->is_synthetic || takes_synthetic))
            list_add(&files, file);
        else if (task_state(*process))
            list_add(left_out,
                     file ? text_format("process %d is not recording", *process) : failure);
    }
    return files;
}

static void refuse_synthetic(const struct recording_file *file) {
    if (file->is_synthetic && !file->pid)
        fail("%s is a core file, which only `stacks` and `check` read", file->path);
    if (file->is_synthetic)
        fail("process %d is not recording; `profplug attach %d` makes it, and `stacks` and `check` "
             "can look at it as it is",
             file->pid, file->pid);
}

struct recording_file *locate_process(pid_t pid) {
    struct recording_file *file = find_in_process(pid);
    refuse_synthetic(file);
    return file;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

/* A file named *.prof is listed even if it lacks the magic bytes, so that a damaged one gets an
   error message. */
static void add_folder(struct list *files, const char *folder) {
    size_t before = files->count;
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        fail("%s: %s", folder, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const char *extension = strrchr(entry->fts_name, '.');
        if (entry->fts_info == FTS_DNR)
            fail("%s: %s", entry->fts_path, strerror(entry->fts_errno));
        if (entry->fts_info == FTS_D && entry->fts_level > 0)
            fts_set(walk, entry, FTS_SKIP);
        else if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
                 ((extension && strcmp(extension, ".prof") == 0) || is_recording(entry->fts_path)))
            list_add(files, new_file(entry->fts_path, 0, true));
    }
    fts_close(walk);
    if (files->count == before)
        fail("%s: no recordings in this folder; a program writes one if it was built with "
             "`profplug cflags` and runs with PROFPLUG set",
             folder);
}

static void add_process(struct list *files, pid_t pid, unsigned search) {
    struct list left_out = {0};
    struct list family = search & FIND_CHILDREN ? locate_family(pid, search, &left_out) : left_out;
    list_add_all(files, family);
    if (!family.count)
        list_add(files, find_in_process(pid));
    LIST_EACH (const char, sentence, &left_out)
        if (family.count)
            notice("left out: %s", sentence);
}

static void add_name(struct list *files, const char *name, unsigned search) {
    struct stat status;
    if (stat(name, &status) == 0) {
        struct recording_file *file = new_file(name, 0, false);
        file->is_synthetic = is_core_file(name);
        if (S_ISDIR(status.st_mode))
            add_folder(files, name);
        else
            list_add(files, file);
        return;
    }
    int error = errno;
    long pid = name[strspn(name, "0123456789")] ? 0 : strtol(name, NULL, 10);
    if (pid <= 0 || pid > INT_MAX)
        fail("%s: %s%s", name, strerror(error),
             error == ENOENT
                 ? "; a run with PROFPLUG set writes profplug.PROGRAM.PID.prof where it starts"
                 : "");
    add_process(files, (pid_t)pid, search);
}

static struct list without_repeats(const struct list *files) {
    struct list distinct = {0};
    struct map seen = {0};
    LIST_EACH (struct recording_file, file, files) {
        struct stat status = {0};
        bool exists = stat(file->path, &status) == 0;
        struct identity {
            uint64_t device, inode;
            struct recording_file *file;
        } identity = {status.st_dev, status.st_ino, file};
        const struct identity *first = MAP_INTERN(&seen, &identity, file);
        if (!exists || first->file == file)
            list_add(&distinct, file);
    }
    return distinct;
}

/* Identifies one run of a process, and says when a recording of it was taken. */
struct latest {
    int64_t pid;
    uint64_t started_ns;
    pp_ticks taken;
};

/* The result's pid is 0 if the file is not a recording. */
static struct latest moment_of(const struct recording_file *file) {
    struct pp_header header = {0};
    if (!is_recording(file->path) ||
        file_read_start(file->path, &header, sizeof header) != sizeof header)
        header.pid = 0;
    return (struct latest){header.pid, header.start_realtime_ns,
                           header.state == PP_SNAPSHOT ? header.ended : UINT64_MAX};
}

/* A snapshot beside a later recording of its process would count the same events twice. */
static struct list without_old_snapshots(const struct list *files) {
    struct latest *moments = NEW_ARRAY(struct latest, files->count);
    struct map runs = {0};
    LIST_EACH (const struct recording_file, file, files) {
        moments[file_at] = moment_of(file);
        struct latest *latest = MAP_INTERN(&runs, &moments[file_at], taken);
        latest->taken = MAX(latest->taken, moments[file_at].taken);
    }
    struct list kept = {0};
    LIST_EACH (const struct recording_file, file, files) {
        const struct latest *moment = &moments[file_at], *latest = MAP_FIND(&runs, moment, taken);
        bool is_old = moment->pid && moment->taken < latest->taken;
        if (is_old && !file->in_folder)
            notice("%s is an earlier snapshot of a process that is named again; what they share "
                   "counts twice, and `profplug diff` would compare them",
                   file->path);
        if (!is_old || !file->in_folder)
            list_add(&kept, file);
    }
    if (kept.count < files->count)
        notice("left out %s, in favour of later recordings of the same processes",
               format_plural((int64_t)(files->count - kept.count), "snapshot"));
    return kept;
}

struct list list_recordings(const struct list *names, unsigned search) {
    struct list files = {0};
    LIST_EACH (const char, name, names)
        add_name(&files, name, search);
    LIST_EACH (const struct recording_file, file, &files) {
        if (!(search & FIND_ANY_PROCESS))
            refuse_synthetic(file);
        if (file->is_synthetic && file->pid && !may_inspect(task_live_thread(file->pid)))
            fail("process %d is not recording, and its threads may not be looked into: that takes "
                 "the right to trace it. Try as root, or with kernel.yama.ptrace_scope set to 0",
                 file->pid);
    }
    return without_repeats(&files);
}

struct list locate_recordings(const struct list *names, unsigned search) {
    struct list files = list_recordings(names, search);
    return without_old_snapshots(&files);
}

bool open_or_leave_out(struct recording *recording, const struct recording_file *file,
                       const struct list *files, struct list *left_out) {
    const char *failure = recording_open(recording, file);
    if (!failure)
        return true;
    if (!file->in_folder || left_out->count + 1 == files->count)
        fail("%s: %s", file->path, failure);
    list_add(left_out, text_format("%s was left out: %s", file->path, failure));
    notice("going on without %s: %s", file->path, failure);
    return false;
}
