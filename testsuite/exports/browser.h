/* Drives a headless browser with real key and mouse events: Chromium, or Firefox if TEST_BROWSER
   says "firefox". Selectors and scripts go into JSON as they are, so they must hold no double quote
   or backslash. */
#ifndef TESTSUITE_EXPORTS_BROWSER_H
#define TESTSUITE_EXPORTS_BROWSER_H

#include "support/support.h"

/* Loads a file of the test's folder afresh, and returns once it has. A #view may follow its name.
 */
void browser_open(const char *file);
/* Fails the test if a page threw, logged an error or asked for anything but itself. */
void browser_close(void);
void browser_set_width(int pixels);
/* Makes it the system's theme. Returns false in a browser that cannot be told. */
bool browser_prefer_dark(void);

/* The value of a script's expression, as a string, after a frame has been drawn. */
PRINTF(1) char *evaluate(const char *expression, ...);
/* The texts of the elements that match, joined by "|". */
char *texts_of(const char *selector);
/* A member of the first element that matches, such as "value". */
char *member_of(const char *selector, const char *member);
bool has_focus(const char *selector);

/* `key` is as KeyboardEvent.key has it. */
void press(const char *key);
void type_text(const char *text);
void click(const char *selector);
/* At a share of the element's width, and so many pixels below its top. */
void click_at(const char *selector, double across, int down);
/* To the page's earlier view. */
void go_back(void);

#endif
