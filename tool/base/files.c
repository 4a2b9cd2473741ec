#include "base/files.h"

#include "base/text.h"
#include "base/units.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

size_t file_read_start(const char *path, void *bytes, size_t size) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    size_t count = fread(bytes, 1, size, file);
    fclose(file);
    return count;
}

int64_t file_modified_ns(const struct stat *status) {
    return status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
}

const char *path_from_here(const char *path) {
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    return length > 1 && strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                 : path;
}

const char *path_without_deleted(const char *path) {
    return text_copy(path,
                     strlen(path) - (text_matches(path, "* (deleted)") ? strlen(" (deleted)") : 0));
}
