// Which lines of the track file apply to a function.
#ifndef PROFPLUG_PLUGIN_DECLARED_FUNCTIONS_H
#define PROFPLUG_PLUGIN_DECLARED_FUNCTIONS_H

#include "track_file.h"

// The lines that name function DECL and fit its type. One that does not fit is an error in C. In
// C++ it is taken to mean another overload.
vec<const declaration *> declarations_of(tree decl);

// Whether a line applied to DECL, or to the function that it is a clone of.
bool is_declared(tree decl);

// The place of an operand among all the arguments of function DECL.
unsigned argument_index(tree decl, operand value);

// Its type, or null if DECL has no such value.
tree operand_type(tree decl, operand value);

// For `explain`: lists the lines that applied to nothing in this unit.
void explain_unmatched_declarations();

#endif
