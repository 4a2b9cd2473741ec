/* What browser.c needs of each browser. */
#ifndef TESTSUITE_EXPORTS_DRIVER_H
#define TESTSUITE_EXPORTS_DRIVER_H

#include "exports/browser.h"

struct key {
    const char *name;
    int windows_code;
    const char *webdriver_value;
};

struct driver {
    void (*start)(void);
    /* Returns what went wrong in its pages, or "". */
    const char *(*stop)(void);
    void (*load)(const char *address);
    /* The string that a promise gives. */
    char *(*await)(const char *promise);
    void (*press)(const struct key *key);
    void (*type)(const char *text);
    /* `point` is the JSON members x and y. */
    void (*click)(const char *point);
    void (*set_width)(int pixels);
    void (*prefer_dark)(void); /* or NULL */
};

extern const struct driver chromium, firefox;

#endif
