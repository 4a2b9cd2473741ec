#include "code/module_index.h"

#include "base/text.h"

struct range {
    uint32_t start, size; /* from the start of the module */
    uint32_t function;
};

struct pp_module_index {
    size_t size, range_count;
    struct range *ranges; /* in order of address */
    struct pp_variable_list variables;
};

/* Fills in the index's arrays, or only counts their items if they are not there yet. Many functions
   mention the same variable, so repeats close together are left out. */
static void gather(const struct pp_loaded_module *module, struct pp_module_index *index) {
    static const void *recent[61];
    pp_zero(recent, sizeof recent);
    index->range_count = index->variables.count = 0;
    PP_FOR_EACH_FUNCTION(function, module) {
        for (struct pp_item_reader item = pp_read_items(pp_code_of(function));
             pp_next_item(&item);) {
            uintptr_t address = (uintptr_t)item.address;
            const void **seen = &recent[address % (sizeof recent / sizeof *recent)];
            if (item.kind == PP_ITEM_RANGE && item.size) {
                if (index->ranges)
                    index->ranges[index->range_count] = (struct range){
                        (uint32_t)(address - module->object.start), (uint32_t)item.size, function};
                index->range_count++;
            } else if (item.kind == PP_ITEM_VARIABLE && *seen != item.address) {
                *seen = item.address;
                if (index->ranges)
                    index->variables.items[index->variables.count] = *seen;
                index->variables.count++;
            }
        }
    }
}

static void sift_down(struct range *heap, size_t count, size_t parent) {
    struct range moving = heap[parent];
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * child + 1) {
        child += child + 1 < count && heap[child + 1].start > heap[child].start;
        if (heap[child].start <= moving.start)
            break;
        heap[parent] = heap[child];
    }
    heap[parent] = moving;
}

/* qsort may allocate, and this can run in a signal handler. */
static void heap_sort(struct range *ranges, size_t count) {
    for (size_t parent = count / 2; parent--;)
        sift_down(ranges, count, parent);
    while (count-- > 1) {
        struct range largest = ranges[0];
        ranges[0] = ranges[count];
        ranges[count] = largest;
        sift_down(ranges, count, 0);
    }
}

static struct pp_module_index *make_index(const struct pp_loaded_module *module) {
    struct pp_module_index counts = {0};
    gather(module, &counts);
    size_t size = sizeof counts + counts.variables.count * sizeof(void *) +
                  counts.range_count * sizeof(struct range);
    struct pp_module_index *index = pp_map_pages(size);
    if (!index)
        return NULL;
    index->size = size;
    index->variables.items = (const struct pp_lock_variable **)(index + 1);
    index->ranges = (struct range *)(index->variables.items + counts.variables.count);
    gather(module, index);
    heap_sort(index->ranges, index->range_count);
    return index;
}

static const struct pp_module_index *index_of(struct pp_loaded_module *module) {
    static const struct pp_module_index empty;
    if (!pp_load(&module->index)) {
        pp_enter_critical();
        if (!module->index)
            pp_publish(&module->index, make_index(module));
        pp_leave_critical();
    }
    return module->index ? module->index : &empty;
}

uint32_t pp_function_at(struct pp_loaded_module *module, uintptr_t address) {
    const struct pp_module_index *index = index_of(module);
    uintptr_t offset = address - module->object.start;
    size_t low = 0;
    for (size_t high = index->range_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (index->ranges[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    const struct range *range = low ? &index->ranges[low - 1] : NULL;
    return range && offset - range->start < range->size ? range->function : 0;
}

uintptr_t pp_entry_of(const struct pp_code *code) {
    struct pp_item_reader item = pp_read_items(code);
    while (pp_next_item(&item) && item.kind != PP_ITEM_RANGE)
        continue;
    return (uintptr_t)item.address;
}

struct pp_variable_list pp_lock_variables_of(struct pp_loaded_module *module) {
    return index_of(module)->variables;
}

void pp_drop_module_index(struct pp_loaded_module *module) {
    if (module->index)
        pp_unmap_pages(module->index, module->index->size);
    module->index = NULL;
}
