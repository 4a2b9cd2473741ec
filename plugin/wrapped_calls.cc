#include "wrapped_calls.h"

// The table must come before GCC's headers, which poison the identifier malloc.
static const struct row {
    const char *symbol;
    wrapped kind;
} rows[] = {
#define PP_FD_CALL(name, ...) {#name, wrapped::descriptor},
#define PP_HEAP_CALL(name, ...) {#name, wrapped::heap},
#define PP_LOCK_CALL(name, ...) {#name, wrapped::lock},
#define PP_FLOW_CALL(name) {#name, wrapped::flow},
#include "profplug/wrapped_calls.def"
};

#include "gcc.h"
#include "profplug/abi.h"

wrapped wrapped_kind(const char *symbol) {
    static hash_map<nofree_string_hash, wrapped> *kinds;
    if (!kinds) {
        kinds = new hash_map<nofree_string_hash, wrapped>;
        for (const row &row : rows)
            kinds->put(row.symbol, row.kind);
    }
    if (!strncmp(symbol, PP_STUB_PREFIX, strlen(PP_STUB_PREFIX)))
        symbol += strlen(PP_STUB_PREFIX);
    const wrapped *kind = kinds->get(symbol);
    return kind ? *kind : wrapped::no;
}
