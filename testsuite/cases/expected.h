/* A case's expect.json, and its comparison with the recordings in ./rec. */
#ifndef TESTSUITE_EXPECTED_H
#define TESTSUITE_EXPECTED_H

#include "support/support.h"

struct trial {
    const char *label;
    const char *words;      /* the PROFPLUG value */
    const char *recordings; /* as arguments of the command */
    const char *functions;  /* the program's own, each between newlines */
    yajl_val wanted;
    /* The runtime is the checked one, and the words may not be those that the case names. */
    bool checks_paths;
};

/* Fails the test if the file has an unknown key, since a misspelt one would check nothing. */
yajl_val read_expected(const char *name);
const char *unknown_key_in(yajl_val wanted); /* or NULL */
int64_t number_or(yajl_val object, const char *key, int64_t otherwise);

/* Whether a PROFPLUG value counts all that `word` does. */
bool counts(const char *words, const char *word);

void compare_recording(const struct trial *trial);

#endif
