/* Runs programs with the runtime that compares each path that it captures with libgcc's. */
#ifndef TESTSUITE_CHECKED_H
#define TESTSUITE_CHECKED_H

#include "support/support.h"

/* As record(), for a program that must succeed with no difference in at least one path. One that
   was not built with the plugin gets the runtime as `profplug run` would give it. */
struct outcome record_checked(const char *words, const char *program, bool is_built);

int64_t paths_checked(struct outcome outcome);
/* The number that follows the first `label` in `text`. */
int64_t number_after(const char *text, const char *label);

#endif
