#include "view/top.h"

#include "analysis/functions.h"
#include "base/pool.h"
#include "base/text.h"
#include "view/report.h"
#include "view/screen.h"

#include <sys/param.h>

enum {
    FIGURES = 3,
    FIGURE_COLUMNS = 11,
    FIGURES_WIDTH = FIGURES * FIGURE_COLUMNS + 2,
    MOST_ROWS = 200
};

struct row {
    const struct place *place; /* or NULL */
    const char *name;
    int64_t value, count;
    struct movement movement;
};

struct section {
    const char *heading;
    const char *titles[FIGURES + 1];
    struct list rows; /* struct row, ranked */
    void (*describe)(const struct section *, const struct row *, const char *figures[FIGURES]);
    int64_t scale, recent_total;
    size_t shown;
};

struct look {
    struct top *top;
    const struct model *model;
    int64_t interval_ns; /* since the last, or 0 */
    struct list sections;
};

static const char *signed_text(int64_t change, const char *(*format)(int64_t)) {
    return text_format("%s%s",
                       change > 0   ? "+"
                       : change < 0 ? "-"
                                    : "",
                       format(change < 0 ? -change : change));
}

static int by_growth(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    int order = LARGER_FIRST(a->movement.since_first, b->movement.since_first);
    return order ? order : LARGER_FIRST(a->value, b->value);
}

static int by_recent(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    int order = LARGER_FIRST(a->movement.since_last, b->movement.since_last);
    return order ? order : LARGER_FIRST(a->value, b->value);
}

static struct section *add_section(struct look *look, struct section section) {
    struct section *kept = NEW(struct section);
    *kept = section;
    list_add(&look->sections, kept);
    return kept;
}

static void add_row(struct look *look, struct section *section, const char *key, struct row row) {
    struct row *kept = NEW(struct row);
    *kept = row;
    kept->movement = trend_of(&look->top->trend, key, row.value);
    section->recent_total += MAX(0, kept->movement.since_last);
    list_add(&section->rows, kept);
}

static void add_places(struct look *look, struct section *section, const struct counter *counter) {
    struct list places = counter_places(look->model, counter);
    LIST_EACH (const struct place, place, &places) {
        const char *key =
            text_format("%s %s %s %s:%d", counter->name, place->function->symbol,
                        place->library ? place->library : "", place->file, (int)place->line);
        if (place->value)
            add_row(look, section, key, (struct row){place, NULL, place->value, place->count, {0}});
    }
}

static const char *per_second(const struct look *look, int64_t change,
                              const char *(*format)(int64_t)) {
    if (!look->interval_ns)
        return "";
    double rate = (double)change * (double)NS_PER_SECOND / (double)look->interval_ns;
    return text_format(", %s a second", signed_text(whole_number(rate), format));
}

static void describe_descriptors(const struct section *section, const struct row *row,
                                 const char *figures[FIGURES]) {
    (void)section;
    figures[0] = format_count(row->value);
    figures[1] = signed_text(row->movement.since_first, format_count);
    figures[2] = signed_text(row->movement.since_last, format_count);
}

static void describe_heap(const struct section *section, const struct row *row,
                          const char *figures[FIGURES]) {
    (void)section;
    figures[0] = format_size(row->value);
    figures[1] = signed_text(row->movement.since_first, format_size);
    figures[2] = format_count(row->count);
}

static void add_level(struct look *look, enum counter_id id, struct section model_section) {
    const struct counter *counter = model_counter(look->model, id);
    if (!counter->is_recorded)
        return;
    const char *(*format)(int64_t) = counter->unit == UNIT_BYTES ? format_size : format_count;
    struct movement movement = trend_of(&look->top->trend, counter->name, counter->total.value);
    struct section *section = add_section(look, model_section);
    section->heading =
        text_format("%s: %s now, at most %s%s", section->heading, format(counter->total.value),
                    format(counter->total.peak), per_second(look, movement.since_last, format));
    add_places(look, section, counter);
    list_sort(&section->rows, by_growth);
}

static void describe_lock(const struct section *section, const struct row *row,
                          const char *figures[FIGURES]) {
    (void)section;
    figures[0] = format_duration(MAX(0, row->movement.since_last));
    figures[1] = format_duration(row->value);
    figures[2] = format_count(row->count);
}

/* A wait reaches the counters only when it ends, and the worst ones never do. */
static int64_t waiting_now_ns(const struct process *process, const struct lock_class *lock_class) {
    int64_t ns = 0;
    LIST_EACH (const struct thread, thread, &process->threads) {
        const struct lock_claim *wait = thread->awaited;
        if (wait && wait->lock_class == lock_class && wait->since_ns >= 0)
            ns += MAX(0, process->duration_ns - wait->since_ns);
    }
    return ns;
}

static void add_locks(struct look *look) {
    const struct model *model = look->model;
    const struct counter *taken = model_counter(model, COUNTER_LOCK_COUNT);
    if (!taken->is_recorded)
        return;
    struct movement movement = trend_of(&look->top->trend, taken->name, taken->total.value);
    struct section *section = add_section(
        look,
        (struct section){
            text_format("Locks: %s taken%s; %s after a wait", format_count(taken->total.value),
                        per_second(look, MAX(0, movement.since_last), format_count),
                        format_count(model_counter(model, COUNTER_LOCK_CONTENDED)->total.value)),
            {"WAIT NOW", "IN ALL", "WAITS", "LOCK, AND WHO KEPT OTHERS WAITING"},
            .describe = describe_lock});
    struct list classes = ranked_lock_classes(model, &(struct lock_filter){0});
    LIST_EACH (const struct lock_class, lock_class, &classes) {
        int64_t wait_ns =
            lock_class->totals.wait_ns + waiting_now_ns(model->processes.items[0], lock_class);
        if (!wait_ns)
            continue;
        struct contention contention = contention_of(lock_class);
        add_row(look, section,
                text_format("lock %s %s:%u", lock_class->name, lock_class->file, lock_class->line),
                (struct row){most_blamed(&contention),
                             lock_class_title(lock_class),
                             wait_ns,
                             lock_class->totals.contended,
                             {0}});
    }
    list_sort(&section->rows, by_recent);
}

static void describe_hot_path(const struct section *section, const struct row *row,
                              const char *figures[FIGURES]) {
    int64_t recent = MAX(0, row->movement.since_last);
    figures[0] = section->recent_total ? format_share(recent, section->recent_total) : "";
    figures[1] = section->scale ? format_duration(recent * section->scale) : format_count(recent);
    figures[2] =
        section->scale ? format_duration(row->value * section->scale) : format_count(row->value);
}

static void add_hot_paths(struct look *look) {
    const struct model *model = look->model;
    const struct counter *counter = model_counter(model, COUNTER_PERF_TICKS);
    if (!counter->is_recorded)
        counter = model_counter(model, COUNTER_CALL_TIME);
    if (!counter->is_recorded)
        counter = model_counter(model, COUNTER_CALL_COUNT);
    if (!counter->is_recorded)
        return;
    bool is_cpu = counter->unit == UNIT_SAMPLES;
    struct section *section =
        add_section(look, (struct section){.titles = {"SHARE NOW", "NOW", "IN ALL", "PATH"},
                                           .describe = describe_hot_path,
                                           .scale = is_cpu ? model->sample_ns
                                                           : counter->unit == UNIT_NANOSECONDS});
    add_places(look, section, counter);
    list_sort(&section->rows, by_recent);
    section->heading = text_format("%s: %s", is_cpu ? "CPU" : counter->description,
                                   counter_text(model, counter, counter->total.value));
    if (is_cpu && look->interval_ns)
        section->heading =
            text_format("%s; now %s of one core", section->heading,
                        format_share(section->recent_total * section->scale, look->interval_ns));
}

static void print_line(const struct top *top, enum style style, const char *text) {
    text = text_for_terminal(text);
    printf("%s", top->line_start);
    screen_line(style, 0, text_copy(text, text_prefix(text, top->columns - 1)));
}

static void print_cells(const struct top *top, enum style style, const char *const figures[FIGURES],
                        const char *last) {
    const char *line = "";
    for (size_t i = 0; i < FIGURES; i++)
        line = text_format("%s%*s%s", line, MAX(1, FIGURE_COLUMNS - (int)text_width(figures[i])),
                           "", figures[i]);
    print_line(top, style, text_format("%s  %s", line, last));
}

static void print_section(const struct top *top, const struct section *section) {
    size_t room = MAX(top->columns, 2 * (size_t)FIGURES_WIDTH) - FIGURES_WIDTH - 1;
    print_line(top, STYLE_PLAIN, "");
    print_line(top, STYLE_HEADING, section->heading);
    if (section->shown)
        print_cells(top, STYLE_FAINT, section->titles, section->titles[FIGURES]);
    for (size_t i = 0; i < section->shown; i++) {
        const struct row *row = section->rows.items[i];
        const char *figures[FIGURES];
        section->describe(section, row, figures);
        const char *text =
            row->name ? short_name(row->name, room / 2) : place_text_with_callers(row->place, room);
        if (row->name && row->place)
            text = text_format("%s  by %s", text, place_text(row->place));
        print_cells(top, STYLE_PLAIN, figures, text);
    }
}

/* Deals the rows out in turn, so that a long section leaves room for the others. */
static void share_rows(const struct list *sections, int64_t room) {
    for (size_t turn = 0; turn < MOST_ROWS; turn++)
        LIST_EACH (struct section, section, sections) {
            int64_t needed = turn ? 1 : 2; /* the titles come with the first */
            if (turn < section->rows.count && section->shown == turn && room >= needed) {
                section->shown++;
                room -= needed;
            }
        }
}

static void print_title(const struct top *top, const struct model *model) {
    const struct process *process = model->processes.items[0];
    int64_t threads = 0;
    LIST_EACH (const struct thread, thread, &process->threads)
        threads += !thread->is_finished;
    bool is_paused = !(process->counting & ~(uint32_t)PP_WORD_CONTROL);
    const char *problems = format_plural((int64_t)model->problems.entries.count, "problem");
    print_line(top, model->problems.entries.count ? STYLE_BAD : STYLE_HEADING,
               text_format("%s (%d): %s for %s, %s, %s", process->program, process->pid,
                           process->state == PROCESS_RUNNING ? "running" : "ran",
                           format_duration(process->duration_ns), format_plural(threads, "thread"),
                           problems));
    if (is_paused)
        print_line(top, STYLE_SUSPECT,
                   text_format("Not counting; `profplug ctl %d start` begins.", process->pid));
    else
        print_line(top, STYLE_FAINT, "NOW is since the last screen, GROWTH since the first.");
}

void show_top(struct top *top, const struct model *model) {
    const struct process *process = model->processes.items[0];
    trend_look(&top->trend);
    struct look look = {
        top, model, trend_of(&top->trend, "time", process->duration_ns).since_last, {0}};
    add_level(&look, COUNTER_FD_LIVE,
              (struct section){"Descriptors",
                               {"OPEN", "GROWTH", "NOW", "OPENED BY"},
                               .describe = describe_descriptors});
    add_locks(&look);
    add_hot_paths(&look);
    add_level(&look, COUNTER_MEM_LIVE,
              (struct section){
                  "Heap", {"LIVE", "GROWTH", "BLOCKS", "ALLOCATED BY"}, .describe = describe_heap});
    int64_t room = (int64_t)top->rows - 3;
    look.sections.count = MIN(look.sections.count, (size_t)MAX(0, room) / 2);
    share_rows(&look.sections, room - 2 * (int64_t)look.sections.count);
    print_title(top, model);
    LIST_EACH (const struct section, section, &look.sections)
        print_section(top, section);
}
