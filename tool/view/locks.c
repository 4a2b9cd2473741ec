#include "view/report.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "view/time_table.h"

#include <inttypes.h>
#include <sys/param.h>

enum { PLACE_COLUMNS = 72 }; /* the columns left after a label and a time */

static const char *quantiles_text(const struct distribution *times) {
    return text_format(
        "median %s, p99 %s, max %s", format_duration(distribution_quantile(times, 0.5)),
        format_duration(distribution_quantile(times, 0.99)), format_duration(times->longest_ns));
}

/* Only an rwlock has modes to tell apart. */
static const char *label_for(const struct lock_class *lock_class, size_t mode, const char *plain,
                             const char *writers, const char *readers) {
    if (lock_class->kind != PP_LOCK_RWLOCK)
        return plain;
    return mode == PP_SHARED ? readers : writers;
}

static void add_places(struct table *table, const char *label, const struct list *places,
                       size_t shown, size_t columns) {
    int64_t rest_ns = 0;
    LIST_EACH (const struct place, place, places)
        if (place_at < shown || places->count == shown + 1)
            TABLE_ADD(table, place_at ? "" : label, format_duration(place->value),
                      place_text_with_callers(place, columns));
        else
            rest_ns += place->value;
    if (rest_ns)
        TABLE_ADD(table, "", format_duration(rest_ns),
                  text_format("%zu other lines", places->count - shown));
}

static void add_blame(struct table *table, const struct lock_class *lock_class,
                      const struct contention *contention, size_t shown, size_t columns) {
    for (size_t mode = PP_EXCLUSIVE; mode <= PP_SHARED; mode++)
        add_places(table, label_for(lock_class, mode, "held by", "held to write", "held to read"),
                   &contention->blamed[mode], shown, columns);
    if (contention->unheld_ns)
        TABLE_ADD(table, "no holder", format_duration(contention->unheld_ns),
                  lock_class->flags & PP_LOCK_PROCESS_SHARED
                      ? "(wake-up, or a process whose recording was not read with this)"
                      : "(wake-up, scheduling)");
}

/* What holders or signallers did while others waited, which only `wall` records. */
static void add_holder_activity(struct table *table, const struct report *report,
                                const struct lock_class *lock_class, size_t shown, size_t columns) {
    struct list times = times_behind_class(report->model, lock_class);
    LIST_EACH (const struct line_time, time, &times) {
        if (time_at == shown || (!report->all && time->ns < lock_class->totals.wait_ns / 20))
            break;
        const char *cause = line_time_cause(time);
        TABLE_ADD(
            table,
            time_at                    ? ""
            : lock_class->is_condition ? "waker was"
                                       : "holder was",
            format_duration(time->ns),
            text_format("[%s]  %s", cause, line_time_place(time, columns - text_width(cause) - 4)));
    }
}

static void add_times(struct table *table, const struct lock_class *lock_class,
                      const struct contention *contention) {
    for (size_t mode = 0; mode < LOCK_MODES; mode++) {
        const struct distribution *times = lock_class->times[mode];
        const struct lock_totals *totals = &contention->totals[mode];
        if (times[PP_WAITS].count)
            TABLE_ADD(table, label_for(lock_class, mode, "waits", "write waits", "read waits"),
                      format_duration(totals->wait_ns), quantiles_text(&times[PP_WAITS]));
        if (times[PP_HOLDS].count)
            TABLE_ADD(table, label_for(lock_class, mode, "holds", "write holds", "read holds"),
                      format_duration(totals->hold_ns), quantiles_text(&times[PP_HOLDS]));
    }
}

static void show_lock_heading(const struct lock_class *lock_class) {
    const struct lock_totals *totals = &lock_class->totals;
    const char *waits = text_format("%s of %s contended", format_count(totals->contended),
                                    format_count(totals->locked));
    if (lock_class->is_condition)
        waits = format_plural(totals->locked, "wait");
    else if (lock_class->has_only_waits)
        waits = text_format("%s contended", format_count(totals->contended));
    if (totals->timed_out)
        waits = text_format("%s, %s timed out", waits, format_count(totals->timed_out));
    if (totals->try_failed)
        waits = text_format("%s, %s failed a try", waits, format_count(totals->try_failed));
    const char *where = location_text(lock_class->file, lock_class->line);
    screen_say(STYLE_NAME, 2, "%s  %s%swaited %s: %s", lock_class_title(lock_class), where,
               *where ? "  " : "", format_duration(totals->wait_ns), waits);
}

/* A wait is counted only when it ends, so one that is stalling the program now is in none of the
   figures. */
static void show_unfinished_waits(const struct model *model) {
    const struct thread *longest = NULL;
    int64_t count = 0;
    LIST_EACH (const struct process, process, &model->processes)
        LIST_EACH (const struct thread, thread, &process->threads) {
            if (!thread_awaits_lock(thread))
                continue;
            if (!count++ ||
                claim_age_ns(thread, thread->awaited) > claim_age_ns(longest, longest->awaited))
                longest = thread;
        }
    if (!longest)
        return;
    screen_say(STYLE_SUSPECT, 2,
               "%s still waiting, %sfor %s%s; `profplug stacks` shows who holds it",
               format_plural(count, "thread"), count > 1 ? "the first " : "",
               lock_claim_text(longest->awaited), claim_age_text(longest, longest->awaited));
}

void show_contention(const struct report *report) {
    const struct model *model = report->model;
    int64_t locked = model_counter(model, COUNTER_LOCK_COUNT)->total.value;
    int64_t wait_ns = model_counter(model, COUNTER_LOCK_WAIT)->total.value;
    int64_t contended = model_counter(model, COUNTER_LOCK_CONTENDED)->total.value;
    if (!model_counter(model, COUNTER_LOCK_WAIT)->is_recorded)
        return;
    if (!model_counter(model, COUNTER_LOCK_COUNT)->is_recorded)
        screen_heading("Locks", "%s",
                       wait_ns ? text_format("waited %s in %s", format_duration(wait_ns),
                                             format_plural(contended, "acquisition"))
                               : "none was taken after a wait");
    else if (wait_ns)
        screen_heading("Locks", "waited %s in %s of %s", format_duration(wait_ns),
                       format_count(contended), format_plural(locked, "acquisition"));
    else
        screen_heading("Locks", "%s, none after a wait", format_plural(locked, "acquisition"));
    show_unfinished_waits(model);

    struct lock_filter filter = report->locks;
    filter.order = BY_WAIT;
    filter.min_wait_ns = MAX(filter.min_wait_ns, report->all ? 1 : wait_ns / 100 + 1);
    struct list classes = ranked_lock_classes(model, &filter);
    LIST_EACH (const struct lock_class, lock_class, &classes) {
        if (lock_class_at == report_rows(report, 3))
            break;
        struct contention contention = contention_of(lock_class);
        struct table table = {{"", ">", ""}, .indent = 4};
        show_lock_heading(lock_class);
        add_blame(&table, lock_class, &contention, report->all ? SIZE_MAX - 1 : 2,
                  screen_room(PLACE_COLUMNS));
        add_holder_activity(&table, report, lock_class, report_rows(report, 3),
                            screen_room(PLACE_COLUMNS));
        add_times(&table, lock_class, &contention);
        table_print(&table);
    }
}

/* ---- Every figure ---- */

static bool has_holds(const struct report *report) {
    return model_counter(report->model, COUNTER_LOCK_HOLD)->is_recorded;
}

static struct table new_lock_table(const struct report *report) {
    if (!has_holds(report))
        return (struct table){{">CONTENDED", ">WAIT", ">MAX", "LOCK"}, .indent = 2};
    return (struct table){
        {">LOCKED", ">CHANGED", ">CONTENDED", ">WAIT", ">HOLD", ">MEAN", ">MAX", "LOCK"},
        .indent = 2};
}

static void add_lock_row(struct table *table, const struct report *report,
                         const struct lock_class *lock_class, const struct lock_totals *totals,
                         const char *name) {
    const char *contended = format_count(totals->contended),
               *wait = format_duration(totals->wait_ns);
    if (!has_holds(report))
        TABLE_ADD(table, contended, wait, format_duration(totals->longest_wait_ns), name);
    else if (lock_class->has_only_waits)
        TABLE_ADD(table, "-", "-", contended, wait, "-", "-", "-", name);
    else
        TABLE_ADD(table, format_count(totals->locked), format_count(totals->changed), contended,
                  wait, format_duration(totals->hold_ns),
                  format_duration(totals->locked > 0 ? totals->hold_ns / totals->locked : 0),
                  format_duration(totals->longest_hold_ns), name);
}

static const char *type_text(enum pp_lock_kind kind, uint32_t flags) {
    return text_format("%s%s%s%s%s", flags & PP_LOCK_ROBUST ? "robust " : "",
                       flags & PP_LOCK_PROCESS_SHARED ? "process-shared " : "",
                       flags & PP_LOCK_PRIORITY_INHERIT ? "priority-inheriting " : "",
                       flags & PP_LOCK_PRIORITY_PROTECT ? "priority-protected " : "",
                       lock_kind_name(kind));
}

static struct map misused_classes(const struct model *model) {
    struct map classes = {0};
    LIST_EACH (const struct problem, problem, &model->problems.entries)
        LIST_EACH (const struct problem_step, step, &problem->steps)
            if (!pp_is_warning(problem->kind))
                MAP_INTERN(&classes, step, lock_name);
    return classes;
}

static void show_class_table(const struct report *report) {
    struct list classes = ranked_lock_classes(report->model, &report->locks);
    struct map misused = misused_classes(report->model);
    struct table table = new_lock_table(report);
    size_t shown = report_rows(report, 8);
    bool has_many = false;
    LIST_EACH (const struct lock_class, lock_class, &classes) {
        if (lock_class_at == shown)
            break;
        has_many |= lock_class->lock_count > 1;
        struct problem_step wanted = {.lock_class = lock_class};
        bool is_plain = lock_class->kind == PP_LOCK_MUTEX && !lock_class->flags;
        const char *type = type_text(lock_class->kind, lock_class->flags);
        add_lock_row(&table, report, lock_class, &lock_class->totals,
                     text_format("%s%s%s%s", lock_class_title(lock_class), is_plain ? "" : ", ",
                                 is_plain ? "" : type,
                                 MAP_FIND(&misused, &wanted, lock_name) ? ", misused" : ""));
    }
    if (classes.count)
        screen_heading("Each lock", "with its %s (--lock NAME opens one up)",
                       has_holds(report) ? "mean and longest hold" : "longest wait");
    else if (ranked_lock_classes(report->model, &(struct lock_filter){0}).count)
        screen_heading("Each lock", "none passes the filter; lower or drop the --min options");
    table_print(&table);
    screen_more(shown, classes.count, "lock");
    if (has_many)
        screen_say(STYLE_FAINT, 2, "A number in parentheses is how many locks the row adds up.");
}

static void show_condition_table(const struct report *report) {
    struct list conditions = ranked_conditions(report->model, &report->locks);
    struct table table = {{">WAITS", ">TIMED OUT", ">WAITED", ">MAX", "CONDITION", "MOSTLY IN"},
                          .indent = 2};
    size_t shown = report_rows(report, 3);
    LIST_EACH (const struct lock_class, condition, &conditions) {
        if (condition_at == shown)
            break;
        const struct lock_totals *totals = &condition->totals;
        struct list waiters = contention_of(condition).waiters[PP_CONDITION];
        TABLE_ADD(&table, format_count(totals->locked), format_count(totals->timed_out),
                  format_duration(totals->wait_ns), format_duration(totals->longest_wait_ns),
                  short_name(lock_class_title(condition), 32),
                  waiters.count ? place_text(waiters.items[0]) : "");
    }
    if (conditions.count)
        screen_heading("Condition waits",
                       "until signalled; taking the mutex back counts for the mutex");
    table_print(&table);
    screen_more(shown, conditions.count, "condition");
}

static void show_semaphore_table(const struct report *report) {
    struct list semaphores = ranked_semaphores(report->model, &report->locks);
    struct table table = {
        {">POSTS", ">TAKEN", ">BLOCKED", ">WAITED", ">MAX", "SEMAPHORE", "MOSTLY IN"}, .indent = 2};
    size_t shown = report_rows(report, 3);
    LIST_EACH (const struct lock_class, semaphore, &semaphores) {
        if (semaphore_at == shown)
            break;
        const struct lock_totals *totals = &semaphore->totals;
        struct list waiters = contention_of(semaphore).waiters[PP_CONDITION];
        bool is_whole = !semaphore->has_only_waits;
        TABLE_ADD(&table, is_whole ? format_count(totals->changed) : "-",
                  is_whole ? format_count(totals->locked - totals->timed_out) : "-",
                  format_count(totals->contended + totals->timed_out),
                  format_duration(totals->wait_ns), format_duration(totals->longest_wait_ns),
                  short_name(lock_class_title(semaphore), 32),
                  waiters.count ? place_text(waiters.items[0]) : "");
    }
    if (semaphores.count)
        screen_title("Semaphores");
    table_print(&table);
    screen_more(shown, semaphores.count, "semaphore");
}

void show_lock_tables(const struct report *report) {
    show_class_table(report);
    show_condition_table(report);
    show_semaphore_table(report);
}

/* ---- One class, opened up ---- */

static const char *member_text(const struct lock *lock) {
    const struct lock_class *lock_class = lock->lock_class;
    if (lock_class->is_static)
        return lock->name;
    struct place first_use = place_of_lock_use(lock->first_use);
    return lock->address ? text_format("0x%" PRIx64 ", first used in %s", lock->address,
                                       place_text(&first_use))
                         : "all others";
}

static void show_members(const struct report *report, const struct lock_class *lock_class) {
    struct list locks = ranked_locks(lock_class, &report->locks);
    struct table table = new_lock_table(report);
    size_t shown = report_rows(report, 20);
    LIST_EACH (const struct lock, lock, &locks)
        if (lock_at < shown)
            add_lock_row(&table, report, lock_class, &lock->totals, member_text(lock));
    putchar('\n');
    table_print(&table);
    screen_more(shown, locks.count, "lock");
}

static void show_class(const struct report *report, const struct lock_class *lock_class) {
    struct contention contention = contention_of(lock_class);
    struct place first_use = place_of_lock_use(lock_class->first_use);
    size_t shown = MIN(report_rows(report, 10), SIZE_MAX - 1);
    size_t columns = report->all ? SIZE_MAX : screen_room(PLACE_COLUMNS);
    screen_heading(lock_class->name, "%s", type_text(lock_class->kind, lock_class->flags));
    show_lock_heading(lock_class);
    struct table table = {{"", ">", ""}, .indent = 4};
    if (!lock_class->is_condition)
        add_blame(&table, lock_class, &contention, shown, columns);
    add_holder_activity(&table, report, lock_class, shown, columns);
    add_times(&table, lock_class, &contention);
    for (size_t mode = 0; mode < LOCK_MODES; mode++)
        add_places(&table, label_for(lock_class, mode, "waited in", "writers wait", "readers wait"),
                   &contention.waiters[mode], shown, columns);
    for (size_t mode = 0; mode < LOCK_MODES; mode++)
        add_places(&table, label_for(lock_class, mode, "held from", "writers hold", "readers hold"),
                   &contention.holders[mode], shown, columns);
    TABLE_ADD(&table, "first used", "", place_text_with_callers(&first_use, columns));
    table_print(&table);
    if (!lock_class->is_condition)
        show_members(report, lock_class);
}

bool show_lock_details(const struct report *report) {
    struct list classes = ranked_lock_classes(report->model, &report->locks);
    list_add_all(&classes, ranked_conditions(report->model, &report->locks));
    list_add_all(&classes, ranked_semaphores(report->model, &report->locks));
    LIST_EACH (const struct lock_class, lock_class, &classes)
        show_class(report, lock_class);
    return classes.count > 0;
}
