#include "view/report.h"

#include "analysis/heap.h"
#include "analysis/naming.h"
#include "analysis/resident.h"
#include "base/text.h"
#include "view/table.h"

#include <sys/param.h>

/* Bars from 0 to the highest level, from the start of the run to its end. */
static const char *chart_of(const int64_t *levels, size_t count, size_t most_columns) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int64_t highest = 1;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, levels[i]);
    size_t columns = MIN(count, most_columns);
    struct list texts = {0};
    for (size_t column = 1; column <= columns; column++) {
        double part = (double)MAX(0, levels[column * count / columns - 1]) / (double)highest;
        list_add(&texts, bars[(size_t)(7 * part + 0.5)]);
    }
    return text_join(&texts, "");
}

static const char *site_note(const struct model *model, const struct heap_site *site) {
    const struct counter *live = model_counter(model, COUNTER_MEM_LIVE);
    struct list parts = {0};
    if (site->verdict == HEAP_SYSTEM)
        list_add(&parts, "kept by the library for itself");
    if (site->lost)
        list_add(&parts, site->lost == site->place.value
                             ? "all of it is lost"
                             : text_format("%s of it is lost", format_size(site->lost)));
    if (site->rise)
        list_add(&parts, text_format("rising: %s  by %s in %s",
                                     chart_of(site->levels, site->process->memory.moment_count, 16),
                                     counter_text(model, live, site->rise),
                                     format_duration(site->rise_ns)));
    return text_join(&parts, "; ");
}

static void add_site(struct table *table, const struct model *model, const struct heap_site *site) {
    static const enum style styles[] = {
        [HEAP_SYSTEM] = STYLE_FAINT, [HEAP_RISING] = STYLE_SUSPECT, [HEAP_LOST] = STYLE_BAD};
    const struct counter *live = model_counter(model, COUNTER_MEM_LIVE);
    TABLE_ADD(table, format_share(site->place.value, live->total.value),
              counter_text(model, live, site->place.value), format_count(site->place.count),
              place_text_with_callers(&site->place, screen_room(68)))
        ->style = styles[site->verdict];
    const char *note = site_note(model, site);
    if (*note)
        table_note(table, note)->style = styles[site->verdict];
}

static void show_live_heap(const struct report *report) {
    enum { FEWEST_MOMENTS = 8 };
    const struct model *model = report->model;
    const struct process *first = model->processes.items[0];
    show_counter_heading(model, model_counter(model, COUNTER_MEM_LIVE));
    if (model->processes.count == 1 && !model->selection.thread &&
        first->memory.moment_count >= FEWEST_MOMENTS)
        screen_say(STYLE_PLAIN, 2, "%s  over %s",
                   chart_of(first->memory.whole.levels, first->memory.moment_count, HEAP_MOMENTS),
                   format_duration(first->duration_ns - first->memory.history_start_ns));

    /* Suspect lines have their own quota of rows, so that the largest of the other lines always
       show too. */
    struct list sites = heap_sites(model);
    struct table table = {{">SHARE", ">AMOUNT", ">BLOCKS", "AT"}, .indent = 2};
    size_t most = report_rows(report, 5), suspects = 0, others = 0;
    LIST_EACH (const struct heap_site, site, &sites) {
        size_t *shown = site->verdict >= HEAP_RISING && !report->rows ? &suspects : &others;
        if (*shown < most) {
            ++*shown;
            add_site(&table, model, site);
        }
    }
    table_print(&table);
    screen_more(suspects + others, sites.count, "line");
}

static const char *part_note(const struct resident *sum, enum resident_part part, bool is_partial) {
    bool matters = part == RESIDENT_UNEXPLAINED && sum->parts[part] > sum->total / 20;
    return matters && is_partial ? ", which takes in the heap from before counting began" : "";
}

static void show_resident(const struct model *model) {
    struct resident sum = resident_of_all(model);
    int64_t measured = 0;
    bool is_partial = false, is_running = false;
    LIST_EACH (const struct process, process, &model->processes) {
        if (!process->memory.is_measured)
            continue;
        measured++;
        is_partial |= process->memory.is_partial;
        is_running |= process->state == PROCESS_RUNNING;
    }
    if (!measured)
        return;
    screen_heading("Resident memory", "%s %s", format_size(sum.total),
                   model->processes.count > 1
                       ? text_format("in %s, with shared pages counted in each",
                                     format_plural(measured, "process"))
                   : is_running ? "now"
                                : "at exit");
    struct table table = {{">SHARE", ">AMOUNT", "WHAT"}, .indent = 2};
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++) {
        bool is_estimate = model_counter(model, COUNTER_MEM_LIVE)->is_estimate &&
                           (part <= RESIDENT_ALLOCATOR || part == RESIDENT_UNEXPLAINED);
        if (sum.parts[part])
            TABLE_ADD(
                &table, format_share(sum.parts[part], sum.total),
                text_format("%s%s", is_estimate ? "~" : "", format_size(sum.parts[part])),
                text_format("%s%s", resident_part_text(part), part_note(&sum, part, is_partial)));
    }
    table_print(&table);
}

void show_memory(const struct report *report) {
    const struct model *model = report->model;
    const struct counter *live = model_counter(model, COUNTER_MEM_LIVE);
    const struct counter *peak = model_counter(model, COUNTER_MEM_PEAK);
    const struct counter *mapped = model_counter(model, COUNTER_MAP_LIVE);
    if (live->is_recorded) {
        show_live_heap(report);
        /* A peak that is barely above the final level would only repeat the same lines. */
        if (peak->is_recorded &&
            (report->all || peak->total.value - live->total.value > peak->total.value / 10))
            show_places(report, peak);
        show_places(report, model_counter(model, COUNTER_MEM_TOTAL));
    }
    if (mapped->total.value)
        show_places(report, mapped);
    show_resident(model);
}
