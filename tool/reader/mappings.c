#include "reader/mappings.h"

#include "base/pool.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int read_mappings(pid_t pid, struct list *mappings) {
    FILE *maps = fopen(text_format("/proc/%d/maps", pid), "re");
    if (!maps)
        return errno;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        int inode_at = 0, path_at = 0;
        sscanf(line, "%*s rw-s %*s %*s %n%*s %n", &inode_at, &path_at);
        if (!path_at)
            continue;
        struct mapping *mapping = NEW(struct mapping);
        mapping->inode = strtoull(line + inode_at, NULL, 10);
        mapping->path = text_copy(line + path_at, strcspn(line + path_at, "\n"));
        list_add(mappings, mapping);
    }
    free(line);
    fclose(maps);
    return 0;
}

bool process_maps_inode(pid_t pid, ino_t inode) {
    struct list mappings = {0};
    read_mappings(pid, &mappings);
    LIST_EACH (const struct mapping, mapping, &mappings)
        if (mapping->inode == inode)
            return true;
    return false;
}
