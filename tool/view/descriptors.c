#include "view/report.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "view/table.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* The last column's notes are cut to the room that the figures leave. */
struct group_table {
    const struct report *report;
    struct table table;
    size_t room;
};

enum { ROWS_WITH_NOTES = 6 };

/* Whether the first screen must also leave room for a contended lock. */
static bool shares_screen(const struct report *report) {
    return model_counter(report->model, COUNTER_LOCK_WAIT)->total.value >= NS_PER_MS;
}

static struct table_row figures_of(const struct descriptor_group *group) {
    static const enum style styles[] = {[VERDICT_LEFT_OPEN] = STYLE_SUSPECT,
                                        [VERDICT_NEVER_CLOSED] = STYLE_SUSPECT,
                                        [VERDICT_RISING] = STYLE_BAD};
    bool names_verdict = group->verdict == VERDICT_RISING || group->verdict <= VERDICT_IN_USE;
    return (struct table_row){
        {format_count((int64_t)group->descriptors.count),
         text_format("%s/%s%s%s", format_count(group->opened), format_count(group->closed),
                     names_verdict ? ", " : "", names_verdict ? verdict_name(group->verdict) : ""),
         format_duration(group->oldest_age_ns),
         group->resource ? NULL : text_fit(descriptor_kinds_text(group->kinds), 16)},
        styles[group->verdict]};
}

static void note_targets(struct group_table *view, const struct descriptor_group *group) {
    const struct descriptor *oldest = group->descriptors.items[0];
    bool are_alike = true;
    LIST_EACH (const struct descriptor, descriptor, &group->descriptors)
        are_alike &= strcmp(descriptor->target, oldest->target) == 0;
    const char *rest = are_alike ? "" : " and others";
    if (has_informative_target(oldest))
        table_note(&view->table,
                   text_format("%s%s", text_fit(oldest->target, view->room - strlen(rest)), rest));
    const char *states = socket_states_text(&group->descriptors);
    if (*states)
        table_note(&view->table, text_fit(states, view->room));
}

/* A line in a helper such as xopen() says little without its callers. */
static void note_callers(struct group_table *view, const struct list *stacks) {
    size_t shown = view->report->all ? SIZE_MAX : 2;
    LIST_EACH (const struct place, stack, stacks) {
        if (stack_at == shown) {
            table_note(&view->table,
                       text_format("and by %s",
                                   format_plural((int64_t)(stacks->count - shown), "more path")));
            break;
        }
        const char *count = format_count(stack->value);
        size_t room = view->report->all ? SIZE_MAX : view->room - strlen(count) - strlen(" from ");
        table_note(&view->table, text_format("%s from %s", count, callers_text(stack, room)));
    }
}

static void note_closers(struct group_table *view, const struct descriptor_group *group) {
    LIST_EACH (const struct place, closer, &group->closers) {
        if (closer_at == 2 && !view->report->all)
            break;
        table_note(&view->table,
                   text_format("%s%s %s %s in %s",
                               closer->value == group->closed ? "the other " : "",
                               format_count(closer->value), closer->value == 1 ? "was" : "were",
                               group->resource ? "released" : "closed", place_text(closer)));
    }
}

static void add_group(struct group_table *view, const struct descriptor_group *group) {
    bool has_notes = view->report->all || view->report->rows || !shares_screen(view->report) ||
                     view->table.rows.count < ROWS_WITH_NOTES;
    struct list stacks = descriptor_stacks(&group->descriptors);
    struct table_row row = figures_of(group);
    row.cells[group->resource ? 3 : 4] =
        stacks.count > 1
            ? place_text(&group->place)
            : place_text_with_callers(&group->place, view->report->all ? SIZE_MAX : view->room);
    table_add(&view->table, &row);
    if (!has_notes)
        return;
    if (stacks.count > 1)
        note_callers(view, &stacks);
    if (!group->resource)
        note_targets(view, group);
    note_closers(view, group);
}

static void print_groups(const struct report *report, const struct list *groups, size_t shown) {
    struct group_table view = {
        report, .table = {{">LIVE", "OPENED/CLOSED", ">OLDEST", "KIND", "OPENED AT"}, .indent = 2}};
    if (shown && ((const struct descriptor_group *)groups->items[0])->resource)
        view.table =
            (struct table){{">LIVE", "ACQUIRED/RELEASED", ">OLDEST", "ACQUIRED AT"}, .indent = 2};
    for (size_t i = 0; i < shown; i++) {
        struct table_row figures = figures_of(groups->items[i]);
        table_add(&view.table, &figures);
    }
    view.room = table_room(&view.table);
    view.table.rows.count = 0;
    for (size_t i = 0; i < shown; i++)
        add_group(&view, groups->items[i]);
    table_print(&view.table);
}

static void say_what_was_folded(const struct list *groups, size_t shown, const char *state) {
    int64_t from_startup = 0, others = 0;
    LIST_EACH (const struct descriptor_group, group, groups)
        if (group_at >= shown)
            *(group->verdict == VERDICT_STARTUP ? &from_startup : &others) +=
                (int64_t)group->descriptors.count;
    if (others)
        screen_say(STYLE_FAINT, 2, "%s more from other lines (--all lists them)",
                   format_count(others));
    if (from_startup)
        screen_say(STYLE_FAINT, 2, "%s more %s been %s since start-up (--all lists them)",
                   format_count(from_startup), from_startup == 1 ? "has" : "have", state);
}

static const char *origin_of(const struct descriptor *descriptor) {
    struct place place = place_of(descriptor->stack);
    switch (descriptor->state) {
    case PP_FD_INHERITED:
        return "(before the recording began)";
    case PP_FD_UNSEEN:
        return descriptor->has_path ? text_format("(by libc, for %s)", place_text(&place))
                                    : "(unseen)";
    case PP_FD_UNCOUNTED:
        return "(before counting started)";
    default:
        return place_text(&place);
    }
}

static void show_unseen(const struct report *report) {
    struct list unseen = {0};
    size_t count = 0;
    LIST_EACH (const struct descriptor, descriptor, &report->model->descriptors)
        if (descriptor->state == PP_FD_UNSEEN && count++ < 3)
            list_add(&unseen, text_format("%d %s%s%s", descriptor->number,
                                          text_fit(descriptor->target, screen_columns() / 2),
                                          descriptor->has_path ? " " : "",
                                          descriptor->has_path ? origin_of(descriptor) : ""));
    if (count)
        screen_say(STYLE_SUSPECT, 2, "%s more opened unseen: %s%s", format_count((int64_t)count),
                   text_join(&unseen, ", "), count > unseen.count ? ", … (--all lists them)" : "");
}

struct earlier_target {
    const char *name;
    int64_t count;
};

static int most_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct earlier_target *)a)->count,
                        ((const struct earlier_target *)b)->count);
}

/* Descriptors from before counting are not in FD_LIVE. But after `attach` they may be what has
   leaked so far, so they are summarised. */
static void show_earlier(const struct report *report) {
    struct map names = {0}, targets = {0};
    int64_t count = 0;
    LIST_EACH (const struct descriptor, descriptor, &report->model->descriptors) {
        if ((descriptor->state != PP_FD_INHERITED && descriptor->state != PP_FD_UNCOUNTED) ||
            descriptor->number <= STDERR_FILENO || !*descriptor->target)
            continue;
        struct earlier_target target = {
            .name = map_intern_text(&names, descriptor->kind == PP_KIND_FILE
                                                ? descriptor->target
                                                : descriptor_kind_name(descriptor->kind))};
        ((struct earlier_target *)MAP_INTERN(&targets, &target, count))->count++;
        count++;
    }
    list_sort(&targets.entries, most_first);
    struct list parts = {0};
    LIST_EACH (const struct earlier_target, target, &targets.entries)
        if (target_at < 3)
            list_add(&parts, text_format("%s × %s", format_count(target->count),
                                         text_fit(target->name, screen_columns() / 2)));
    if (count)
        screen_say(STYLE_PLAIN, 2, "%s more from before counting started: %s%s",
                   format_count(count), text_join(&parts, ", "),
                   targets.entries.count > parts.count ? ", … (--all lists them)" : "");
}

static void show_groups(const struct report *report, const struct list *groups, const char *state) {
    size_t suspects = 0;
    LIST_EACH (const struct descriptor_group, group, groups)
        suspects += group->verdict != VERDICT_STARTUP;
    /* Descriptors from start-up are shown only if there are no suspects for them to distract
       from. */
    size_t shown = MIN(report_rows(report, shares_screen(report) ? 4 : 15),
                       suspects && !report->all ? suspects : groups->count);
    print_groups(report, groups, shown);
    say_what_was_folded(groups, shown, state);
}

void show_descriptor_groups(const struct report *report) {
    const struct counter *used = model_counter(report->model, COUNTER_FD_USED);
    const struct counter *live = model_counter(report->model, COUNTER_FD_LIVE);
    if (!live->is_recorded) {
        if (used->is_recorded)
            show_profile(report, used, VIEW_SELF, NULL);
        return;
    }
    if (!live->total.peak && !used->total.value)
        screen_heading("Descriptors", "none opened");
    else
        screen_heading(
            "Descriptors", "%s still open%s, %s",
            live->total.value ? format_count(live->total.value) : "none",
            used->is_recorded ? text_format(" of %s opened", format_count(used->total.value)) : "",
            peak_text(report->model, live));
    struct list groups = descriptor_groups(report->model);
    show_groups(report, &groups, "open");
    show_unseen(report);
    show_earlier(report);
}

void show_resources(const struct report *report) {
    LIST_EACH (const struct resource, resource, &report->model->resources.entries) {
        int64_t live = resource->live->total.value;
        screen_heading(
            resource->name, "%s still held of %s acquired, %s", live ? format_count(live) : "none",
            format_count(resource->used->total.value), peak_text(report->model, resource->live));
        struct list groups = resource_groups(report->model, resource);
        show_groups(report, &groups, "held");
    }
}

static const char *kind_text(const struct descriptor *descriptor) {
    const char *kind = descriptor_kind_name(descriptor->kind);
    return descriptor->socket_state ? text_format("%s %s", kind, descriptor->socket_state) : kind;
}

void show_each_descriptor(const struct report *report) {
    struct table table = {{">PID", ">FD", ">AGE", "KIND", "TARGET, AND WHERE IT WAS OPENED"},
                          .indent = 2};
    LIST_EACH (const struct descriptor, descriptor, &report->model->descriptors)
        if (descriptor->state != PP_FD_CLOSED_UNSEEN)
            TABLE_ADD(&table, text_format("%d", descriptor->process->pid),
                      text_format("%d", descriptor->number),
                      descriptor->state == PP_FD_OPEN
                          ? format_duration(descriptor_age_ns(descriptor))
                          : "",
                      kind_text(descriptor),
                      text_format("%s%s%s", descriptor->target, *descriptor->target ? "  " : "",
                                  origin_of(descriptor)));
    if (table.rows.count)
        screen_title("Each open descriptor");
    table_print(&table);
}
