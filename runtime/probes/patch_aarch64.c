/* The probes' machine code: each nop becomes a branch to a stub, which calls a hook. */
#include "probes/patch.h"

const size_t pp_largest_stub = 48;
const size_t pp_stub_reach = 128 << 20;

/* In hooks_aarch64.S. */
void pp_call_hook(void);

enum { X16 = 16 };

static uint32_t branch(const void *from, const void *to) {
    return 0x14000000 | ((uint32_t)(((const char *)to - (const char *)from) / 4) & 0x3ffffff);
}

/* ldr REGISTER, TARGET, for an instruction at FROM; the two must be close together. */
static uint32_t load_literal(unsigned target_register, const void *from, const void *target) {
    return 0x58000000 | (uint32_t)((const char *)target - (const char *)from) / 4 << 5 |
           target_register;
}

/* pp_call_hook finds the probe's facts behind its return address. It comes back for a plain hook,
   and goes on by itself for a tail call. */
struct stub {
    uint32_t save, load, call, restore, back;
    uint32_t function; /* 0 for a tail call */
    uint64_t hook, after_probe, call_hook;
};

void pp_write_probe(struct pp_probe *probe) {
    struct stub *stub = (struct stub *)probe->stub;
    bool is_tail = probe->kind == PP_ITEM_TAIL || probe->kind == PP_ITEM_PART_TAIL;
    *stub = (struct stub){
        .save = 0xa9bf7bf0, /* stp x16, x30, [sp, -16]! */
        .load = load_literal(X16, &stub->load, &stub->call_hook),
        .call = 0xd63f0200,    /* blr x16 */
        .restore = 0xa8c17bf0, /* ldp x16, x30, [sp], 16 */
        .back = branch(&stub->back, probe->site + probe->room),
        .function = is_tail ? 0 : probe->function,
        .hook = (uintptr_t)&probe->slots[probe->hook],
        .after_probe = (uintptr_t)(probe->site + probe->room),
        .call_hook = (uintptr_t)pp_call_hook,
    };
    probe->stub += sizeof *stub;
    __builtin___clear_cache((char *)stub, (char *)(stub + 1));
    __atomic_store_n((uint32_t *)probe->site, branch(probe->site, stub), __ATOMIC_RELEASE);
    __builtin___clear_cache((char *)probe->site, (char *)probe->site + probe->room);
}

long pp_prepare_hooks(void) {
    return 0;
}

bool pp_room_is_untouched(const uint8_t *site, size_t room) {
    return room == PP_ARM_ROOM && *(const uint32_t *)site == PP_ARM_NOP;
}

uintptr_t pp_jump_target(const uint8_t *jump) {
    uint32_t instruction = *(const uint32_t *)jump;
    if (instruction >> 26 != 0x14000000 >> 26)
        return 0;
    return (uintptr_t)(jump + ((int32_t)(instruction << 6) >> 4));
}

bool pp_fits_leaf_probe(size_t room) {
    (void)room;
    return false;
}
