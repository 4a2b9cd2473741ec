// What functions and variables are called, and where they stand in the source.
#ifndef PROFPLUG_PLUGIN_NAMES_H
#define PROFPLUG_PLUGIN_NAMES_H

#include "gcc.h"

// Joins the texts. The result, like every name made here, lasts until forget_names.
const char *join(const char *first, const char *second = "", const char *third = "");
void forget_names();

// The mangled name of function DECL, less the suffixes of GCC's clones.
const char *function_symbol(tree decl);

// DECL's name with its namespaces and classes, as "leveldb::DBImpl::Write".
const char *qualified_name(tree decl);

// The two halves of that: "leveldb::DBImpl", which may be empty, and "Write".
const char *scope_name(tree decl);
const char *unqualified_name(tree decl);

// The symbol that a call of function DECL refers to, or "" if it has none yet.
const char *linker_name(tree decl);

// Whether NAME is one of NAMES.
bool is_among(const char *name, std::initializer_list<const char *> names);

// The tag or typedef name of TYPE, or null.
const char *type_name(tree type);

// LOCATION as the user sees it: outside all macros, and with -fmacro-prefix-map applied.
expanded_location place_of(location_t location);

#endif
