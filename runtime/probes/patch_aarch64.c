/* A probe is a branch to a stub of its own, since a call would overwrite the link register. The
   architecture allows a no-op and a branch to replace each other while they are being run. */
#include "probes/patch.h"

#include "probes/hook.h"

const size_t pp_stub_reach = 128 << 20;

/* In stub_aarch64.S. */
void pp_save_and_call_hook(void);

struct shared_stub {
    uint32_t load, jump;
    uint64_t target;
};

struct stub {
    uint32_t save, call, restore, back;
    uint32_t kind;
};

#define BRANCH 0x14000000U
#define BRANCH_AND_LINK 0x94000000U

static uint32_t branch(uint32_t opcode, const void *from, const void *to) {
    return opcode | ((uint32_t)(((const char *)to - (const char *)from) / 4) & 0x3ffffff);
}

/* Makes instruction fetches see what was written. libgcc's __clear_cache would do, but linking it
   could cost the runtime its note of branch protection. */
static void publish_code(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof(uint32_t))
        __asm__ volatile("dc cvau, %0" : : "r"((const char *)start + offset) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    for (size_t offset = 0; offset < size; offset += sizeof(uint32_t))
        __asm__ volatile("ic ivau, %0" : : "r"((const char *)start + offset) : "memory");
    __asm__ volatile("dsb ish; isb" : : : "memory");
}

void pp_on_probe(enum pp_item kind, uintptr_t probe, uintptr_t link, uintptr_t sp, uintptr_t fp) {
    uintptr_t pc = kind == PP_ITEM_RESYNC ? probe : pp_strip_signature(link);
    struct pp_caller caller = {pc, sp, fp};
    if (!pp_stack_is_current() || !pp_try_recent_probe(kind, probe, caller, 0))
        pp_handle_probe(kind, probe, &caller);
}

size_t pp_size_of_stubs(size_t probe_count) {
    return sizeof(struct shared_stub) + (probe_count + 1) * sizeof(struct stub);
}

void pp_write_shared_stubs(uint8_t *stubs) {
    *(struct shared_stub *)stubs = (struct shared_stub){
        .load = 0x58000050, /* ldr x16, target */
        .jump = 0xd61f0200, /* br x16 */
        .target = (uintptr_t)pp_save_and_call_hook,
    };
    publish_code(stubs, sizeof(struct shared_stub));
}

bool pp_room_is_free(const struct pp_probe *probe) {
    return *(const uint32_t *)probe->site == PP_ARM_NOP;
}

static struct stub *stub_of(const struct pp_probe *probe) {
    return (struct stub *)(probe->stubs + sizeof(struct shared_stub)) + probe->number;
}

static void replace_instruction(uint8_t *site, uint32_t instruction) {
    __atomic_store_n((uint32_t *)site, instruction, __ATOMIC_RELEASE);
    publish_code(site, sizeof instruction);
}

void pp_insert_probe(const struct pp_probe *probe, int step) {
    struct stub *stub = stub_of(probe);
    if (step == 0) {
        *stub = (struct stub){
            .save = 0xa9bf7bf0, /* stp x16, x30, [sp, -16]! */
            .call = branch(BRANCH_AND_LINK, &stub->call, probe->stubs),
            .restore = 0xa8c17bf0, /* ldp x16, x30, [sp], 16 */
            .back = branch(BRANCH, &stub->back, probe->site + PP_ARM_ROOM),
            .kind = probe->kind,
        };
        publish_code(stub, sizeof *stub);
    } else if (step == PP_PATCH_STEPS - 1) {
        replace_instruction(probe->site, branch(BRANCH, probe->site, stub));
    }
}

void pp_remove_probe(const struct pp_probe *probe) {
    if (*(const uint32_t *)probe->site == branch(BRANCH, probe->site, stub_of(probe)))
        replace_instruction(probe->site, PP_ARM_NOP);
}
