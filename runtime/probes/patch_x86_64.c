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

/* A hook's frame lies directly below the probed function's return address, but for a PP_ITEM_RESYNC
   in the middle of the function. */
struct hook_frame {
    uintptr_t fp, probe, return_address;
};

PP_INLINE struct pp_caller caller_at(enum pp_item kind, const struct hook_frame *frame) {
    return kind == PP_ITEM_RESYNC
               ? (struct pp_caller){frame->probe, (uintptr_t)&frame->return_address, frame->fp}
               : (struct pp_caller){frame->return_address, (uintptr_t)(frame + 1), frame->fp};
}

PP_KEEPS_REGISTERS static void hook_in_general(const struct hook_frame *frame, enum pp_item kind) {
    pp_hook(kind, frame->probe, caller_at(kind, frame));
}

/* A hook saves every register that it uses, which is much of its cost. So each word has its own
   small set of hooks, which pass anything else to the general hook. */
#define DEFINE_HOOK(name, kind, wanted)                                                            \
    PP_KEEPS_REGISTERS __attribute__((aligned(64))) static void name(void) {                       \
        const struct hook_frame *frame = __builtin_frame_address(0);                               \
        struct pp_caller caller = caller_at(kind, frame);                                          \
        uint32_t declined = (PP_FRAME_CLOCKED | PP_FRAME_PATHLESS) & ~(uint32_t)(wanted);          \
        if (!pp_try_known_probe(kind, frame->probe, &caller, declined))                            \
            hook_in_general(frame, kind);                                                          \
    }

#define DEFINE_HOOKS(set, wanted)                                                                  \
    DEFINE_HOOK(enter_##set, PP_ITEM_ENTER, wanted)                                                \
    DEFINE_HOOK(return_##set, PP_ITEM_EXIT, wanted)                                                \
    DEFINE_HOOK(jump_##set, PP_ITEM_TAIL, wanted)

DEFINE_HOOKS(counted, 0)
DEFINE_HOOKS(timed, PP_FRAME_TIMED)
DEFINE_HOOKS(measured, PP_FRAME_MEASURED)
DEFINE_HOOKS(clocked, PP_FRAME_CLOCKED)
DEFINE_HOOK(arrive, PP_ITEM_RESYNC, 0)

enum { COUNTING_HOOKS, TIMING_HOOKS, MEASURING_HOOKS, CLOCKING_HOOKS, HOOK_SETS };
enum { KINDS = PP_ITEM_RESYNC - PP_ITEM_ENTER + 1 };

/* In the order of enum pp_item. A jump to the function's own part has no probe. */
#define HOOKS(set) enter_##set, return_##set, jump_##set, NULL, arrive

static void (*const hooks[HOOK_SETS][KINDS])(void) = {
    [COUNTING_HOOKS] = {HOOKS(counted)},
    [TIMING_HOOKS] = {HOOKS(timed)},
    [MEASURING_HOOKS] = {HOOKS(measured)},
    [CLOCKING_HOOKS] = {HOOKS(clocked)},
};

/* If the function's words change later, its probes stay as they are, and are only slower. */
static size_t hook_set_for(uint32_t words) {
    bool is_timed = words & PP_WORD_TIME, is_measured = words & PP_WORD_SLOW;
    if ((words & PP_WORD_TRACE_CALLS) || (is_timed && is_measured))
        return CLOCKING_HOOKS;
    return is_timed ? TIMING_HOOKS : is_measured ? MEASURING_HOOKS : COUNTING_HOOKS;
}

size_t pp_size_of_stubs(size_t probe_count) {
    (void)probe_count;
    return (size_t)HOOK_SETS * KINDS * STUB_SIZE;
}

void pp_write_shared_stubs(uint8_t *stubs) {
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; /* to the address that follows */
    for (size_t i = 0; i < (size_t)HOOK_SETS * KINDS; i++, stubs += STUB_SIZE) {
        pp_copy(stubs, jump, sizeof jump);
        pp_copy(stubs + sizeof jump, &hooks[i / KINDS][i % KINDS], sizeof **hooks);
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
        const uint8_t *stub =
            probe->stubs +
            (hook_set_for(probe->words) * KINDS + probe->kind - PP_ITEM_ENTER) * STUB_SIZE;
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
