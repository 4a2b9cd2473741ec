#include "exports/driver.h"

#include "support/formatting.h"

#include <stdlib.h>
#include <string.h>

static const struct driver *driver;

void browser_open(const char *file) {
    if (driver) {
        /* An address that differs only after the # would not load the page again. */
        driver->load("about:blank");
    } else {
        const char *name = getenv("TEST_BROWSER");
        driver = name && strcmp(name, "firefox") == 0 ? &firefox : &chromium;
        driver->start();
    }
    driver->load(formatted("file://%s/%s", getenv("SCRATCH"), file));
}

void browser_close(void) {
    expect_text(driver->stop(), "");
}

void browser_set_width(int pixels) {
    driver->set_width(pixels);
}

bool browser_prefer_dark(void) {
    if (driver->prefer_dark)
        driver->prefer_dark();
    return driver->prefer_dark;
}

char *evaluate(const char *expression, ...) {
    FORMAT_ARGUMENTS(expression);
    return driver->await(formatted(
        "new Promise(done => requestAnimationFrame(done)).then(() => %s).then(String)", text));
}

char *texts_of(const char *selector) {
    return evaluate("[...document.querySelectorAll('%s')].map(one => one.textContent).join('|')",
                    selector);
}

char *member_of(const char *selector, const char *member) {
    return evaluate("document.querySelector('%s').%s", selector, member);
}

bool has_focus(const char *selector) {
    return strcmp(evaluate("document.activeElement.matches('%s')", selector), "true") == 0;
}

void press(const char *key) {
    static const struct key known[] = {{"Tab", 9, "\\ue004"},         {"Enter", 13, "\\ue006"},
                                       {"Escape", 27, "\\ue00c"},     {"Home", 36, "\\ue011"},
                                       {"ArrowLeft", 37, "\\ue012"},  {"ArrowUp", 38, "\\ue013"},
                                       {"ArrowRight", 39, "\\ue014"}, {"ArrowDown", 40, "\\ue015"},
                                       {"Backspace", 8, "\\ue003"},   {"/", 191, "/"}};
    size_t i = 0;
    while (strcmp(known[i].name, key) != 0)
        cr_assert(++i < COUNT_OF(known), "no key %s", key);
    driver->press(&known[i]);
}

void type_text(const char *text) {
    driver->type(text);
}

void click_at(const char *selector, double across, int down) {
    member_of(selector, "scrollIntoView({block: 'center'})");
    driver->click(evaluate("(box => JSON.stringify({x: Math.round(box.x + box.width * %f), "
                           "y: Math.round(box.y + %d)}).slice(1, -1))"
                           "(document.querySelector('%s').getClientRects()[0])",
                           across, down, selector));
}

void click(const char *selector) {
    click_at(selector, 0.5, 6);
}

void go_back(void) {
    evaluate("new Promise(done => { window.addEventListener('popstate', done); history.back(); })");
}
