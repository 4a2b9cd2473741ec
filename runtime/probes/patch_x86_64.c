/* A probe is a call through a stub near its module. Only the first byte of an instruction can be
   changed in one go wherever it lies, so the no-op first becomes a test of eax. That is as long as
   a call, and changes only the flags, which are dead at every probe:

       0f 1f 44 00 00  nop  ->  a9 1f 44 00 00  ->  a9 DISTANCE  test  <->  e8 DISTANCE  call

   Before a return the room starts with `ret`, which needs no such care. */
#include "probes/patch.h"

#include "base/text.h"
#include "probes/hook.h"

enum { TEST_EAX = 0xa9, CALL = 0xe8, NOP_START = 0x0f, NOP_PREFIX = 0x66, STUB_SIZE = 16 };

const size_t pp_stub_reach = INT32_MAX;

/* The compiler saves each register that these use. Their frame lies directly below the probed
   function's return address, but for a PP_ITEM_RESYNC in the middle of the function. */
#define DEFINE_HOOK(name, kind)                                                                    \
    PP_KEEPS_REGISTERS __attribute__((aligned(32))) static void name(void) {                       \
        struct pp_caller caller = PP_CALLER;                                                       \
        uintptr_t probe = caller.pc;                                                               \
        if ((kind) != PP_ITEM_RESYNC) {                                                            \
            caller.pc = *(const uintptr_t *)caller.sp;                                             \
            caller.sp += sizeof caller.pc;                                                         \
        }                                                                                          \
        pp_hook(kind, probe, caller);                                                              \
    }

DEFINE_HOOK(on_entry, PP_ITEM_ENTER)
DEFINE_HOOK(on_return, PP_ITEM_EXIT)
DEFINE_HOOK(on_tail_call, PP_ITEM_TAIL)
DEFINE_HOOK(on_arrival, PP_ITEM_RESYNC)

static void (*const hooks[])(void) = {[PP_ITEM_ENTER] = on_entry,
                                      [PP_ITEM_EXIT] = on_return,
                                      [PP_ITEM_TAIL] = on_tail_call,
                                      [PP_ITEM_RESYNC] = on_arrival};

size_t pp_size_of_stubs(size_t probe_count) {
    (void)probe_count;
    return sizeof hooks / sizeof *hooks * STUB_SIZE;
}

void pp_write_shared_stubs(uint8_t *stubs) {
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; /* to the address that follows */
    for (size_t kind = 0; kind < sizeof hooks / sizeof *hooks; kind++, stubs += STUB_SIZE) {
        pp_copy(stubs, jump, sizeof jump);
        pp_copy(stubs + sizeof jump, &hooks[kind], sizeof *hooks);
    }
}

bool pp_room_is_free(const struct pp_probe *probe) {
    uint8_t first = *probe->site;
    return first == PP_X86_RET || first == NOP_START || first == NOP_PREFIX || first == TEST_EAX;
}

/* The longer no-ops of version 1 have at least five prefixes, so their rest is a no-op too. */
void pp_insert_probe(const struct pp_probe *probe, int step) {
    volatile uint8_t *site = probe->site;
    if (step == 0 && *site != PP_X86_RET) {
        *site = TEST_EAX;
    } else if (step == 0 && probe->room > PP_X86_ROOM) {
        site[PP_X86_ROOM] = PP_X86_RET;
    } else if (step == 1) {
        const uint8_t *stub = probe->stubs + probe->kind * STUB_SIZE;
        *(volatile pp_unaligned32 *)(site + 1) = (uint32_t)(stub - (probe->site + PP_X86_ROOM));
    } else if (step == 2) {
        *site = CALL;
    }
}

void pp_remove_probe(const struct pp_probe *probe) {
    volatile uint8_t *site = probe->site;
    if (*site == CALL)
        *site = site[PP_X86_ROOM] == PP_X86_RET ? PP_X86_RET : TEST_EAX;
}
