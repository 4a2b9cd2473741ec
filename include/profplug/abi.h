/* What the plugin leaves in a program, and what the runtime expects to find there.

   Each function has no-op space for its probes and a pp_code record in the section .profplug. The
   function refers to its record, so linkers keep or drop the two together. Each module has one
   pp_bootstrap, which a constructor hands to the runtime. */
#ifndef PROFPLUG_ABI_H
#define PROFPLUG_ABI_H

#include <stddef.h>
#include <stdint.h>

#define PP_ABI_VERSION 1
#define PP_RUNTIME_NAME "libprofplug.so.0"
#define PP_REGISTER_NAME "profplug_register"

/* The distance from the field itself to what it refers to, so that loading relocates nothing. */
typedef int32_t pp_relative;

enum { PP_CODE_MAGIC = 0x67756c70 };

enum pp_code_flag {
    PP_CODE_IN_SYSTEM_HEADER = 1,
    PP_CODE_IS_BRIEF = 2, /* it has no call and no loop */
    PP_CODE_IS_PART = 4,  /* GCC split it off the function of the same name */
};

/* Items follow, then padding to 4 bytes, then `size` again: no symbol marks the section's ends, so
   the runtime walks both ways from the bootstrap's own record, which has no name. Every version
   keeps the fields up to `file`, and the closing size. */
struct pp_code {
    uint32_t magic, size;
    uint16_t abi_version;
    uint16_t flags; /* enum pp_code_flag */
    pp_relative file, name;
    uint32_t line;
    /* Its callees' return addresses lie at least this far below its entry sp. 0 if it varies. */
    uint32_t frame_size;
};

/* Each item is one of these bytes and its operands. "number" is ULEB128; "text" and "address" are
   unaligned pp_relative. An offset counts from the start of the last PP_ITEM_RANGE. */
enum pp_item {
    PP_ITEM_END,
    PP_ITEM_RANGE,    /* address, length: the function's code, or its cold half */
    PP_ITEM_VARIABLE, /* address of a pp_lock_variable that the function mentions */
    /* The offset of a call's return address or of a tail call's jump; a byte of pp_call_flag; if
       it names a lock, text, file text and line number; a count of locations; and for each,
       outermost first, a byte of pp_location_flag, the texts that it announces, and a line. */
    PP_ITEM_CALL,
    /* The rest are probes: an offset, and a byte that counts the room there. */
    PP_ITEM_ENTER,
    PP_ITEM_EXIT,      /* before a return, or a tail call that cannot be made an ordinary one */
    PP_ITEM_TAIL,      /* before a tail call's jump */
    PP_ITEM_PART_TAIL, /* the same, to the function's own split-off part */
    PP_ITEM_RESYNC,    /* where control arrives from deeper frames without a return */
};

enum pp_call_flag {
    PP_CALL_NAMES_LOCK = 1,
    PP_CALL_PASSES_LOCK_ON = 2, /* the lock came from the caller, whose name for it is better */
};

enum pp_location_flag {
    PP_LOCATION_IN_SYSTEM_HEADER = 1,
    PP_LOCATION_HAS_FUNCTION = 2, /* else it is the record's */
    PP_LOCATION_HAS_FILE = 4,     /* likewise */
};

/* Room for probes on x86-64. It holds no-ops, of which the first is as long as possible; before a
   plain return it holds `ret` and padding, which cost nothing to run. Any probe can be a jump to
   a stub. The larger sizes promise r11, and at an entry also rax, as scratch registers. */
enum {
    PP_X86_JUMP_ROOM = 5,
    PP_X86_ENTER_ROOM = 41,
    PP_X86_BRIEF_ENTER_ROOM = 15,
    PP_X86_EXIT_ROOM = 13,
    PP_X86_TAIL_ROOM = 19,
    PP_X86_LONGEST_NOP = 15,
    PP_ARM_ROOM = 4, /* one nop, for a branch to a stub */
};

/* Fills `room` bytes with x86 no-ops. */
static inline void pp_x86_fill_nops(uint8_t *code, unsigned room) {
    static const uint8_t shortest[8][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
    };
    while (room) {
        unsigned length = room < PP_X86_LONGEST_NOP ? room : (unsigned)PP_X86_LONGEST_NOP;
        unsigned prefixes = length > 8 ? length - 8 : 0;
        for (unsigned i = 0; i < length; i++)
            *code++ = i < prefixes ? 0x66 : shortest[length - prefixes - 1][i - prefixes];
        room -= length;
    }
}

enum { PP_X86_RET = 0xc3, PP_X86_TRAP = 0xcc };
#define PP_ARM_NOP 0xd503201fU

enum { PP_LOCK_DIMENSIONS = 3 };

/* A lock, or an array of them, within a variable. Each dimension has a [] in the name. */
struct pp_lock_member {
    uint64_t offset;
    pp_relative name;
    uint32_t dimension_count;
    struct pp_dimension {
        uint64_t stride, count;
    } dimensions[PP_LOCK_DIMENSIONS];
};

struct pp_lock_variable {
    const char *address;
    pp_relative file;
    uint32_t line;
    uint32_t is_defined_here; /* else the file and line are those of an extern declaration */
    uint32_t member_count;    /* so many pp_lock_member follow */
};

enum { PP_HOOK_SLOTS = 8 };

struct pp_bootstrap {
    /* First, for profplug.h to find. The runtime sets it; it is null while dormant. */
    const struct profplug_api *api;
    uint64_t abi_version;
    const struct pp_code *anchor;
    /* The fields above keep their places in every version. */

    const char *runtime_path;
    /* Weak references: any may be null. */
    void (*linked_register)(struct pp_bootstrap *);
    char *(*secure_getenv)(const char *);
    char *(*getenv)(const char *);
    void *(*dlsym)(void *, const char *);
    int *(*errno_location)(void);
    ptrdiff_t (*write)(int, const void *, size_t);

    void (*hooks[PP_HOOK_SLOTS])(void); /* the runtime's own, within reach of the module's code */
};

#endif
