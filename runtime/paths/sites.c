#include "paths/sites.h"

#include "base/text.h"
#include "code/modules.h"

#include <errno.h>
#include <sys/mman.h>

enum { MOST_LOCATIONS = 24, LARGEST_STACK = 64 << 20 };

static PP_PER_RECORDING struct pp_map calls_by_address, calls_by_content, sites_by_content,
    library_sites;

/* These drafts are too large for a small stack; the critical section guards them. */
static union {
    struct pp_site site;
    char room[sizeof(struct pp_site) + MOST_LOCATIONS * sizeof(struct pp_location)];
} draft;

static size_t size_of(const struct pp_site *site) {
    return sizeof *site + site->location_count * sizeof *site->locations;
}

static struct pp_site *intern_draft(void) {
    draft.site.record = (struct pp_record){.type = PP_SITE};
    size_t size = size_of(&draft.site);
    return pp_add_record(&sites_by_content, pp_hash_words(0, &draft, size), &draft.site.record,
                         size, size);
}

static bool describe_listed_call(uint32_t function, uintptr_t address, struct pp_call_site *call) {
    const struct pp_code *code = function ? pp_code_of(function) : NULL;
    if (!code)
        return false;
    struct pp_item_reader item = pp_read_items(code);
    while (item.kind != PP_ITEM_CALL || (uintptr_t)item.address != address)
        if (!pp_next_item(&item))
            return false;
    for (struct pp_source_line at;
         draft.site.location_count < MOST_LOCATIONS && pp_next_location(&item, &at);)
        draft.site.locations[draft.site.location_count++] =
            (struct pp_location){pp_intern(at.name), pp_intern(at.file), at.line,
                                 at.in_system_header ? PP_IN_SYSTEM_HEADER : 0};
    if (item.lock.name) {
        call->lock_name = pp_intern(item.lock.name);
        call->lock_file = pp_intern(item.lock.file);
        call->lock_line = item.lock.line;
    }
    call->passes_lock_on = item.call_flags & PP_CALL_PASSES_LOCK_ON;
    call->function = function;
    return true;
}

static const char *library_at(uintptr_t address) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return "generated code";
    const char *path = found.dlfo_link_map->l_name;
    return path && path[0] ? pp_base_name(path) : program_invocation_short_name;
}

static struct pp_call_site *describe_call(uintptr_t address, uint32_t likely_function) {
    struct pp_call_site call;
    pp_zero(&call, sizeof call);
    pp_zero(&draft.site, sizeof draft.site);
    if (!describe_listed_call(likely_function, address, &call)) {
        call.function = pp_function_at(address);
        describe_listed_call(call.function, address, &call);
    }
    if (!call.function)
        draft.site.library = pp_intern(library_at(address));
    if (!(call.site = pp_ref_of(intern_draft())))
        return NULL;

    uint64_t key = pp_hash_words(0, &call, sizeof call);
    struct pp_call_site *kept = pp_map_get(&calls_by_content, key);
    if (!kept && (kept = pp_allocate(sizeof *kept))) {
        *kept = call;
        pp_map_put(&calls_by_content, key, kept);
    }
    return kept;
}

static const struct pp_call_site *call_at(uintptr_t address, uint32_t likely_function) {
    struct pp_call_site *call = pp_map_get(&calls_by_address, address);
    if (call || pp_recording_is_full())
        return call;
    pp_enter_critical();
    if ((call = describe_call(address, likely_function)))
        pp_map_put(&calls_by_address, address, call);
    pp_leave_critical();
    return call;
}

/* A frame may be left over from a coroutine whose stack is gone. So memory is read only in the
   page that is running, or in the unbroken run of pages that ends at the thread's own stack top. */
static bool is_safe_to_read(uintptr_t address, uintptr_t here) {
    extern void *libc_stack_end __asm__("__libc_stack_end");
    static __thread uintptr_t known_low, known_top, known_hole;
    uintptr_t page = address & ~(pp_page_size - 1);
    if (page == (here & ~(pp_page_size - 1)) || address - known_low < known_top - known_low)
        return true;
    if (!known_top) {
        /* glibc puts a thread's descriptor at the top of its stack. */
        bool is_first_thread = (uintptr_t)libc_stack_end - here < pp_thread_pointer() - here;
        known_top = is_first_thread ? (uintptr_t)libc_stack_end : pp_thread_pointer();
        known_low = known_top;
    }
    if (page <= known_hole || known_low - page > LARGEST_STACK)
        return false;
    bool is_mapped = pp_syscall(SYS_madvise, page, known_low - page, MADV_POPULATE_READ) == 0;
    *(is_mapped ? &known_low : &known_hole) = page;
    return is_mapped;
}

const struct pp_call_site *pp_outgoing_call(const struct pp_frame *frame) {
    uint32_t function = frame->function & PP_FRAME_FUNCTION;
    const struct pp_code *code = pp_code_of(function);
    if (!code || !(code->frame_size || (frame->function & PP_FRAME_HELD)))
        return NULL;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uintptr_t slot =
        frame->sp - (frame->function & PP_FRAME_HELD ? PP_HELD_JUMP_SLOT : code->frame_size);
    /* Arguments passed on the stack push the return address further down. */
    for (int i = 0; i < PP_RETURN_SEARCH_WORDS; i++, slot -= sizeof slot) {
        if (slot % sizeof slot || slot <= here || !is_safe_to_read(slot, here))
            break;
        uintptr_t word = *(const uintptr_t *)slot;
        const struct pp_call_site *call = word ? pp_map_get(&calls_by_address, word) : NULL;
        if (call ? call->function == function : pp_code_contains(code, word))
            return call ? call : call_at(word, function);
    }
    return NULL;
}

/* The site that stands for LIBRARY's calls when CALLER led into it. */
static pp_ref site_through_library(const struct pp_call_site *caller,
                                   const struct pp_call_site *library) {
    uint64_t key = pp_key(0, caller->site, library->site);
    struct pp_site *site = pp_map_get(&library_sites, key);
    if (site || pp_recording_is_full())
        return site ? pp_ref_of(site) : caller->site;
    pp_enter_critical();
    pp_copy(&draft, pp_at(caller->site), size_of(pp_at(caller->site)));
    draft.site.library = ((const struct pp_site *)pp_at(library->site))->library;
    site = pp_map_put(&library_sites, key, intern_draft());
    pp_leave_critical();
    return site ? pp_ref_of(site) : caller->site;
}

static uint32_t innermost_function(void) {
    const struct pp_frame *frame = pp_top_frame();
    return frame ? frame->function & PP_FRAME_FUNCTION : 0;
}

struct pp_place pp_place_of(uintptr_t caller) {
    struct pp_tree *tree = &pp_local.seat->tree;
    struct pp_node *node = pp_current_node();
    const struct pp_frame *frame = pp_top_frame();
    uint32_t innermost = innermost_function();
    const struct pp_call_site *call = call_at(caller, innermost);
    if (!call)
        return (struct pp_place){node, NULL};

    pp_ref site = call->site;
    if (!call->function) {
        const struct pp_call_site *library = call;
        call = frame ? pp_outgoing_call(frame) : NULL;
        site = call ? site_through_library(call, library) : site;
    } else if (call->function != innermost) { /* it has no probes */
        node = pp_child(tree, node, PP_INDEX_CALLEE, call->function);
    }
    return (struct pp_place){pp_child(tree, node, PP_INDEX_SITE, site), call};
}

bool pp_place_recurs(struct pp_place place) {
    return place.call && place.call->site == place.node->site &&
           place.call->function == innermost_function() && !pp_recording_is_full();
}

struct pp_node *pp_find_node(uintptr_t caller, uint64_t key) {
    struct pp_place place = pp_place_of(caller);
    if (pp_place_recurs(place))
        pp_remember_record(key, place.node);
    return place.node;
}

struct pp_node *pp_unfolded_node_of(uintptr_t caller, struct pp_node *node) {
    if (node->depth == pp_depth() && node->site &&
        ((const struct pp_node *)pp_at(node->parent))->function == innermost_function())
        return node;
    struct pp_tree *tree = &pp_local.seat->tree;
    struct pp_node *unfolded = pp_unfolded_node();
    if (unfolded == pp_current_node() || unfolded == tree->overflow)
        return node;
    const struct pp_call_site *call = pp_place_of(caller).call;
    if (call && call->function != innermost_function())
        unfolded = pp_child(tree, unfolded, PP_INDEX_UNFOLDED_CALLEE, call->function);
    return node->site ? pp_child(tree, unfolded, PP_INDEX_SITE, node->site) : unfolded;
}

void pp_forget_stale_sites(uintptr_t start, uintptr_t end) {
    struct dl_find_object found;
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&calls_by_address, entry));) {
        const struct pp_call_site *call = entry->value;
        if (call->function ? !pp_code_of(call->function)
                           : _dl_find_object((void *)entry->key, &found) != 0 ||
                                 entry->key - start < end - start)
            pp_publish(&entry->value, NULL);
    }
    pp_leave_critical();
}
