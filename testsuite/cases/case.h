#ifndef TESTSUITE_CASE_H
#define TESTSUITE_CASE_H

#include <criterion/parameterized.h>

struct case_name {
    char text[64];
};

/* The folders here that have an expect.json, as Criterion's parameters. */
struct criterion_test_params all_cases(void);

/* Builds a case plain and with the plugin. Dormant, and under each of the space-separated
   PROFPLUG values, it must behave as the plain one and record what its expect.json says.
   A case that names its own `words` gets those instead. */
void check_case(const char *name, const char *flags, const char *values);

/* The same for a build with -g and no plugin, started by `profplug run`. */
void check_unbuilt_case(const char *name, const char *values);

#endif
