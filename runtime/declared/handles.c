/* The handles of declared resources. Nested calls are recognised by the handle, and not by any
   state of the thread, so a coroutine may be suspended inside one. */
#include "declared/hooks.h"

#include "base/clock.h"
#include "declared/resources.h"
#include "declared/table.h"
#include "paths/capture.h"
#include "paths/problems.h"
#include "paths/tally.h"

/* A second release is noticed until about this many other handles have been released. */
enum { RELEASES_REMEMBERED = 16384 };

static PP_PER_RECORDING struct shard {
    struct pp_shard entries;
    struct pp_entry released; /* heads their ring, oldest first */
    uint32_t released_count;
} shards[PP_SHARDS];

static __thread uint64_t acquisitions;

/* One call that acquires or releases. */
struct event {
    struct pp_declared_resource *resource;
    uint64_t value;
    struct pp_node *node;
    struct shard *shard; /* locked */
    struct pp_entry *entry;
};

static bool begin_event(struct event *event, const void *it, const char *name,
                        enum pp_handle_type type, const struct pp_caller *caller) {
    if (!pp_is_handle(it, type) || !pp_thread_records())
        return false;
    *event = (struct event){pp_resource_named(name, type == PP_HANDLE_POINTER), (uintptr_t)it,
                            pp_node_of(caller), .shard = &shards[pp_shard_index((uintptr_t)it)]};
    if (!event->resource || !pp_lock_shard(&event->shard->entries)) {
        pp_lose(PP_LOSS_HANDLES, 1);
        return false;
    }
    event->entry = pp_find_entry(&event->shard->entries, pp_ref_to(event->resource), event->value);
    return true;
}

static void uncount(struct pp_handle *handle) {
    pp_ref gauge = handle->gauge;
    pp_publish(&handle->gauge, 0);
    if (gauge)
        pp_lower_gauge(gauge, &((struct pp_declared_resource *)pp_at(handle->resource))->live, 1,
                       1);
}

/* ---- Acquiring ---- */

static struct pp_handle *make_record(struct shard *shard) {
    if (shard->released_count > RELEASES_REMEMBERED / PP_SHARDS) {
        struct pp_handle *oldest = shard->released.next->handle;
        pp_remove_entry(&shard->entries, shard->released.next);
        shard->released_count--;
        return oldest;
    }
    if (pp_recording_is_full())
        return NULL;
    pp_enter_critical();
    struct pp_handle *handle = pp_begin_record(sizeof *handle);
    if (handle)
        pp_finish(handle, PP_HANDLE);
    pp_leave_critical();
    return handle;
}

static struct pp_entry *add_handle(const struct event *event) {
    pp_ref resource = pp_ref_to(event->resource);
    struct pp_handle *handle = make_record(event->shard);
    struct pp_entry *entry =
        handle ? pp_add_entry(&event->shard->entries, resource, event->value) : NULL;
    if (entry) {
        entry->handle = handle;
        handle->resource = resource;
        handle->value = event->value;
    }
    return entry;
}

static void take_back_count(const struct event *event) {
    const struct pp_handle *handle = event->entry->handle;
    struct pp_tally *tally =
        handle->gauge ? pp_tally_at(pp_at(handle->acquired), handle->resource) : NULL;
    if (tally) {
        pp_charge_many(tally, (uint64_t)-1, -1, 0);
        pp_shared_add(&event->resource->acquired, (uint64_t)-1);
    }
}

/* The handle's value is being acquired again, so this ends its earlier use. An acquisition whose
   serial is FIRST or later was nested in the present call, which takes it over. After any other,
   the handle may be shared or may have been released unseen, so one more release is allowed. */
static void end_earlier_life(const struct event *event, uint64_t first) {
    struct pp_entry *entry = event->entry;
    if (entry->handle->released) {
        pp_leave_ring(entry);
        event->shard->released_count--;
        entry->spare_releases = 0;
    } else if (entry->handle->tid == pp_local.tid && entry->serial >= first) {
        take_back_count(event);
    } else {
        entry->spare_releases += entry->spare_releases < UINT32_MAX;
    }
    uncount(entry->handle);
}

static bool begin_life(const struct event *event) {
    struct pp_handle *handle = event->entry->handle;
    event->entry->serial = ++acquisitions;
    event->entry->releasing_thread = 0;
    handle->acquired = pp_ref_to(event->node);
    handle->released = 0;
    handle->acquired_at = pp_now();
    handle->tid = pp_local.tid;
    if (!(pp.counting & PP_WORD_TRACK))
        return true;
    struct pp_tally *tally = pp_tally_at(event->node, handle->resource);
    if (tally) {
        pp_charge(tally, 1);
        pp_shared_add(&event->resource->acquired, 1);
        pp_raise_gauge(tally->gauge, &event->resource->live, 1, 1);
        pp_publish(&handle->gauge, tally->gauge);
    }
    return tally;
}

uintptr_t pp_enter_acquire(void *it, const void *name, enum pp_handle_type type) {
    (void)it, (void)name, (void)type;
    return pp.tracked & PP_WORD_TRACK ? acquisitions + 1 : 0;
}

void pp_leave_acquire(uintptr_t token, int succeeded, void *it, uint64_t size, const void *name,
                      enum pp_handle_type type) {
    (void)size;
    struct event event;
    if (!succeeded || !begin_event(&event, it, name, type, &PP_CALLER))
        return;
    const struct pp_handle *known = event.entry ? event.entry->handle : NULL;
    bool is_counted_by_callee = known && !known->released && known->tid == pp_local.tid &&
                                event.entry->serial >= token &&
                                known->acquired == pp_ref_to(event.node);
    if (!is_counted_by_callee) {
        if (known)
            end_earlier_life(&event, token);
        if ((!known && !(event.entry = add_handle(&event))) || !begin_life(&event))
            pp_lose(PP_LOSS_HANDLES, 1);
    }
    pp_unlock_shard(&event.shard->entries);
}

/* ---- Releasing ---- */

static void end_life(const struct event *event) {
    struct shard *shard = event->shard;
    struct pp_handle *handle = event->entry->handle;
    handle->released = pp_ref_to(event->node);
    if (handle->gauge)
        pp_count_closing(handle->acquired, handle->released, handle->resource);
    uncount(handle);
    if (!shard->released.next)
        shard->released.next = shard->released.previous = &shard->released;
    pp_join_ring(&shard->released, event->entry);
    shard->released_count++;
}

static void report_double_release(const struct event *event) {
    const struct pp_handle *handle = event->entry->handle;
    struct pp_step steps[] = {
        {.node = handle->acquired}, {.node = handle->released}, {.node = pp_ref_to(event->node)}};
    if (pp.counting & PP_WORD_TRACK)
        pp_report_problem(PP_DOUBLE_RELEASE, (int)handle->resource, steps, 3);
}

/* The handle counts as released before the call, after which another thread may be given its value.
   To release an unknown handle is no mistake: it may be older than the recording. */
uintptr_t pp_enter_release(void *it, const void *name, enum pp_handle_type type) {
    struct event event;
    if (!(pp.tracked & PP_WORD_TRACK) || !begin_event(&event, it, name, type, &PP_CALLER))
        return 0;
    struct pp_entry *entry = event.entry;
    bool is_outermost = entry && entry->releasing_thread != pp_local.tid;
    if (is_outermost) {
        if (!entry->handle->released)
            end_life(&event);
        else if (entry->spare_releases)
            entry->spare_releases--;
        else
            report_double_release(&event);
        entry->releasing_thread = pp_local.tid;
    }
    pp_unlock_shard(&event.shard->entries);
    return is_outermost ? (uintptr_t)&entry->releasing_thread : 0;
}

/* Entries are never unmapped, so this is safe even if the entry has passed to another handle. */
void pp_leave_release(uintptr_t token, int succeeded, void *it, uint64_t size, const void *name,
                      enum pp_handle_type type) {
    (void)succeeded, (void)it, (void)size, (void)name, (void)type;
    int32_t own = pp_local.tid;
    __atomic_compare_exchange_n((int32_t *)token, &own, 0, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

void pp_uncount_handles(void) {
    for (struct shard *shard = shards; shard < shards + PP_SHARDS && pp_lock_shard(&shard->entries);
         shard++) {
        PP_FOR_EACH_ENTRY(entry, &shard->entries) {
            uncount(entry->handle);
        }
        pp_unlock_shard(&shard->entries);
    }
}
