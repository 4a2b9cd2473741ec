/* What the plugin leaves in a program, and what the runtime expects to find there.

   Each function has no-op space for its probes and a pp_code record in the section .profplug. The
   function refers to its record, so linkers keep or drop the two together. Each module has one
   pp_bootstrap, which a constructor hands to the runtime.

   Version 2 is a superset of version 1, and one module may hold records of both. */
#ifndef PROFPLUG_ABI_H
#define PROFPLUG_ABI_H

#include <stddef.h>
#include <stdint.h>

#define PP_ABI_VERSION 2
#define PP_RUNTIME_NAME "libprofplug.so.0"
#define PP_REGISTER_NAME "profplug_register"
/* A rewritten call of NAME calls this prefix and NAME: a weak, hidden jump to the real function. */
#define PP_STUB_PREFIX "__profplug_"

/* The distance from the field itself to what it refers to, so that loading relocates nothing. */
typedef int32_t pp_relative;

enum { PP_CODE_MAGIC = 0x67756c70 };

enum pp_code_flag {
    PP_CODE_IN_SYSTEM_HEADER = 1,
    PP_CODE_IS_PART = 4, /* GCC split it off the function of the same name */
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
};

enum { PP_V1_CODE_PADDING = 4 }; /* in version 1, so many bytes precede the items */

/* Each item is one of these bytes and its operands. "number" is ULEB128, and "difference" SLEB128;
   "text" and "address" are unaligned pp_relative. An offset counts from the start of the last
   PP_ITEM_RANGE. */
enum pp_item {
    PP_ITEM_END,
    PP_ITEM_RANGE,    /* address, length: the function's code, or its cold half */
    PP_ITEM_VARIABLE, /* address of a pp_lock_variable that the function mentions */
    /* The offset of a call's return address or of a tail call's jump; a byte of pp_call_flag; if
       it names a lock, text, file text and line number; a count of locations; and the locations,
       outermost first. Version 2 lists only calls that have a flag, and gives them no locations. */
    PP_ITEM_CALL,

    /* Probes: an offset, and a byte that counts the room there. */
    PP_ITEM_ENTER,
    PP_ITEM_EXIT,      /* before a return; in version 1 also before some tail calls */
    PP_ITEM_TAIL,      /* before a tail call's jump */
    PP_ITEM_PART_TAIL, /* the same, to the function's own split-off part */
    PP_ITEM_RESYNC,    /* where control arrives from other frames without a plain return */

    /* From version 2. */
    PP_ITEM_NAME, /* first, if present: the texts of a C++ function's scope and unqualified name */
    /* The rest hold a number that counts their remaining bytes, and then a table. */
    PP_ITEM_SOURCES, /* locations, each a function, a file and a line to count from */
    /* Each scope is three operands: how many scopes back its caller is, or 0 if it is the function
       itself; the difference of the calling line from the caller's source; and its own source.
       Sources and scopes are numbered from 1. Number 0 of each is the record's function. */
    PP_ITEM_SCOPES,
    PP_ITEM_LINES, /* the rows of the last range; it comes after the two tables above */
};

/* A row is the number ADVANCE * PP_ROW_STEPS + STEP, and the step's operands. It says where in the
   source the code is, from ADVANCE bytes after the previous row. Before the first row that place is
   the record's line in scope 0. */
enum pp_row_step {
    PP_ROW_BACK,             /* to the place before the present one */
    PP_ROW_LAST_FORWARD = 5, /* steps 1 to 5 go forward by so many lines */
    PP_ROW_LINE,             /* the difference from the present line */
    PP_ROW_SCOPE,            /* a scope's number, and the line's difference from its source */
    PP_ROW_STEPS,
};

enum pp_call_flag {
    PP_CALL_NAMES_LOCK = 1,
    PP_CALL_PASSES_LOCK_ON = 2, /* the lock came from the caller, whose name for it is better */
    PP_CALL_ENDS_AT_CALLER = 4, /* a declared function's hook: the path leaves this frame out */
};

/* A location is a byte of these flags, the texts that it announces, and a line number. */
enum pp_location_flag {
    PP_LOCATION_IN_SYSTEM_HEADER = 1,
    PP_LOCATION_HAS_FUNCTION = 2, /* else it is the record's */
    PP_LOCATION_HAS_FILE = 4,     /* likewise */
};

/* A probe's room on x86-64 is one 5-byte no-op. Before a plain return it is `ret` and four traps,
   which cost nothing to run. In version 1 it may be larger: it then starts with `ret`, or with one
   no-op that is as long as the room, up to PP_V1_X86_LONGEST_NOP. On AArch64 it is one no-op. */
enum { PP_X86_ROOM = 5, PP_V1_X86_LONGEST_NOP = 15, PP_ARM_ROOM = 4 };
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
};

#endif
