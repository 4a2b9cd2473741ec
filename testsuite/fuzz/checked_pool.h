/* Stands in for the command's pools, so that AddressSanitizer knows the bounds of each object. */
#ifndef FUZZ_CHECKED_POOL_H
#define FUZZ_CHECKED_POOL_H

/* Frees what the end of the command would. */
void free_all_pools(void);

#endif
