#include "view/json_parts.h"

#include "analysis/heap.h"
#include "analysis/resident.h"

static void write_history(yajl_gen json, const char *key, const struct memory *memory,
                          const int64_t *levels) {
    json_begin_object(json, key);
    json_integer(json, "start_ns", memory->history_start_ns);
    json_integer(json, "slot_ns", memory->slot_ns);
    json_begin_array(json, "bytes");
    for (size_t i = 0; i < memory->moment_count; i++)
        json_integer(json, NULL, levels[i]);
    json_end_array(json);
    json_end_object(json);
}

static void write_site(yajl_gen json, const struct heap_site *site) {
    write_place(json, &site->place);
    json_string(json, "verdict", heap_verdict_name(site->verdict));
    json_integer(json, "live", site->place.value);
    json_integer(json, "blocks", site->place.count);
    json_integer(json, "lost", site->lost);
    json_integer(json, "rise", site->rise);
    if (site->process)
        write_history(json, "history", &site->process->memory, site->levels);
}

void write_heap_sites(yajl_gen json, const struct model *model) {
    struct list sites = heap_sites(model);
    JSON_OBJECTS(json, "heap_sites", &sites, write_site);
}

void write_process_memory(yajl_gen json, const struct process *process) {
    if (process->memory.moment_count)
        write_history(json, "heap_history", &process->memory, process->memory.whole.levels);
    if (!process->memory.is_measured)
        return;
    struct resident resident = resident_of(process);
    json_begin_object(json, "resident");
    json_integer(json, "total", resident.total);
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++)
        json_integer(json, resident_part_name(part), resident.parts[part]);
    json_end_object(json);
}
