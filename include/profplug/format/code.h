/* The program's functions, and the lines that make wrapped calls. */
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

/* The functions of one executable or shared object. Functions are numbered from 1 across modules.
   Their text follows the array. */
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

/* Where a wrapped call was made: a line of plugin-built code, a library, or the line that called
   into the library. */
struct pp_site {
    struct pp_record record;
    pp_ref library; /* the file name of the code built without the plugin that made the call */
    /* Outermost first. locations[0] is a line of the parent node's function; each of the others is
       a line of a function inlined at the one before. There are none if the line is unknown. */
    uint32_t location_count;
    struct pp_location locations[];
};

#endif
