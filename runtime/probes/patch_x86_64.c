/* The probes' machine code. Those that only keep the shadow stack are written out in place, since
   even a jump to a stub costs more than the work. The others call a hook. */
#include "probes/patch.h"

#include "base/text.h"
#include "paths/thread.h"

#include <sys/mman.h>

const size_t pp_largest_stub = 32;
const size_t pp_stub_reach = INT32_MAX;

enum { FRAME = sizeof(struct pp_frame), JUMP_THROUGH_SLOT_SIZE = 6 };

/* Code being assembled for the address `home`. */
struct code {
    uint8_t *home;
    size_t size;
    uint8_t bytes[PP_X86_ENTER_ROOM];
};

#define EMIT(code, ...)                                                                            \
    emit(code, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

static void emit(struct code *code, const void *bytes, size_t size) {
    pp_copy(code->bytes + code->size, bytes, size);
    code->size += size;
}

static void emit_number(struct code *code, uint32_t number) {
    emit(code, &number, sizeof number);
}

static void emit_distance(struct code *code, const void *target) {
    emit_number(code, (uint32_t)((const uint8_t *)target - (code->home + code->size + 4)));
}

static void emit_jump(struct code *code, const void *target) {
    EMIT(code, 0xe9); /* jmp target */
    emit_distance(code, target);
}

static uint32_t thread_offset(const void *variable) {
    return (uint32_t)((uintptr_t)variable - pp_thread_pointer());
}

static void emit_load_r11(struct code *code, const void *variable) {
    EMIT(code, 0x64, 0x4c, 0x8b, 0x1c, 0x25); /* mov %fs:variable, %r11 */
    emit_number(code, thread_offset(variable));
}

static bool needs_number(const struct pp_probe *probe) {
    return probe->kind == PP_ITEM_ENTER || probe->kind == PP_ITEM_RESYNC;
}

static bool is_tail(const struct pp_probe *probe) {
    return probe->kind == PP_ITEM_TAIL || probe->kind == PP_ITEM_PART_TAIL;
}

static void emit_hook_call(struct code *code, const struct pp_probe *probe) {
    bool is_in_place = code->home == probe->site;
    enum pp_hook hook =
        probe->hook == PP_HOOK_ENTER && is_in_place ? PP_HOOK_ENTER_IN_PLACE : probe->hook;
    if (needs_number(probe)) {
        if (is_in_place)
            EMIT(code, 0xb8); /* mov $function, %eax */
        else
            EMIT(code, 0x0f, 0x1f, 0x80); /* nopl function(%rax) */
        emit_number(code, probe->function);
    }
    /* The hook's own return can serve as the function's. */
    bool returns = probe->kind == PP_ITEM_EXIT && probe->site[0] == PP_X86_RET;
    EMIT(code, 0xff, returns ? 0x25 : 0x15); /* jmp or call *hook(%rip) */
    emit_distance(code, &probe->slots[hook]);
}

/* Writes the stub that does a probe's work out of line, and returns it. */
static uint8_t *write_stub(struct pp_probe *probe, bool undoes_pop) {
    struct code code = {.home = probe->stub};
    uint8_t *after_probe = probe->site + probe->room;
    if (undoes_pop)
        EMIT(&code, 0x41, 0x83, 0x03, FRAME); /* addl $FRAME, (%r11) */
    if (is_tail(probe)) {
        EMIT(&code, 0xff, 0x35, JUMP_THROUGH_SLOT_SIZE, 0, 0, 0); /* push after_probe(%rip) */
        EMIT(&code, 0xff, 0x25);                                  /* jmp *hook(%rip) */
        emit_distance(&code, &probe->slots[probe->hook]);
        emit(&code, &after_probe, sizeof after_probe);
    } else {
        emit_hook_call(&code, probe);
        emit_jump(&code, after_probe);
    }
    pp_copy(code.home, code.bytes, code.size);
    probe->stub += code.size;
    return code.home;
}

static void emit_push(struct code *code, struct pp_probe *probe) {
    emit_load_r11(code, &pp_local.shadow);
    EMIT(code, 0x41, 0x8b, 0x03);       /* mov top(%r11), %eax */
    EMIT(code, 0x83, 0xc0, FRAME);      /* add $FRAME, %eax */
    EMIT(code, 0x41, 0x3b, 0x43, 0x04); /* cmp limit(%r11), %eax */
    EMIT(code, 0x0f, 0x83);             /* jae stub: the stack is full, absent or below empty */
    emit_distance(code, write_stub(probe, false));
    EMIT(code, 0x41, 0x89, 0x03);       /* mov %eax, top(%r11) */
    EMIT(code, 0x49, 0xc7, 0x04, 0x03); /* movq $function, (%r11,%rax): also clears `node` */
    emit_number(code, probe->function);
    EMIT(code, 0x49, 0x89, 0x64, 0x03, 0x08); /* mov %rsp, sp(%r11,%rax) */
}

static void emit_pop(struct code *code, struct pp_probe *probe) {
    emit_load_r11(code, &pp_local.shadow);
    EMIT(code, 0x41, 0x83, 0x2b, FRAME); /* subl $FRAME, top(%r11) */
    if (is_tail(probe)) {
        EMIT(code, 0x0f, 0x88); /* js stub: that was the root, which has to stay */
        emit_distance(code, write_stub(probe, true));
    }
}

static void emit_leaf_probe(struct code *code, const struct pp_probe *probe) {
    if (probe->kind == PP_ITEM_ENTER) {
        EMIT(code, 0x64, 0x48, 0x8b, 0x04, 0x25); /* mov %fs:leaf, %rax */
        emit_number(code, thread_offset(&pp_local.leaf));
        EMIT(code, 0xc7, 0x00); /* movl $odd, (%rax) */
        emit_number(code, 2 * probe->function + 1);
    } else {
        emit_load_r11(code, &pp_local.leaf);
        EMIT(code, 0x45, 0x89, 0x5b, 0x00); /* mov %r11d, 0(%r11): any even number will do */
    }
}

/* A thread that arrives meanwhile spins on the first two bytes until the rest is in place. */
static void install(const struct code *code) {
    typedef uint16_t any_pair __attribute__((aligned(1), may_alias));
    volatile any_pair *first = (any_pair *)code->home;
    *first = 0xfeeb; /* jmp . */
    pp_in_order();
    pp_copy(code->home + 2, code->bytes + 2, code->size - 2);
    pp_in_order();
    *first = *(const any_pair *)code->bytes;
}

void pp_write_probe(struct pp_probe *probe) {
    struct code code = {.home = probe->site};
    bool has_room = probe->room > PP_X86_JUMP_ROOM;
    if (probe->is_brief) {
        emit_leaf_probe(&code, probe);
    } else if (probe->may_be_inline && probe->room == PP_X86_ENTER_ROOM) {
        emit_push(&code, probe);
    } else if (probe->may_be_inline && has_room && probe->kind != PP_ITEM_ENTER) {
        emit_pop(&code, probe);
    } else if (has_room && !is_tail(probe)) {
        /* This stays within the first no-op, so a thread that is past it meets nothing new. */
        emit_hook_call(&code, probe);
        size_t first_nop = probe->room < PP_X86_LONGEST_NOP ? probe->room : PP_X86_LONGEST_NOP;
        pp_x86_fill_nops(code.bytes + code.size, (unsigned)(first_nop - code.size));
        code.size = first_nop;
    } else {
        emit_jump(&code, write_stub(probe, false));
    }
    install(&code);
}

/* A shared object has to load the offset of its thread-local data, which would delay hooks. */
long pp_prepare_hooks(void) {
    extern const pp_relative pp_local_fixups[], pp_local_fixups_end[];
    static bool is_done;
    uintptr_t start = (uintptr_t)pp_follow(pp_local_fixups);
    size_t count =
        ((uintptr_t)pp_local_fixups_end - (uintptr_t)pp_local_fixups) / sizeof(pp_relative);
    uintptr_t end = (uintptr_t)pp_follow(&pp_local_fixups[count - 1]) + sizeof(uint32_t);
    long result = is_done ? 0 : pp_protect(start, end, PROT_READ | PROT_WRITE | PROT_EXEC);
    if (is_done || result < 0)
        return result;
    for (size_t i = 0; i < count; i++)
        *(pp_unaligned32 *)pp_follow(&pp_local_fixups[i]) += thread_offset(&pp_local);
    is_done = true;
    return pp_protect(start, end, PROT_READ | PROT_EXEC);
}

bool pp_room_is_untouched(const uint8_t *site, size_t room) {
    uint8_t nops[PP_X86_ENTER_ROOM];
    if (site[0] == PP_X86_RET || room > sizeof nops)
        return site[0] == PP_X86_RET;
    pp_x86_fill_nops(nops, (unsigned)room);
    for (size_t i = 0; i < room; i += PP_X86_LONGEST_NOP)
        if (site[i] != nops[i])
            return false;
    return true;
}

uintptr_t pp_jump_target(const uint8_t *jump) {
    if (jump[0] == 0xeb)
        return (uintptr_t)(jump + 2 + (int8_t)jump[1]);
    if (jump[0] == 0xe9)
        return (uintptr_t)(jump + 5 + (int32_t) * (const pp_unaligned32 *)(jump + 1));
    return 0;
}

bool pp_fits_leaf_probe(size_t room) {
    return room == PP_X86_BRIEF_ENTER_ROOM;
}
