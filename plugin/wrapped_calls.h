// Lookup in the table of calls that the runtime wraps.
#ifndef PROFPLUG_PLUGIN_WRAPPED_CALLS_H
#define PROFPLUG_PLUGIN_WRAPPED_CALLS_H

enum class wrapped { no, resource, lock };

// Whether SYMBOL is one of the calls whose place the runtime records.
wrapped wrapped_kind(const char *symbol);

#endif
