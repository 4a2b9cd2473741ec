/* Downloads debug files from the servers that DEBUGINFOD_URLS names. If that is unset, no server is
   contacted. */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include <stddef.h>
#include <stdint.h>

/* The path of the file in the client's cache, or NULL. */
const char *debuginfod_fetch(const uint8_t *build_id, size_t size);

#endif
