#ifndef TESTSUITE_CASE_H
#define TESTSUITE_CASE_H

#include <criterion/parameterized.h>

struct case_name {
    char text[64];
};

/* The folders here that have an expect.json, as Criterion's parameters. */
struct criterion_test_params all_cases(void);
/* The same in a FOLDER below this one, given with its closing slash. */
struct criterion_test_params cases_in(const char *folder);

/* Builds a case plain and with the plugin. Dormant, and under each of the space-separated
   PROFPLUG values, it must behave as the plain one and record what its expect.json says.
   A case that names its own `words` gets those instead. */
void check_case(const char *name, const char *flags, const char *values);

/* Only builds a case with the plugin, and compares what the first of its `words` records. */
void check_verdict(const char *name);

/* Like check_case, for a build with -g and no plugin, started by `profplug run`. */
void check_unbuilt_case(const char *name, const char *values);

/* To keep CI short, -O0 takes one half of the cases and LTO the other, unless CASES is set. */
void skip_unless_in_half(const char *name, unsigned half);

#endif
