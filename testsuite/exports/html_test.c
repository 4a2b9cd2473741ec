/* Uses the page in a headless browser as a reader would. Starting one is the costly part, so one
   visit serves many checks. */
#include "base/units.h"
#include "exports/page.h"
#include "exports/shop.h"

#include <signal.h>
#include <string.h>

static void check_findings_come_first(void) {
    expect_text(evaluate("document.querySelector('section').id"), "findings");
    expect_text(texts_of("#findings .badge"), "leak|leak|contention");
    expect_contains(texts_of("#findings dd"),
                    formatted("open_inline shop.c:%ld ← stock", shop_line("the leak")));
    expect_text(lit_counter(), "FD_LIVE");
    expect_contains(texts_of("#source .marked td"),
                    formatted("9|9|%ld|    return open(", shop_line("the leak")));
    expect_contains(texts_of("#uncharged"), "THREAD_LIVE");
    expect_lacks(texts_of("#counters"), "THREAD_LIVE");
}

/* The page's own sums over each tree, either way up, against the report. */
static void check_totals(yajl_val report) {
    static const struct {
        const char *name;
        enum unit unit;
    } counters[] = {{"FD_USED", UNIT_COUNT},    {"LOCK_WAIT", UNIT_NANOSECONDS},
                    {"CALL_COUNT", UNIT_COUNT}, {"MEM_TOTAL", UNIT_BYTES},
                    {"MEM_MAX", UNIT_BYTES},    {"WALL_TIME", UNIT_NANOSECONDS}};
    for (size_t i = 0; i < 2 * COUNT_OF(counters); i++) {
        const char *name = counters[i / 2].name;
        member_of(i % 2 ? "#invert" : formatted("[value=%s]", name), "click()");
        expect_text(
            member_of("#flame-detail strong", "textContent.split(' (')[0]"),
            format_value(number_at(report, "counters.%s.total", name), counters[i / 2].unit));
    }
}

/* FD_LIVE is all > main > {the hostile function 3, stock > open_inline 9}. */
static void check_zooming_by_mouse(void) {
    choose_counter("FD_LIVE");
    expect_pointing_at("all", "12 (100.0%)");
    click_frame(0.1, 2);
    expect_pointing_at(HOSTILE_TEXT, "3 (25.0%)");
    click_frame(0.9, 2);
    expect_pointing_at(HOSTILE_TEXT, "3 (25.0%)");
    click("#reset");
    cr_expect(has_focus("#flame"));
    click_frame(0.9, 2);
    expect_pointing_at("stock", "9 (75.0%)");
    expect_text(texts_of("#functions code"), "open_inline|main|stock");
    expect_contains(texts_of("#source .charged td"),
                    formatted("|9|%ld|", shop_line("= open_inline()")));
    click("#reset");
}

static void check_inverting(void) {
    click("#invert");
    click_frame(0.1, 2);
    expect_pointing_at("stock", "9 (75.0%)");
    press("ArrowUp");
    expect_pointing_at("open_inline", "9 (75.0%)");
    expect_text(column_of("functions", "With callees"), "9 (75.0%)|9 (75.0%)|9 (75.0%)");
    click("#invert");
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
    member_of("#search", "select()");
    press("Backspace");
    expect_text(colour_at(0.9, 3), plain);
}

static void check_links(void) {
    click("#findings article:last-of-type a");
    expect_text(lit_counter(), "LOCK_BLAME");
    expect_text(texts_of("#flame-detail code"), "sell");
    cr_expect(has_focus("#flame"));
    go_back();
    expect_text(lit_counter(), "FD_LIVE");
    expect_pointing_at("all", "12 (100.0%)");
    expect_text(member_of("#search", "value"), "");

    /* No counter charges the line that closed the others. */
    click("#findings dd:last-of-type a.line");
    expect_contains(texts_of("#source .marked"), "close(file);");
    go_back();
}

static void check_sending_the_view(void) {
    choose_counter("FD_USED");
    click_frame(0.9, 2);
    sort_by("functions", "Function");
    cr_expect(has_focus("#functions th button"));
    press("/");
    type_text("inline");
    browser_open(formatted("shop.html%s", evaluate("location.hash")));
    expect_text(lit_counter(), "FD_USED");
    expect_pointing_at("stock", "12 (80.0%)");
    expect_text(texts_of("#matches"), "1 frame, 12 (80.0%)");
    expect_text(texts_of("#functions code"), "main|open_inline|stock");
    choose_counter("FD_LIVE");
    expect_text(texts_of("#functions code"), HOSTILE_TEXT "|main|open_inline|stock");

    browser_open(
        "shop.html#counter=none&zoom=x.99999&source=none&line=x&functions.sort=none&at=none");
    expect_pointing_at("all", "12 (100.0%)");
    browser_open("shop.html");
}

static void tab_to(const char *selector) {
    for (int presses = 0; !has_focus(selector);) {
        cr_assert(++presses < 60, "Tab never reaches %s", selector);
        press("Tab");
    }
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
    expect_text(member_of("#reset", "disabled"), "true");

    expect_text(column_of("functions", "Own"), "9 (75.0%)|3 (25.0%)|0 (0.0%)|0 (0.0%)");
    tab_to(".chart");
    expect_contains(texts_of("#history output"), "12 open");
    press("Home");
    expect_text(texts_of("#history output .faint"), "at 0");
}

static void check_tables(void) {
    expect_contains(texts_of("#heap-history output"), "KiB live");
    expect_contains(texts_of("#memory td"), "live heap");
    expect_text(column_of("classes", "Name"), "till_lock|" HOSTILE_TEXT "_lock");
    sort_by("classes", "Locked");
    expect_text(texts_of("#locks [aria-sort=descending]"), "Locked");
    expect_text(column_of("classes", "Name"), HOSTILE_TEXT "_lock|till_lock");
    press("Enter");
    expect_text(column_of("classes", "Name"), "till_lock|" HOSTILE_TEXT "_lock");
    click("#locks .opener button");
    expect_contains(texts_of("#locks .detail code"), "sell|queue|");

    expect_text(column_of("sites", "Still open"), "9|3");
    sort_by("sites", "Opened at");
    expect_text(column_of("sites", "Still open"), "3|9");
}

static void check_waits(yajl_val report) {
    int64_t ns = number_at(report, "thread_groups[start=queue].times[cause=lock].ns");
    expect_contains(texts_of("#times td"),
                    formatted("lock: till_lock|queue shop.c:%ld|queue|%s|",
                              shop_line("*queue(") + 1, format_duration(ns)));
    expect_contains(texts_of("#causes .legend span"), "lock ");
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

static void check_narrow_window(void) {
    browser_set_width(400);
    expect_text(member_of("#search", "offsetWidth > 250"), "true");
    expect_text(member_of("html", "scrollWidth <= window.innerWidth"), "true");
}

static void check_themes(void) {
    const char *is_dark =
        "getComputedStyle(document.body).backgroundColor.match(/[0-9]+/)[0] < 128";
    const char *light_root = colour_at(0.9, 0);
    expect_text(evaluate("%s", is_dark), "false");
    if (!browser_prefer_dark())
        click("#theme");
    expect_text(evaluate("%s", is_dark), "true");
    cr_expect_str_neq(colour_at(0.9, 0), light_root);
    for (int flips = 1; flips <= 2; flips++) {
        click("#theme");
        browser_open("shop.html");
        expect_text(evaluate("%s", is_dark), flips == 1 ? "false" : "true");
    }
}

Test(html, the_page_works_offline_by_mouse_and_keyboard) {
    yajl_val report = record_shop();
    run_ok("profplug export --format html -o shop.html shop.prof");
    browser_open("shop.html");
    check_findings_come_first();
    check_totals(report);
    check_zooming_by_mouse();
    check_inverting();
    check_searching();
    check_links();
    check_sending_the_view();
    check_keyboard();
    check_tables();
    check_waits(report);
    check_stopwatch(report);
    check_names_stay_text();
    check_narrow_window();
    check_themes();

    run_ok("profplug export --format html --counter MEM_MAX --no-source -o bare.html shop.prof");
    browser_open("bare.html");
    expect_pointing_at("all", "4.0 KiB");
    expect_contains(texts_of("#source"), "--no-source");
    expect_lacks(read_file("bare.html"), "malloc(4096)");
    browser_close();
}

static void check_a_hundred_thousand_paths(void) {
    build("tree", "exports/tree.c", "");
    cr_assert(record("calls", "./tree").status == 0);
    run_ok("profplug export --format html -o tree.html rec");
    browser_open("tree.html");
    expect_pointing_at("all", "131,071 (100.0%)");
    expect_text(texts_of("#findings .badge"), "not sought");
    press("/");
    type_text("left_16");
    expect_text(texts_of("#matches"), "32,768 frames, 32,768 (25.0%)");
    press("Enter");
    expect_pointing_at("left_16", "1 (0.0%)");
    click("#invert");
    click_frame(0.01, 2);
    expect_pointing_at("left_15", "16,384 (12.5%)");
    click("#reset");

    expect_text(texts_of("#functions .more"), "Show more (21 left)");
    click("#functions .more");
    cr_expect(has_focus("#functions tr:nth-child(13)"));
    filter_by("functions", "right_2");
    expect_text(texts_of("#functions td.number"), "2 (0.0%)|65,534 (50.0%)");
    click("#invert");
    click_frame(0.1, 2);
    expect_text(texts_of("#functions td.number"), "1 (0.0%)|32,767 (25.0%)");
}

/* visit_all makes 1,000 calls with its own, and 64 of them are each a pixel wide. */
static void check_narrow_frames(void) {
    run_ok("PROFPLUG=calls,quiet,out=calls.prof ./swell && profplug export -f html -o calls.html "
           "calls.prof");
    browser_open("calls.html");
    click_frame(0.5, 2);
    press("ArrowDown");
    expect_pointing_at("large", "935 (91.9%)");
    press("ArrowRight");
    expect_pointing_at("64 narrow frames", "64 (6.3%)");
    cr_expect_str_neq(colour_at(0.97, 3), colour_at(0.97, 2));
    cr_expect_str_neq(colour_at(0.97, 3), "0,0,0,0");
    press("Enter");
    expect_pointing_at("small_000", "1 (0.1%)");
}

static void check_owners_of_the_peak(void) {
    run_ok("PROFPLUG=mem,quiet,out=heap.prof ./swell && profplug export -f html -o heap.html "
           "heap.prof");
    browser_open("heap.html");
    expect_text(texts_of("#owners code"), "load_row|keep_note");
    expect_text(column_of("owners", "Held then"), "8.0 MiB (94.1%)|512 KiB (5.9%)");
    expect_text(texts_of("#heap-history .peak"), "peak 8.5 MiB");
    expect_contains(texts_of("#heap-history output > span"),
                    "512 KiB live|load_row 0 B|keep_note 512 KiB");
    expect_text(member_of("#heap-history", "querySelectorAll('.band').length"), "2");

    run_ok("PROFPLUG=mem,quiet,out=again.prof ./swell && profplug export -f html -o two.html "
           "heap.prof again.prof");
    browser_open("two.html#counter=MEM_PEAK");
    expect_contains(texts_of("#memory h2"), "at most 8.5 MiB at once in one process");
    expect_contains(texts_of("#counter-title"), "need not have come at once");
    expect_contains(texts_of("#owners strong"), "need not have come at once");
}

static void check_comparing(void) {
    run_ok("PROFPLUG=mem,quiet,out=later.prof ./swell more && profplug diff --html -o diff.html "
           "heap.prof later.prof");
    browser_open("diff.html");
    expect_text(lit_counter(), "MEM_LIVE");
    expect_pointing_at("all", "+512 KiB");
    expect_text(texts_of("#paths td.number"), "512 KiB|1.0 MiB|+512 KiB");

    /* A function that the later run never called still has its bar. */
    choose_counter("MEM_TOTAL");
    expect_text(column_of("paths", "Change"), "+512 KiB|−8.0 MiB");
    expect_text(evaluate("(([red, , blue]) => red > blue)([%s])", colour_at(0.08, 2)), "true");
    expect_text(evaluate("(([red, , blue]) => blue > red)([%s])", colour_at(0.9, 2)), "true");
    click_frame(0.9, 2);
    expect_pointing_at("load_row", "−8.0 MiB");
    click("#paths a");
    expect_pointing_at("keep_note", "+512 KiB");
}

/* Each process of leak.c has 21 descriptors open at its end, of which 20 are a leak. */
static void check_several_processes(void) {
    build("leak", formatted("%s/examples/leak.c", getenv("SOURCE")), "");
    yajl_val report = record_ok("fd", "sh -c './leak & ./leak & ./leak & wait'");
    run_ok("profplug export --format html -o leaks.html rec");
    browser_open("leaks.html");
    expect_contains(texts_of("#descriptors h2"),
                    "63 still open, at most 21 at once in one process");
    expect_lacks(texts_of("main"), "63 at");
    expect_text(column_of("each-process", "Leaked"), "20|20|20");
    expect_text(column_of("each-process", "Most open"), "21|21|21");

    click("#each-descriptor summary");
    filter_by("open", formatted("pid %s", text_at(report, "processes[1].pid")));
    expect_text(texts_of("#open .more"), "Show more (9 left)");
    filter_by("open", formatted("leak.c:%ld", line_in_program("../../examples/leak.c", "open(")));
    expect_text(column_of("open", "Kind"), "file|file|file");
}

static void check_a_deadlock(void) {
    /* Without the alarm that would end it. */
    run_ok("sed 's/alarm(2)/alarm(0)/' $SOURCE/examples/deadlock.c >deadlock.c");
    build("deadlock", formatted("%s/deadlock.c", getenv("SCRATCH")), "");
    struct job job = start_job("PROFPLUG=lock,quiet,out=hang.prof ./deadlock");
    run_ok("until profplug stacks hang.prof 2>&1 | grep -q 'deadlock of'; do sleep 0.01; done");
    run_ok("profplug export --format html -o hang.html %d", job.pid);
    signal_job(&job, SIGKILL);
    browser_open("hang.html");
    expect_contains(texts_of("#locks h2"), "2 threads still waiting; waited ");
    expect_lacks(texts_of("#locks h2"), "waited 0");
    sort_by("waiters", "Waits for");
    expect_text(column_of("waiters", "In"), "spend deadlock.c:22|save deadlock.c:13");
    expect_contains(column_of("waiters", "Held by"), "since save deadlock.c:11|");
    expect_text(column_of("classes", "Still waiting"), "1|1");
    expect_lacks(formatted("|%s|", column_of("classes", "Waited")), "|0|");
    expect_contains(texts_of("#source .marked"), "pthread_mutex_lock(");
}

static void check_lock_wrappers_have_no_rows(void) {
    build("wrappers", "tool/wrappers.c", "");
    run_ok("PROFPLUG=lock,quiet,out=wrappers.prof ./wrappers && "
           "profplug export --format html --counter LOCK_WAIT -o wrappers.html wrappers.prof");
    browser_open("wrappers.html");
    expect_text(member_of("#functions code", "textContent"), "insert");
}

Test(html, pages_of_other_programs) {
    build("swell", "exports/swell.c", "");
    check_a_hundred_thousand_paths();
    check_narrow_frames();
    check_owners_of_the_peak();
    check_comparing();
    check_several_processes();
    check_a_deadlock();
    check_lock_wrappers_have_no_rows();
    browser_close();
}

Test(html, source_is_found_in_another_folder) {
    run_ok("mkdir old && cp $SOURCE/examples/leak.c old && $CC $PLUGIN old/leak.c -o leak && mv "
           "old new");
    cr_assert(record("fd", "./leak").status == 0);
    expect_lacks(run_ok("profplug export -f html rec"), "socket(AF_UNIX");
    const char *page = run_ok("profplug export -f html --source-dir new rec");
    expect_contains(page, "socket(AF_UNIX");
    expect_lacks(page, "#include");

    expect_contains(run("profplug export -f pprof --no-source -o x rec").err,
                    "pprof has no source in it");
    expect_contains(run("profplug diff --html --json rec rec").err, "one of --html and --json");
    expect_contains(run("profplug diff -o x rec rec").err, "that --html writes");
    expect_contains(run("profplug diff --html -o rec/* rec rec").err, "will not be overwritten");
}
