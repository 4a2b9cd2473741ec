#include "wrapped_calls.h"

// Ahead of GCC's headers, which forbid the word malloc.
static const struct row {
    const char *symbol;
    wrapped kind;
} rows[] = {
#define PP_FD_CALL(name, ...) {#name, wrapped::resource},
#define PP_HEAP_CALL(name, ...) {#name, wrapped::resource},
#define PP_LOCK_CALL(name, ...) {#name, wrapped::lock},
#include "profplug/wrapped_calls.def"
};

#include "gcc.h"

wrapped wrapped_kind(const char *symbol) {
    static hash_map<nofree_string_hash, wrapped> *kinds;
    if (!kinds) {
        kinds = new hash_map<nofree_string_hash, wrapped>;
        for (const row &row : rows)
            kinds->put(row.symbol, row.kind);
    }
    const wrapped *kind = kinds->get(symbol + (*symbol == '*'));
    return kind ? *kind : wrapped::no;
}
