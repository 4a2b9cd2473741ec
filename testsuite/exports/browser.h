/* Drives headless Chromium over its DevTools pipe, with real key and mouse events. Selectors and
   scripts go into JSON as they are, so they must hold no double quote or backslash. */
#ifndef TESTSUITE_EXPORTS_BROWSER_H
#define TESTSUITE_EXPORTS_BROWSER_H

#include "support/support.h"

/* Returns once the file, in the test's folder, has loaded. */
void browser_open(const char *file);
/* Fails the test if the page threw, logged an error or asked for anything but itself. */
void browser_close(void);

/* Sends a DevTools command, with the members of its parameters. Returns its result. */
PRINTF(2) yajl_val browser_call(const char *method, const char *parameters, ...);
/* The value of a script's expression, as a string, after a frame has been drawn. */
PRINTF(1) char *evaluate(const char *expression, ...);
/* The texts of the elements that match, joined by "|". */
char *texts_of(const char *selector);

/* `key` is as KeyboardEvent.key has it. */
void press(const char *key);
void type_text(const char *text);
void click(const char *selector);
/* At a share of the element's width, and so many pixels below its top. */
void click_at(const char *selector, double across, int down);

#endif
