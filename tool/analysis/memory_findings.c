/* Detects lost blocks, a heap that keeps rising, and allocators that the runtime cannot see. */
#include "analysis/findings.h"

#include "analysis/heap.h"
#include "analysis/resident.h"
#include "base/pool.h"
#include "base/text.h"

/* ---- Lost blocks ---- */

/* The lost blocks of one line with one chain of calling functions. A line such as xmalloc's may
   leak on purpose for one caller and by mistake for another, and a suppression must be able to tell
   them apart. */
struct loss {
    uint64_t signature;
    struct place place;
    const struct process *process;
};

static int largest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct loss *)a)->place.value,
                        ((const struct loss *)b)->place.value);
}

static struct finding *lost_finding(const struct loss *loss) {
    const struct place *place = &loss->place;
    struct finding *finding = new_finding(FINDING_LOST_MEMORY, loss->process, place->count);
    finding->title_has_count = true;
    finding->title = text_format("%s in %s from %s: never freed, and out of the program's reach",
                                 format_size(place->value), format_plural(place->count, "block"),
                                 place->function->name);
    add_step(finding, "allocated", *place);
    return finding;
}

void detect_lost_memory(const struct model *model, struct list *findings) {
    struct map losses = {0};
    LIST_EACH (const struct process, process, &model->processes)
        LIST_EACH (const struct lost_blocks, lost, &process->memory.lost) {
            struct place place = place_of(lost->path);
            struct loss wanted = {place_signature(&place), place, process};
            struct loss *loss = MAP_INTERN(&losses, &wanted, place);
            loss->place.value += lost->bytes;
            loss->place.count += lost->count;
        }
    list_sort(&losses.entries, largest_first);
    LIST_EACH (const struct loss, loss, &losses.entries)
        list_add(findings, lost_finding(loss));
}

/* ---- Rising heap ---- */

void detect_rising_heap(const struct model *model, struct list *findings) {
    enum { MOST_SITES = 5 };
    struct list sites = heap_sites(model);
    size_t count = 0;
    LIST_EACH (const struct heap_site, site, &sites) {
        if (site->verdict != HEAP_RISING || count++ >= MOST_SITES)
            continue;
        struct finding *finding = new_finding(FINDING_RISING_HEAP, site->process, 1);
        finding->title =
            text_format("the heap of %s keeps rising: by %s in %s", site->place.function->name,
                        format_size(site->rise), format_duration(site->rise_ns));
        add_step(finding, "allocated", site->place);
        list_add(findings, finding);
    }
}

/* ---- An allocator that is not seen ---- */

enum { LARGE_PROCESS = 32 << 20 };

static const char *unexplained_text(const struct process *process,
                                    const struct resident *resident) {
    const int64_t *parts = resident->parts;
    int64_t anonymous = resident->total - parts[RESIDENT_FILES] - parts[RESIDENT_OWN];
    if (process->memory.is_partial || process->losses[PP_LOSS_BLOCKS] ||
        anonymous < LARGE_PROCESS || 2 * resident->foreign <= anonymous)
        return NULL;
    return text_format("%s of %s of anonymous memory comes from an allocator that is not seen",
                       format_size(resident->foreign), format_size(anonymous));
}

/* If resident memory was not measured, only an allocator with well-known function names can be
   recognised. */
static const char *unmeasured_text(const struct process *process, const struct resident *resident) {
    if (process->memory.is_measured || process->memory.is_partial ||
        resident->allocator_mapped < LARGE_PROCESS ||
        process_total(process, COUNTER_MEM_TOTAL).value >= resident->allocator_mapped / 8)
        return NULL;
    return text_format("%s is mapped by an allocator that is not seen",
                       format_size(resident->allocator_mapped));
}

static const char *own_allocator_title(const struct process *process,
                                       const struct resident *resident) {
    bool is_blind = !(process->words & ANY_MEM_WORD);
    if (is_blind && !process->blind_spots[PP_BLIND_OWN_MALLOC])
        return NULL;
    const char *text = unexplained_text(process, resident);
    text = text ? text : unmeasured_text(process, resident);
    if (!text && is_blind)
        text = "the heap comes from an allocator that is not seen";
    return text && resident->allocator
               ? text_format("%s: %s, linked into the program", text, resident->allocator)
               : text;
}

/* With no line to point at, the program's name is what a suppression can match. */
static struct place place_of_program(const struct model *model, const struct process *process) {
    struct function function = {process->program, "", "", .name = process->program};
    struct frame frame = {POOL_COPY(function), .file = ""};
    struct path path = {model->root, POOL_COPY(frame), .depth = 1};
    return place_of(POOL_COPY(path));
}

/* Each program is reported once, since a forked server's workers would all give the same
   warning. */
void detect_own_allocators(const struct model *model, struct list *findings) {
    struct reported {
        const char *program;
        struct finding *finding;
    };
    struct map programs = {0};
    LIST_EACH (const struct process, process, &model->processes) {
        struct resident resident = resident_of(process);
        const char *title = own_allocator_title(process, &resident);
        if (!title)
            continue;
        struct reported *reported =
            MAP_INTERN(&programs, &(struct reported){.program = process->program}, finding);
        if (reported->finding) {
            reported->finding->count++;
            continue;
        }
        struct finding *finding = reported->finding =
            new_finding(FINDING_OWN_ALLOCATOR, process, 1);
        finding->title = title;
        finding->advice =
            "To count its blocks, declare its functions in a track file, as in `alloc "
            "it = my_malloc(size)` and `free my_free(it)`, and build with "
            "-fplugin-arg-profplug-track=FILE.";
        if (resident.allocator_path)
            add_step(finding, "mapped", place_of(resident.allocator_path));
        else
            add_step(finding, "in", place_of_program(model, process));
        list_add(findings, finding);
    }
}
