#include "probes/tail_calls.h"

#include "code/machine.h"
#include "code/module_index.h"
#include "probes/choice.h"
#include "slow/slow.h"

enum { MOST_FUNCTIONS = 64 };

struct chain {
    uint32_t count;
    bool has_jump;
    uint32_t functions[MOST_FUNCTIONS]; /* the chosen one, and all that its call may end in */
};

static bool add_to_chain(struct chain *chain, uint32_t function) {
    for (uint32_t i = 0; i < chain->count; i++)
        if (chain->functions[i] == function)
            return true;
    if (!function || chain->count == MOST_FUNCTIONS)
        return false;
    chain->functions[chain->count++] = function;
    return true;
}

/* False if some jump goes through a pointer, or out of the module. */
static bool follow_jumps(struct pp_loaded_module *module, struct chain *chain) {
    for (uint32_t i = 0; i < chain->count; i++) {
        for (struct pp_item_reader item = pp_read_items(pp_code_of(chain->functions[i]));
             pp_next_item(&item);) {
            if (item.kind != PP_ITEM_TAIL && item.kind != PP_ITEM_PART_TAIL)
                continue;
            uintptr_t target =
                pp_direct_jump_target(&module->object.image, (uintptr_t)item.address + item.size);
            chain->has_jump = true;
            if (!add_to_chain(chain, target ? pp_function_at(module, target) : 0))
                return false;
        }
    }
    return true;
}

void pp_plan_slow_calls(struct pp_loaded_module *module) {
    static struct chain chain;
    PP_FOR_EACH_FUNCTION(number, module) {
        struct pp_loaded_function *function = pp_function_numbered(number);
        if (!(function->wanted_for & PP_WORD_SLOW))
            continue;
        chain.functions[0] = number;
        chain.count = 1;
        chain.has_jump = false;
        bool is_followed = follow_jumps(module, &chain);
        for (uint32_t i = 1; is_followed && i < chain.count; i++)
            pp_function_numbered(chain.functions[i])->wanted_for |= PP_ENDS_SLOW_CALLS;
        function->wanted_for |= is_followed && chain.has_jump ? PP_FOLLOWS_TAIL_CALLS : 0;
        struct pp_slow_subject *subject = pp_slow_subject_for(number, 0);
        if (subject)
            subject->may_be_cut_short = !is_followed;
    }
}
