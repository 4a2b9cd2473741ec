/* Reads one DWARF debugging information entry (DIE). An attribute that it lacks is looked for in
   its declaration and its abstract origin. */
#ifndef SYMBOLS_DIES_H
#define SYMBOLS_DIES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Deeper nesting is taken for a loop in damaged DWARF. */
enum { DEEPEST_DIE = 256 };

/* If there is none, the result's `addr` is NULL. */
Dwarf_Die first_child(Dwarf_Die *parent);
Dwarf_Die next_sibling(Dwarf_Die *die);

/* 0, false or NULL if there is no such attribute. */
uint64_t die_number(Dwarf_Die *die, unsigned attribute);
bool die_flag(Dwarf_Die *die, unsigned attribute);
const char *die_text(Dwarf_Die *die, unsigned attribute);
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);

bool die_has_code(Dwarf_Die *die);

/* Takes off typedefs and qualifiers. */
bool peel_type(Dwarf_Die *type);
/* Each gives 0 if it is unknown. */
uint64_t dimension_length(Dwarf_Die *dimension);
uint64_t type_size(Dwarf_Die *type);

/* The name that the plugin would give: with its namespaces and classes, but without its
   function. */
const char *variable_name(Dwarf_Die *variable);
/* The mangled name, or else the name as a demangler would give it; "" if there is none. */
const char *function_symbol(Dwarf_Die *function);

#endif
