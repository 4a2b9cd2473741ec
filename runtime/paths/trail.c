#include "paths/trail.h"

#include "paths/sites.h"

struct pp_trail {
    uint32_t depth;
    struct step {
        uintptr_t address; /* 0 for a gap */
        enum pp_address_kind kind;
    } steps[]; /* outermost first */
};

static PP_PER_RECORDING struct pp_map trails;

static struct pp_trail *make_trail(const struct pp_node *node) {
    struct pp_trail *trail = pp_allocate(sizeof *trail + node->depth * sizeof *trail->steps);
    if (!trail)
        return NULL;
    for (trail->depth = node->depth; node->depth; node = pp_at(node->parent)) {
        const struct pp_instruction *instruction = pp_instruction_of(node->site);
        if (instruction)
            trail->steps[node->depth - 1] = (struct step){instruction->address, instruction->kind};
    }
    return trail;
}

const struct pp_trail *pp_trail_of(const struct pp_node *node) {
    struct pp_trail *trail = pp_map_get(&trails, pp_ref_to(node));
    if (pp_likely(trail) || pp_recording_is_full())
        return trail;
    pp_enter_critical();
    if (pp_map_reserve(&trails) && (trail = make_trail(node)))
        pp_map_put(&trails, pp_ref_to(node), trail);
    pp_leave_critical();
    return trail;
}

struct pp_node *pp_follow_trail(const struct pp_trail *trail) {
    struct pp_tree *tree = &pp_local.seat->tree;
    struct pp_node *node = trail->depth ? tree->root : tree->overflow;
    for (const struct step *step = trail->steps; step < trail->steps + trail->depth; step++) {
        pp_ref site = step->address ? pp_site_at(step->address, step->kind) : 0;
        node = pp_child(tree, node, PP_INDEX_SITE, site ? site : pp_gap_site());
    }
    return node;
}
