/* The records form a treap: a search tree by address that is also a heap by a hash. */
#include "heap/mappings.h"

#include "base/text.h"
#include "paths/tally.h"

static PP_PER_RECORDING pp_ref root, spares;
static PP_PER_RECORDING uint64_t newest_serial;

static struct pp_mapping *at(pp_ref ref) {
    return pp_at(ref);
}

/* Splits TREE into the mappings that start below ADDRESS and the rest. */
static void split(pp_ref tree, uintptr_t address, pp_ref *below, pp_ref *rest) {
    while (tree) {
        if (at(tree)->start < address) {
            *below = tree;
            below = &at(tree)->above;
            tree = *below;
        } else {
            *rest = tree;
            rest = &at(tree)->below;
            tree = *rest;
        }
    }
    *below = *rest = 0;
}

static pp_ref join(pp_ref lower, pp_ref upper) {
    pp_ref tree = 0, *link = &tree;
    while (lower && upper) {
        if (pp_hash_number(0, lower) > pp_hash_number(0, upper)) {
            *link = lower;
            link = &at(lower)->above;
            lower = *link;
        } else {
            *link = upper;
            link = &at(upper)->below;
            upper = *link;
        }
    }
    *link = lower ? lower : upper;
    return tree;
}

struct pp_mapping *pp_mapping_above(uintptr_t address) {
    struct pp_mapping *found = NULL;
    for (pp_ref tree = root; tree;
         tree = at(tree)->end > address ? at(tree)->below : at(tree)->above)
        found = at(tree)->end > address ? at(tree) : found;
    return found;
}

static void insert(uintptr_t low, uintptr_t high, pp_ref gauge, uint64_t serial) {
    pp_assert(low < high && (!pp_mapping_above(low) || pp_mapping_above(low)->start >= high));
    struct pp_mapping *mapping = spares ? at(spares) : pp_begin_record(sizeof *mapping);
    if (!mapping) {
        pp_lose(PP_LOSS_MAPPINGS, 1);
        return;
    }
    spares = mapping->above;
    mapping->gauge = gauge;
    mapping->serial = serial;
    mapping->below = mapping->above = 0;
    mapping->start = low;
    pp_publish(&mapping->end, high);
    pp_ref below = 0, rest = 0;
    split(root, low, &below, &rest);
    root = join(join(below, pp_ref_to(pp_finish(mapping, PP_MAPPING))), rest);
    if (gauge)
        pp_raise_gauge(gauge, &pp.header->mapped, 1, (int64_t)(high - low));
}

static void erase(struct pp_mapping *mapping) {
    pp_ref *link = &root;
    while (at(*link) != mapping)
        link = mapping->start < at(*link)->start ? &at(*link)->below : &at(*link)->above;
    *link = join(mapping->below, mapping->above);
    if (mapping->gauge)
        pp_lower_gauge(mapping->gauge, &pp.header->mapped, 1,
                       (int64_t)(mapping->end - mapping->start));
    mapping->end = 0;
    mapping->above = spares;
    spares = pp_ref_to(mapping);
}

void pp_remove_mappings(uintptr_t start, uintptr_t end, uint64_t newest) {
    if (!pp_load(&newest_serial))
        return;
    pp_enter_critical();
    struct pp_mapping *mapping = NULL;
    for (uintptr_t next = start; (mapping = pp_mapping_above(next)) && mapping->start < end;) {
        uintptr_t first = mapping->start;
        pp_ref gauge = mapping->gauge;
        uint64_t serial = mapping->serial;
        next = mapping->end;
        if (serial > newest)
            continue;
        erase(mapping);
        if (first < start)
            insert(first, start, gauge, serial);
        if (next > end)
            insert(end, next, gauge, serial);
    }
    pp_leave_critical();
}

void pp_add_mapping(uintptr_t start, uintptr_t end, pp_ref gauge) {
    pp_enter_critical();
    pp_remove_mappings(start, end, UINT64_MAX);
    insert(start, end, gauge, pp_shared_add(&newest_serial, 1));
    pp_leave_critical();
}

uint64_t pp_newest_mapping(void) {
    return pp_load(&newest_serial);
}
