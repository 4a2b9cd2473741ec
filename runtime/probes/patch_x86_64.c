/* A probe is a call through a stub near its module. Only the first byte of an instruction can be
   changed in one go wherever it lies, so the no-op first becomes a test of eax. That is as long as
   a call, and changes only the flags, which are dead at every probe:

       0f 1f 44 00 00  nop  ->  a9 1f 44 00 00  ->  a9 DISTANCE  test  <->  e8 DISTANCE  call

   Before a return the room starts with `ret`, which needs no such care. */
#include "probes/patch.h"

#include "base/text.h"
#include "probes/hooks_x86_64.h"

enum { TEST_EAX = 0xa9, CALL = 0xe8, NOP_START = 0x0f, NOP_PREFIX = 0x66, STUB_SIZE = 16 };

const size_t pp_stub_reach = INT32_MAX;

size_t pp_size_of_stubs(size_t probe_count) {
    (void)probe_count;
    return (size_t)PP_HOOK_SETS * PP_PROBE_KINDS * STUB_SIZE;
}

void pp_write_shared_stubs(uint8_t *stubs) {
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; /* to the address that follows */
    for (size_t i = 0; i < (size_t)PP_HOOK_SETS * PP_PROBE_KINDS; i++, stubs += STUB_SIZE) {
        pp_copy(stubs, jump, sizeof jump);
        pp_copy(stubs + sizeof jump, &pp_probe_hooks[i / PP_PROBE_KINDS][i % PP_PROBE_KINDS],
                sizeof **pp_probe_hooks);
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
        const uint8_t *stub = probe->stubs + (pp_hook_set_for(probe->words) * PP_PROBE_KINDS +
                                              probe->kind - PP_ITEM_ENTER) *
                                                 STUB_SIZE;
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
