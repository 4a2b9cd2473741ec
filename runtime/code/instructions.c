#include "code/instructions.h"

#include "base/text.h"
#include "code/machine.h"
#include "code/module_index.h"
#include "unwind/instructions.h"

#include <stdlib.h>

/* One file at one address. */
struct pp_known_object {
    struct pp_map instructions;
    pp_ref record;
    bool is_libc, is_loader;
    uintptr_t exits[2];
};

static PP_PER_RECORDING struct pp_map known_objects;

#ifdef PROFPLUG_STATIC
extern const char runtime_start[] __asm__("__start_profplug_text");
extern const char runtime_end[] __asm__("__stop_profplug_text");

static void find_exits(struct pp_known_object *known, const struct pp_loaded_object *object) {
    (void)object;
    known->exits[0] = (uintptr_t)exit;
    known->exits[1] = (uintptr_t)quick_exit;
}

/* libc is part of the program here, and is known only by having no records. */
static bool is_startup_code(const struct pp_known_object *known, uint32_t function) {
    (void)known;
    return !function;
}
#else
extern const char runtime_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char runtime_end[] __asm__("__etext") __attribute__((visibility("hidden")));

static void find_exits(struct pp_known_object *known, const struct pp_loaded_object *object) {
    static const char *const names[] = {"exit", "quick_exit"};
    struct pp_dynamic dynamic = pp_read_dynamic(&object->image);
    for (size_t i = 0; known->is_libc && i < sizeof names / sizeof *names; i++) {
        const Elf64_Sym *symbol = pp_current_definition(&dynamic, names[i]);
        known->exits[i] = symbol ? dynamic.bias + symbol->st_value : 0;
    }
}

static bool is_startup_code(const struct pp_known_object *known, uint32_t function) {
    (void)function;
    return known->is_libc || known->is_loader;
}
#endif

static struct pp_known_object *add_known_object(const struct pp_loaded_object *object,
                                                uint64_t key) {
    pp_enter_critical();
    struct pp_known_object *known = pp_map_get(&known_objects, key);
    if (!known && pp_map_reserve(&known_objects) && (known = pp_allocate(sizeof *known))) {
        const char *name = pp_base_name(object->image.dlpi_name);
        known->is_libc = pp_starts_with(name, "libc.so");
        known->is_loader = pp_is_loader(&object->image);
        known->record = pp_describe_object(object);
        find_exits(known, object);
        pp_map_put(&known_objects, key, known);
    }
    pp_leave_critical();
    return known;
}

static bool move_to(struct pp_code_cursor *cursor, uintptr_t address) {
    if (cursor->known && pp_object_holds(&cursor->object, address))
        return true;
    cursor->known = NULL;
    if (!pp_find_loaded_object(address, &cursor->object))
        return false;
    cursor->module = pp_module_of(&cursor->object);
    uint64_t key = pp_hash_number(pp_hash_number(cursor->object.key, cursor->object.start),
                                  cursor->module ? cursor->module->first_function : 0);
    cursor->known = pp_map_get(&known_objects, key);
    return cursor->known || (cursor->known = add_known_object(&cursor->object, key));
}

/* A call may be the last instruction of its function, so it is looked up by its own last byte. */
static uintptr_t byte_within(uintptr_t address, enum pp_address_kind kind) {
    return address - (kind == PP_RETURN_ADDRESS);
}

static void find_rule(const struct pp_code_cursor *cursor, struct pp_instruction *draft) {
    const struct pp_loaded_object *object = &cursor->object;
    const Elf64_Phdr *segment =
        pp_segment_at(&object->image, PT_LOAD, (uintptr_t)object->eh_frame_header);
    struct pp_unwind_tables tables = {object->eh_frame_header, (const uint8_t *)object->start,
                                      (const uint8_t *)object->end};
    uintptr_t pc = byte_within(draft->address, draft->kind);
    struct pp_fde fde;
    const struct pp_unwind_rule *signal_rule = pp_signal_return_rule(draft->address);
    if (signal_rule) {
        pp_copy(&draft->rule, signal_rule, sizeof *signal_rule);
    } else if (segment && pp_find_fde(&tables, pc, &fde)) {
        draft->entry = fde.function_start;
        pp_derive_rule(&fde, pc, &draft->rule);
    } else if (cursor->known->is_loader) { /* its entry point, which runs the first constructors */
        draft->rule.kind = PP_OUTERMOST_FRAME;
    }
}

/* In code of ABI 1 the tables go on giving a register's slot after it has been popped. An exit
   probe then writes over that slot, so only the register itself is right. */
static void forget_popped_slots(struct pp_unwind_rule *rule) {
    if (rule->cfa.kind != PP_SUM || rule->cfa.base != PP_SP_REGISTER)
        return;
    uint8_t kept = 0;
    for (uint8_t i = 0; i < rule->register_count; i++) {
        struct pp_register_rule saved = rule->registers[i];
        if (saved.kind != PP_LOAD || saved.base != PP_BASE_CFA ||
            (int64_t)rule->cfa.offset + saved.offset >= 0)
            rule->registers[kept++] = saved;
    }
    rule->register_count = kept;
}

static void describe(struct pp_code_cursor *cursor, struct pp_instruction *draft) {
    const struct pp_known_object *known = cursor->known;
    uintptr_t pc = byte_within(draft->address, draft->kind);
    draft->object = known->record;
    draft->offset = pc - cursor->object.image.dlpi_addr;
    draft->function = cursor->module ? pp_function_at(cursor->module, pc) : 0;
    find_rule(cursor, draft);
    if (draft->function) {
        draft->entry = pp_entry_of(pp_code_of(draft->function));
        forget_popped_slots(&draft->rule);
    }
    if (pc >= (uintptr_t)runtime_start && pc < (uintptr_t)runtime_end) {
        draft->flags = PP_IN_RUNTIME | PP_IN_STARTUP_CODE;
        draft->marker = PP_SITE_RUNTIME;
    } else if (is_startup_code(known, draft->function) || draft->rule.kind == PP_SIGNAL_FRAME) {
        bool is_exit =
            draft->entry && (draft->entry == known->exits[0] || draft->entry == known->exits[1]);
        draft->flags = PP_IN_STARTUP_CODE | (is_exit ? PP_IN_EXIT : 0);
        draft->marker = draft->rule.kind == PP_SIGNAL_FRAME ? PP_SITE_SIGNAL : 0;
    }
}

static struct pp_instruction *add_instruction(struct pp_code_cursor *cursor, uint64_t key,
                                              uintptr_t address, enum pp_address_kind kind) {
    static struct pp_instruction draft; /* too large for a small stack */
    struct pp_map *instructions = &cursor->known->instructions;
    pp_enter_critical();
    struct pp_instruction *instruction = pp_map_get(instructions, key);
    if (!instruction && pp_map_reserve(instructions)) {
        pp_zero(&draft, sizeof draft);
        draft.address = address;
        draft.kind = kind;
        describe(cursor, &draft);
        size_t size = offsetof(struct pp_instruction, rule) + pp_size_of_rule(&draft.rule);
        if ((instruction = pp_allocate(size))) {
            pp_copy(instruction, &draft, size);
            pp_map_put(instructions, key, instruction);
        }
    }
    pp_leave_critical();
    return instruction;
}

struct pp_instruction *pp_instruction_at(struct pp_code_cursor *cursor, uintptr_t address,
                                         enum pp_address_kind kind) {
    if (!move_to(cursor, byte_within(address, kind)))
        return NULL;
    uint64_t key = 4 * address + kind;
    struct pp_instruction *instruction = pp_map_get(&cursor->known->instructions, key);
    return instruction ? instruction : add_instruction(cursor, key, address, kind);
}

struct pp_instruction *pp_callee_of(struct pp_code_cursor *cursor,
                                    const struct pp_instruction *caller) {
    uintptr_t entry = pp_direct_callee(&cursor->object.image, caller->address);
    uint32_t function = entry && move_to(cursor, entry) && cursor->module
                            ? pp_function_at(cursor->module, entry)
                            : 0;
    if (!function || pp_entry_of(pp_code_of(function)) != entry)
        return NULL;
    return pp_instruction_at(cursor, entry, PP_TAIL_CALLER);
}
