/* Folded stacks: "main;outer;inner 3", with each path's own value. */
#include "export/columns.h"

#include "analysis/flame.h"
#include "base/text.h"

#include <inttypes.h>

void export_folded(const struct export_request *request) {
    const struct flame *node = flame_build(request->model, leading_counter(request));
    struct list names = {0};
    while ((node = flame_next(node))) {
        names.count = node->depth - 1;
        list_add(&names, text_without(node->name, ";"));
        if (!node->own.value)
            continue;
        LIST_EACH (const char, name, &names) {
            fputs_unlocked(name, request->out);
            putc_unlocked(name_at + 1 < names.count ? ';' : ' ', request->out);
        }
        fprintf(request->out, "%" PRId64 "\n", node->own.value);
    }
}
