/* The heap by line, at the end and at its peak; and resident memory. */
#include "export/html.h"

#include "analysis/heap.h"
#include "analysis/resident.h"

/* Each has a colour in html/memory.js. */
enum { CHARTED_OWNERS = 5 };

static void write_heap_site(yajl_gen json, const struct heap_site *site) {
    html_place(json, &site->place);
    html_text(json, "verdict", heap_verdict_name(site->verdict));
    json_integer(json, "suspicion", site->verdict);
    json_integer(json, "blocks", site->place.count);
}

static bool is_same_line(const struct place *a, const struct place *b) {
    return a->function == b->function && a->file == b->file && a->line == b->line &&
           a->library == b->library;
}

/* A path has a history only once it holds a fair amount, so a line may have none. */
static void write_levels(yajl_gen json, const struct memory *memory, const struct place *owner) {
    int64_t levels[HEAP_MOMENTS] = {0};
    bool has_history = false;
    LIST_EACH (const struct heap_history, history, &memory->histories.entries) {
        struct place place = place_of(history->path);
        if (!is_same_line(&place, owner))
            continue;
        has_history = true;
        for (size_t i = 0; i < memory->moment_count; i++)
            levels[i] += history->levels[i];
    }
    if (!has_history)
        return;
    json_begin_array(json, "levels");
    for (size_t i = 0; i < memory->moment_count; i++)
        json_integer(json, NULL, levels[i]);
    json_end_array(json);
}

static void write_peak_owners(yajl_gen json, const struct model *model) {
    struct list owners = counter_places(model, model_counter(model, COUNTER_MEM_PEAK));
    const struct process *first = model->processes.items[0];
    json_begin_array(json, "peakOwners");
    LIST_EACH (const struct place, owner, &owners) {
        json_begin_object(json, NULL);
        html_place(json, owner);
        json_integer(json, "blocks", owner->count);
        if (owner_at < CHARTED_OWNERS && model->processes.count == 1)
            write_levels(json, &first->memory, owner);
        json_end_object(json);
    }
    json_end_array(json);
}

void html_memory(yajl_gen json, const struct model *model) {
    struct list sites = heap_sites(model);
    JSON_OBJECTS(json, "heapSites", &sites, write_heap_site);
    write_peak_owners(json, model);
    struct resident resident = resident_of_all(model);
    json_begin_array(json, "resident");
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++) {
        if (!resident.parts[part])
            continue;
        json_begin_object(json, NULL);
        html_text(json, "what", resident_part_text(part));
        json_integer(json, "bytes", resident.parts[part]);
        json_end_object(json);
    }
    json_end_array(json);
}
