// Which types are locks, and where the locks lie within other types.
#ifndef PROFPLUG_PLUGIN_LOCK_TYPES_H
#define PROFPLUG_PLUGIN_LOCK_TYPES_H

#include "gcc.h"

// Whether TYPE is one of libc's locks or condition variables, or a declared lock.
bool is_bare_lock(tree type);

// Notes that the track file's lock functions take a pointer to TYPE.
void declare_lock_type(tree type);
bool is_declared_struct(tree type);

// Whether TYPE is a class whose only member is a lock, or an array of them, as std::mutex is.
// It may also point to other locks, as a condition variable's wrapper does to its mutex.
// Users name such an object, not the member inside it.
bool is_lock_wrapper(tree type);

// Where the first lock lies in TYPE, which is a lock or a wrapper.
HOST_WIDE_INT offset_of_lock(tree type);

bool contains_lock(tree type);

// Whether MEMBER of a struct or union is a field that holds a lock at a fixed place.
bool is_field_with_lock(tree member);

#endif
