// Names for locks outside static variables, taken from the expression that points to them.
#ifndef PROFPLUG_PLUGIN_LOCK_NAMES_H
#define PROFPLUG_PLUGIN_LOCK_NAMES_H

#include "gcc.h"

struct lock_name {
    const char *text; // as "conn.lock", "DBImpl::mutex_" or "item_locks[]"; or null
    location_t declared;
    bool from_caller; // the function was handed the lock, so its caller may know a better name
};

// The lock lies OFFSET bytes after where POINTER points.
lock_name name_lock_at(tree pointer, HOST_WIDE_INT offset = 0);

#endif
