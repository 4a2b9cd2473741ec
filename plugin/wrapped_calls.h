// Lookup in the table of calls that the runtime wraps.
#ifndef PROFPLUG_PLUGIN_WRAPPED_CALLS_H
#define PROFPLUG_PLUGIN_WRAPPED_CALLS_H

// `flow` calls, such as fork and sigaction, concern processes, threads and signals. `declared` is a
// function of the track file, or one of its hooks, and has no row in the table.
enum class wrapped { no, descriptor, lock, heap, flow, declared };

// The kind of SYMBOL's row. A stub has the row of the function that it leads to.
wrapped wrapped_kind(const char *symbol);

// Whether the runtime records where such calls are made.
inline bool is_recorded(wrapped kind) {
    return kind != wrapped::no && kind != wrapped::flow;
}

#endif
