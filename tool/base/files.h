/* Small helpers for files and their paths. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* Reads up to `size` bytes from the start of a file, and returns how many. It reads none unless the
   file is a regular one, since opening a device or a pipe can block or have effects. */
size_t file_read_start(const char *path, void *bytes, size_t size);

int64_t file_modified_ns(const struct stat *status);

/* The path relative to the working folder if it lies below that, and otherwise unchanged. */
const char *path_from_here(const char *path);
/* A copy of a mapped file's path, without the " (deleted)" that the kernel may have added. */
const char *path_without_deleted(const char *path);

#endif
