/* Uses the page in headless Chromium as a reader would. Starting a browser is the costly part, so
   one visit serves many checks. */
#include "exports/browser.h"
#include "exports/shop.h"
#include "model/paths.h"

#define LOCK_NAMES "#locks tbody tr:not(.detail) td:nth-child(2)"

enum { ROW = 20 }; /* of the flame graph, in pixels */

static void expect_pointing_at(const char *function, const char *figures) {
    expect_text(texts_of("#flame-detail code"), function);
    expect_text(texts_of("#flame-detail strong"), figures);
}

static void choose_counter(const char *name) {
    click(formatted("label:has([value=%s])", name));
}

static const char *colour_at(double across, int row) {
    return evaluate("(canvas => canvas.getContext('2d').getImageData(canvas.width * %f, %d, 1, 1)"
                    ".data)(document.querySelector('canvas'))",
                    across, row * ROW + 3);
}

static void check_findings_come_first(void) {
    expect_text(evaluate("document.querySelector('section').id"), "findings");
    expect_text(texts_of("#findings .badge"), "leak|leak|contention");
    expect_contains(texts_of("#findings dd"),
                    formatted("open_inline shop.c:%ld ← stock", shop_line("the leak")));
}

/* The page's own sums over each tree, against the report. */
static void check_totals(yajl_val report) {
    yajl_val counters = value_at(report, "counters");
    for (size_t i = 0; i < SHOP_COUNTERS; i++)
        expect_text(evaluate("(data => new CallTree(data.counters[%zu], data.functions).total[0])"
                             "(JSON.parse(byId('data').textContent))",
                             i),
                    text_at(counters->u.object.values[i], "total"));
}

/* FD_LIVE is all > main > {the hostile function 3, stock > open_inline 9}. */
static void check_zooming_by_mouse(void) {
    choose_counter("FD_LIVE");
    expect_pointing_at("all", "12 (100.0%)");
    click_at("canvas", 0.1, 2 * ROW + 5);
    expect_pointing_at(HOSTILE_TEXT, "3 (25.0%)");
    click_at("canvas", 0.9, 2 * ROW + 5);
    expect_pointing_at(HOSTILE_TEXT, "3 (25.0%)");
    click("#reset");
    click_at("canvas", 0.9, 2 * ROW + 5);
    expect_pointing_at("stock", "9 (75.0%)");
    click("#reset");
}

static void check_searching(void) {
    const char *plain = colour_at(0.9, 3);
    press("/");
    type_text("INLINE");
    expect_text(texts_of("#matches"), "1 frame, 9 (75.0%)");
    cr_expect_str_neq(colour_at(0.9, 3), plain);
    press("Enter");
    expect_pointing_at("open_inline", "9 (75.0%)");
    type_text("z");
    expect_text(texts_of("#matches"), "No match");
    press("Escape");
    expect_text(colour_at(0.9, 3), plain);

    click("#findings article:last-of-type a");
    expect_text(evaluate("document.querySelector(':checked').value"), "LOCK_BLAME");
    expect_text(texts_of("#flame-detail code"), "sell");
}

static void tab_to(const char *selector) {
    for (int presses = 0; *evaluate("document.activeElement.matches('%s')", selector) != 't';) {
        cr_assert(++presses < 60, "Tab never reaches %s", selector);
        press("Tab");
    }
}

/* The toggle event that fills it is queued, and may come after several frames. */
static void await_function_table(void) {
    for (int frames = 0; frames < 600 && !*texts_of("#functions td"); frames++)
        continue;
}

static void check_keyboard(void) {
    choose_counter("FD_USED");
    expect_pointing_at("all", "15 (100.0%)");
    press("ArrowRight");
    expect_pointing_at("all", "12 (100.0%)");
    tab_to("#flame");
    press("ArrowDown");
    press("ArrowDown");
    expect_pointing_at("stock", "9 (75.0%)");
    press("ArrowLeft");
    expect_pointing_at(HOSTILE_TEXT, "3 (25.0%)");
    press("Enter");
    press("ArrowRight");
    expect_pointing_at(HOSTILE_TEXT, "3 (25.0%)");
    press("ArrowUp");
    expect_pointing_at("main", "12 (100.0%)");
    press("Escape");
    expect_text(evaluate("byId('reset').disabled"), "true");

    tab_to("#functions summary");
    press("Enter");
    await_function_table();
    expect_text(texts_of("#functions td:nth-child(2)"), "9 (75.0%)|3 (25.0%)|0 (0.0%)|0 (0.0%)");
    tab_to(".chart");
    expect_contains(texts_of("#history output"), "12 open");
    press("Home");
    expect_text(texts_of("#history output .faint"), "at 0");
}

static void check_tables(void) {
    expect_contains(texts_of("#heap-history output"), "KiB live");
    expect_contains(texts_of("#memory td"), "live heap");
    expect_text(texts_of(LOCK_NAMES), "till_lock|" HOSTILE_TEXT "_lock");
    click("#locks th:nth-child(7) button");
    expect_text(texts_of("#locks [aria-sort=descending]"), "Locked");
    expect_text(texts_of(LOCK_NAMES), HOSTILE_TEXT "_lock|till_lock");
    press("Enter");
    expect_text(texts_of(LOCK_NAMES), "till_lock|" HOSTILE_TEXT "_lock");
    click("#locks .opener button");
    expect_contains(texts_of("#locks .detail code"), "sell|queue|");

    expect_text(texts_of("#descriptors > .panel td:nth-child(5)"), "9|3");
    click("#descriptors th:nth-child(2) button");
    expect_text(texts_of("#descriptors > .panel td:nth-child(5)"), "3|9");
}

static void check_stopwatch(yajl_val report) {
    expect_text(texts_of("#stopwatches td"),
                formatted("trading|wall|2|%s|%s",
                          format_duration(number_at(report, "stopwatches[0].total_ns")),
                          format_duration(number_at(report, "stopwatches[0].longest_ns"))));
}

static void check_names_stay_text(void) {
    expect_text(texts_of("h1"), HOSTILE_TEXT ".exe");
    expect_contains(texts_of("#each-descriptor td"), HOSTILE_TEXT "|" HOSTILE_TEXT " ");
    expect_contains(texts_of("#counters small"), HOSTILE_TEXT);
    expect_text(evaluate("document.querySelectorAll('#x, script').length"), "2");
    run_ok("iconv -f UTF-8 -t UTF-8 shop.html");
}

static void check_themes(void) {
    const char *is_dark = "getComputedStyle(document.body).backgroundColor.match(/[0-9]+/) < 128";
    const char *light_root = colour_at(0.9, 0);
    expect_text(evaluate("%s", is_dark), "false");
    browser_call("Emulation.setEmulatedMedia",
                 "\"features\":[{\"name\":\"prefers-color-scheme\",\"value\":\"dark\"}]");
    expect_text(evaluate("%s", is_dark), "true");
    cr_expect_str_neq(colour_at(0.9, 0), light_root);
    click("#theme");
    expect_text(evaluate("%s", is_dark), "false");
}

Test(html, the_page_works_offline_by_mouse_and_keyboard) {
    yajl_val report = record_shop();
    run_ok("profplug export --format html --counter MEM_MAX -o shop.html shop.prof");
    browser_open("shop.html");
    expect_pointing_at("all", "4.0 KiB");
    check_findings_come_first();
    check_totals(report);
    check_zooming_by_mouse();
    check_searching();
    check_keyboard();
    check_tables();
    check_stopwatch(report);
    check_names_stay_text();
    check_themes();
    browser_close();
}

Test(html, search_reaches_a_path_among_a_hundred_thousand) {
    build("tree", "exports/tree.c", "");
    record_ok("calls", "./tree");
    run_ok("profplug export --format html -o tree.html rec");
    browser_open("tree.html");
    expect_pointing_at("all", "131,071 (100.0%)");
    expect_text(texts_of("#findings .badge"), "not sought");
    press("/");
    type_text("left_16");
    expect_text(texts_of("#matches"), "32,768 frames, 32,768 (25.0%)");
    press("Enter");
    expect_pointing_at("left_16", "1 (0.0%)");
    click("#functions summary");
    await_function_table();
    expect_text(texts_of("#functions .more"), "Show more (21 left)");
    click("#functions input");
    type_text("right_2");
    expect_text(texts_of("#functions td.number"), "2 (0.0%)|65,534 (50.0%)");
    browser_close();
}
