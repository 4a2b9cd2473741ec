/* What is known of each address that unwinding has met: how to leave its frame, and its site. */
#ifndef PROFPLUG_RUNTIME_INSTRUCTIONS_H
#define PROFPLUG_RUNTIME_INSTRUCTIONS_H

#include "base/map.h"
#include "code/modules.h"
#include "unwind/rule.h"

/* How an address came to be on a path. */
enum pp_address_kind {
    PP_RETURN_ADDRESS,
    PP_INTERRUPTED_AT,
    PP_TAIL_CALLER, /* the entry of a function that has left by a tail call */
};

enum pp_instruction_flag {
    PP_IN_STARTUP_CODE = 1, /* libc and the loader, whose outermost frames paths leave out */
    PP_IN_RUNTIME = 2,
    PP_IN_EXIT = 4, /* each handler that exit runs starts a path */
};

struct pp_instruction {
    uintptr_t address;
    uintptr_t entry;   /* of its function, or 0 */
    uint32_t function; /* 0 for code built without the plugin */
    pp_ref site;       /* 0 until a path needs it */
    pp_ref object;
    uint8_t kind;    /* enum pp_address_kind */
    uint8_t flags;   /* enum pp_instruction_flag */
    uint16_t marker; /* the enum pp_site_flag of a frame that is shown as no code; else 0 */
    uintptr_t offset;
    struct pp_unwind_rule rule; /* last, since only the part that is in use is stored */
};

/* The object that a walk over a stack is in. It is looked up afresh by each walk, so nothing has to
   be forgotten when an object is unloaded. A zeroed one is in none. */
struct pp_code_cursor {
    struct pp_loaded_object object;
    struct pp_loaded_module *module;
    struct pp_known_object *known;
};

/* Null if ADDRESS is in no object, or there is no memory. The program must be using ADDRESS, so
   that its object cannot be unloaded. */
struct pp_instruction *pp_instruction_at(struct pp_code_cursor *cursor, uintptr_t address,
                                         enum pp_address_kind kind);

/* The plugin-built function that the call of CALLER went to directly, as a PP_TAIL_CALLER; or null.
   CURSOR is at CALLER, and may move. */
struct pp_instruction *pp_callee_of(struct pp_code_cursor *cursor,
                                    const struct pp_instruction *caller);

#endif
