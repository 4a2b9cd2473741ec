#include "exports/page.h"

enum { ROW = 20 }; /* of the flame graph, in pixels */

void choose_counter(const char *name) {
    click(formatted("label:has([value=%s])", name));
}

const char *lit_counter(void) {
    return member_of(":checked", "value");
}

void click_frame(double across, int row) {
    click_at("canvas", across, row * ROW + 5);
}

const char *colour_at(double across, int row) {
    return evaluate("(canvas => canvas.getContext('2d').getImageData(canvas.width * %f, %d, 1, 1)"
                    ".data.join())(document.querySelector('canvas'))",
                    across, row * ROW + 3);
}

static const char *column_number(const char *table, const char *title) {
    return evaluate(
        "[...document.querySelectorAll('#%s th')].findIndex(th => th.textContent === '%s') + 1",
        table, title);
}

const char *column_of(const char *table, const char *title) {
    return texts_of(
        formatted("#%s tr:not(.detail) > td:nth-child(%s)", table, column_number(table, title)));
}

void sort_by(const char *table, const char *title) {
    click(formatted("#%s th:nth-child(%s) button", table, column_number(table, title)));
}

void filter_by(const char *table, const char *text) {
    const char *box = formatted("#%s input", table);
    click(box);
    member_of(box, "select()");
    type_text(text);
}
