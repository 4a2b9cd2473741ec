/* The resources that a track file declares: their handles, and where the others were released. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"

#include <inttypes.h>
#include <sys/param.h>

struct resource *merge_resource_at(struct merge *merge, pp_ref ref) {
    const struct pp_declared_resource *record =
        recording_get(merge->recording, ref, PP_DECLARED_RESOURCE);
    if (!record)
        return NULL;
    struct resource wanted = {.name = resolve_string(&merge->resolver, record->name)};
    LIST_EACH (const struct described_counter, kept, &merge->kept)
        if (kept->resource == ref)
            *(kept->counter->kind == COUNTER_LEVEL ? &wanted.live : &wanted.used) = kept->counter;
    return wanted.used && wanted.live ? MAP_INTERN(&merge->model->resources, &wanted, used) : NULL;
}

static void merge_handle(struct merge *merge, struct pp_handle record) {
    struct resource *resource = record.gauge ? merge_resource_at(merge, record.resource) : NULL;
    if (!resource || !merge_selects_node(merge, record.acquired))
        return;
    const struct pp_declared_resource *declared =
        recording_get(merge->recording, record.resource, PP_DECLARED_RESOURCE);
    const struct path *path = resolve_path(&merge->resolver, record.acquired);
    struct descriptor handle = {
        .process = merge->process,
        .resource = resource,
        .number = INT32_MAX, /* so that it is not taken for a standard stream */
        .tid = record.tid,
        .state = PP_FD_OPEN,
        .kind = PP_KIND_OTHER,
        .target = text_format(declared->is_pointer ? "0x%" PRIx64 : "%" PRIu64, record.value),
        .opened = path,
        .stack = path,
        .opened_ns = MAX(0, recording_moment_ns(merge->recording, record.acquired_at)),
    };
    list_add(&resource->handles, POOL_COPY(handle));
}

void merge_resources(struct merge *merge) {
    const struct list *records = merge->recording->records;
    LIST_EACH (const struct pp_declared_resource, record, &records[PP_DECLARED_RESOURCE]) {
        const struct resource *resource =
            merge_resource_at(merge, recording_ref(merge->recording, record));
        if (resource)
            merge_peak(merge, resource->live, record->live.peak);
    }
    LIST_EACH (const struct pp_handle, handle, &records[PP_HANDLE])
        merge_handle(merge, *handle);
    LIST_EACH (const struct pp_closing, closing, &records[PP_CLOSING]) {
        struct resource *resource = merge_resource_at(merge, closing->resource);
        if (resource)
            merge_closing(merge, &resource->closings, closing);
    }
}
