/* Changing the length of the recording's file, to which the process keeps no descriptor. */
#ifndef PROFPLUG_RUNTIME_FILE_LENGTH_H
#define PROFPLUG_RUNTIME_FILE_LENGTH_H

#include <stddef.h>
#include <sys/stat.h>

/* What is needed to find the file again, even after a rename or a chroot. */
struct pp_mapped_file {
    const char *path; /* as it was created */
    const struct stat *identity;
    const char *start; /* of its mapping */
    size_t mapped_size;
};

/* Each returns 0 or a negated errno. Only within the critical section. */
long pp_lengthen_file(const struct pp_mapped_file *file, size_t least_length);
long pp_shorten_file(const struct pp_mapped_file *file, size_t length);

#endif
