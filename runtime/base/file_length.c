#include "base/file_length.h"

#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>

struct search {
    const struct pp_mapped_file *file;
    struct stat found;
    long error;
};

/* Whether PATH names the recording. Another file may have taken its name, and must not be
   touched. */
static bool leads_to_file(struct search *search, const char *path) {
    const struct stat *identity = search->file->identity;
    long result = pp_syscall(SYS_newfstatat, AT_FDCWD, path, &search->found, AT_SYMLINK_NOFOLLOW);
    search->error = result == -EACCES ? result : search->error;
    return result == 0 && search->found.st_dev == identity->st_dev &&
           search->found.st_ino == identity->st_ino;
}

/* Returns a path that leads to the file now, or null. */
static const char *find(struct search *search) {
    static char link[sizeof "/proc/self/map_files/-" + 4 * sizeof(uintptr_t)], renamed[PATH_MAX];
    const struct pp_mapped_file *file = search->file;
    if (leads_to_file(search, file->path))
        return file->path;

    /* Any process may read this link. Following it, even to a removed file, takes a privilege. */
    struct pp_text text = pp_text_in(link, sizeof link);
    pp_append(&text, "/proc/self/map_files/");
    pp_append_hex(&text, (uintptr_t)file->start);
    pp_append(&text, "-");
    pp_append_hex(&text, (uintptr_t)file->start + file->mapped_size);
    if (pp_syscall(SYS_newfstatat, AT_FDCWD, link, &search->found, 0) == 0)
        return link;
    long length = pp_syscall(SYS_readlinkat, AT_FDCWD, link, renamed, sizeof renamed - 1);
    renamed[length > 0 ? length : 0] = '\0';
    if (leads_to_file(search, renamed))
        return renamed;

    /* After a chroot there is seldom a /proc. The new root may be a folder above the file, so try
       each tail of the path. */
    for (const char *rest = file->path + 1; *rest; rest++)
        if (*rest == '/' && leads_to_file(search, rest))
            return rest;
    return NULL;
}

static long set_length(const struct pp_mapped_file *file, size_t length, bool may_shorten) {
    struct search search;
    pp_zero(&search, sizeof search);
    search.file = file;
    search.error = -ENOENT;
    const char *path = find(&search);
    if (!path)
        return search.error;
    size_t now = (size_t)search.found.st_size;
    return (may_shorten ? now > length : now < length) ? pp_syscall(SYS_truncate, path, length) : 0;
}

long pp_lengthen_file(const struct pp_mapped_file *file, size_t least_length) {
    return set_length(file, least_length, false);
}

long pp_shorten_file(const struct pp_mapped_file *file, size_t length) {
    return set_length(file, length, true);
}
