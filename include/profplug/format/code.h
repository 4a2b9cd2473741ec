/* The program's code: its loaded objects, its probed functions, and the frames of call paths. */
#ifndef PROFPLUG_FORMAT_CODE_H
#define PROFPLUG_FORMAT_CODE_H

#include "records.h"

enum { PP_IN_SYSTEM_HEADER = 1 };

struct pp_function {
    /* Offsets of NUL-terminated text from the start of the pp_module. The name is mangled, with
       no clone suffix. Several functions may have the same name, file and line: they are one. */
    uint32_t name, file;
    uint32_t line;
    uint32_t flags; /* PP_IN_SYSTEM_HEADER */
};

/* The plugin-built functions of one executable or shared object, written when it first gets probes.
   Functions are numbered from 1 across modules. Their text follows the array. */
struct pp_module {
    struct pp_record record;
    pp_ref path;
    uint32_t first_function, function_count;
    struct pp_function functions[];
};

struct pp_location {
    pp_ref function, file; /* strings; the function's name may be mangled */
    uint32_t line;
    uint32_t flags; /* PP_IN_SYSTEM_HEADER */
};

enum pp_object_flag { PP_OBJECT_IS_PROGRAM = 1, PP_OBJECT_IS_VDSO = 2 };

/* A loaded ELF file, with what a reader needs to find that very file again. */
struct pp_object {
    struct pp_record record;
    pp_ref path;    /* absolute where the runtime could tell, and as the process saw it */
    uint32_t flags; /* enum pp_object_flag */
    /* These identify a file that has no build id. Both are 0 if the file could not be examined. */
    uint64_t file_size;
    int64_t modified_ns;
    uint32_t build_id_size;
    uint8_t build_id[28];
};

enum pp_site_flag {
    PP_SITE_GAP = 1,     /* no code: it stands for the outer frames that could not be found */
    PP_SITE_SIGNAL = 2,  /* no code: the kernel's frame between a handler and what it interrupted */
    PP_SITE_RUNTIME = 4, /* no code: the runtime's own work, in which a CPU sample fell */
    /* The function had left by a tail call, and was put back because it is known to have been
       called. In code built without the plugin `offset` is then the function's first instruction,
       which says nothing of the line; and if the next frame is of the same function, such as its
       cold half, the two are one. */
    PP_SITE_RESTORED = 8,
    PP_SITE_PASSES_LOCK_ON = 16, /* the lock of this call came from the caller */
    PP_SITE_IS_PART = 32,        /* GCC split the function off the one of the same name */
    PP_SITE_ENDS_AT_CALLER = 64, /* a declared function's call of the runtime: no path ends here */
};

/* One frame of a path: the instruction that a function was at. The plugin's tables describe it if
   `definition.function` is set. Otherwise a reader names it from `object` and `offset`. */
struct pp_site {
    struct pp_record record;
    pp_ref object;  /* 0 for code outside every object, such as a JIT compiler's */
    uint32_t flags; /* enum pp_site_flag */
    /* An address as the object's ELF file counts them. For a call it lies within the call
       instruction, so a reader subtracts nothing. */
    uint64_t offset;
    struct pp_location definition; /* the function, and its first line */
    pp_ref lock_name, lock_file;   /* of a lock that the call takes or passes on, or 0 */
    uint32_t lock_line;
    uint32_t routine; /* equal for sites in the same function and the same inlined functions */
    /* Outermost first. locations[0] is a line of the defined function; each of the others is a line
       of a function inlined at the one before. There are none if the line is unknown. */
    uint32_t location_count;
    struct pp_location locations[];
};

/* A path with no recursion folded. */
struct pp_site_list {
    struct pp_record record;
    uint32_t count, capacity;
    pp_ref sites[]; /* outermost first */
};

#endif
