#include "paths/tally.h"

#include "base/text.h"

static PP_PER_RECORDING struct pp_map gauges;

static bool is_declared(uint32_t resource) {
    return resource >= PP_HEADER_SIZE / PP_UNIT &&
           ((const struct pp_record *)pp_at(resource))->type == PP_DECLARED_RESOURCE;
}

struct pp_tally *pp_add_tally(struct pp_tree *tree, struct pp_node *node, uint32_t resource) {
    if (pp_recording_is_full())
        return NULL;
    struct pp_tally tally = {
        .record.type = PP_TALLY, .node = pp_ref_of(node), .resource = resource};
    /* A resource that can be given back needs a gauge too. Equal paths of all threads share it. */
    if (resource == PP_DESCRIPTORS || resource == PP_THREADS || resource == PP_HEAP ||
        resource == PP_MAPPED || is_declared(resource)) {
        struct pp_gauge gauge = {.record.type = PP_GAUGE, .node = tally.node, .resource = resource};
        uint64_t path = pp_hash_number(pp_path_hash(node), resource);
        tally.gauge =
            pp_ref_of(pp_add_record(&gauges, path, &gauge.record, sizeof gauge, sizeof gauge));
        if (!tally.gauge)
            return NULL;
    }
    return pp_add_record(&tree->index, pp_key(PP_INDEX_TALLY, tally.node, resource), &tally.record,
                         sizeof tally, sizeof tally);
}

void pp_count_closing(pp_ref opened, pp_ref closed, pp_ref resource) {
    struct pp_map *index = &pp_local.seat->tree.index;
    uint64_t key = pp_key(PP_INDEX_CLOSING, opened, closed);
    key = resource ? pp_hash_number(key, resource) : key;
    struct pp_closing *closing = pp_map_get(index, key);
    struct pp_closing first = {
        .record.type = PP_CLOSING, .opened = opened, .closed = closed, .resource = resource};
    if (closing || (closing = pp_add_record(index, key, &first.record, sizeof first, sizeof first)))
        pp_own_add(&closing->count, 1);
}
