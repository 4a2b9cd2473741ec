#include "reader/mappings.h"

#include "base/pool.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

static struct mapping *parse_mapping(pid_t live_tid, char *line) {
    int device_at = 0, path_at = 0;
    sscanf(line, "%*s rw-s %*s %n%*s %*s %n", &device_at, &path_at);
    if (!path_at)
        return NULL;
    struct mapping *mapping = NEW(struct mapping);
    char *at = line;
    unsigned long start = strtoul(at, &at, 16), end = strtoul(at + 1, NULL, 16);
    unsigned long major = strtoul(line + device_at, &at, 16), minor = strtoul(at + 1, &at, 16);
    mapping->device = makedev(major, minor);
    mapping->inode = strtoull(at, NULL, 10);
    mapping->path = text_copy(line + path_at, strcspn(line + path_at, "\n"));
    mapping->link = text_format("/proc/%d/map_files/%lx-%lx", live_tid, start, end);
    return mapping;
}

int read_mappings(pid_t live_tid, struct list *mappings) {
    FILE *maps = fopen(text_format("/proc/%d/maps", live_tid), "re");
    if (!maps)
        return errno;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        const struct mapping *mapping = parse_mapping(live_tid, line);
        if (mapping)
            list_add(mappings, mapping);
    }
    free(line);
    fclose(maps);
    return 0;
}

static bool has_inode(const char *path, const struct mapping *mapping, struct stat *status) {
    return stat(path, status) == 0 && status->st_ino == mapping->inode;
}

/* Two containers can have a file with one path and one inode number. The plain path is preferred,
   since it outlasts the process. The link reaches even a removed file, but takes a privilege. */
const char *reach_mapped_file(pid_t live_tid, const struct mapping *mapping) {
    const char *in_its_root = text_format("/proc/%d/root%s", live_tid, mapping->path);
    struct stat here, there;
    bool is_here = has_inode(mapping->path, mapping, &here);
    if (has_inode(in_its_root, mapping, &there))
        return is_here && here.st_dev == there.st_dev ? mapping->path : in_its_root;
    if (is_here)
        return mapping->path;
    if (stat(mapping->link, &there) == 0)
        return mapping->link;

    /* After a chroot in another mount namespace, the path starts above the process's root. */
    for (const char *rest = mapping->path; *rest && (rest = strchr(rest + 1, '/'));) {
        const char *path = text_format("/proc/%d/root%s", live_tid, rest);
        if (has_inode(path, mapping, &there))
            return path;
    }
    return NULL;
}
