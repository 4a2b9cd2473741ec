/* The HTML report's controls, as its tests use them. */
#ifndef TESTSUITE_EXPORTS_PAGE_H
#define TESTSUITE_EXPORTS_PAGE_H

#include "exports/browser.h"

/* What the line under the flame graph says. */
#define expect_pointing_at(function, figures)                                                      \
    expect_text(texts_of("#flame-detail code, #flame-detail strong"),                              \
                formatted("%s|%s", function, figures))

void choose_counter(const char *name);
const char *lit_counter(void);
/* At a share of the flame graph's width, in one of its rows. */
void click_frame(double across, int row);
const char *colour_at(double across, int row);
/* The texts of a column of the table with this id, joined by "|". */
const char *column_of(const char *table, const char *title);
void sort_by(const char *table, const char *title);
/* Takes the place of what the table's filter had. */
void filter_by(const char *table, const char *text);

#endif
