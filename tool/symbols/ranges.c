#include "symbols/ranges.h"

#include "symbols/permanent_pool.h"

struct range {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this range and those before it */
    const void *item;
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, const void *item) {
    if (start >= end)
        return;
    struct range *range = NEW_PERMANENT(struct range);
    *range = (struct range){.start = start, .end = end, .item = item};
    ranges->all.pool = permanent_pool();
    list_add(&ranges->all, range);
}

static int by_start(const void *first, const void *second) {
    const struct range *a = first, *b = second;
    return LARGER_FIRST(b->start, a->start);
}

static void sort(struct ranges *ranges) {
    uint64_t reach = 0;
    list_sort(&ranges->all, by_start);
    LIST_EACH (struct range, range, &ranges->all)
        range->reach = reach = range->end > reach ? range->end : reach;
    ranges->sorted_count = ranges->all.count;
}

struct list ranges_at(struct ranges *ranges, uint64_t address) {
    if (ranges->sorted_count != ranges->all.count)
        sort(ranges);
    struct range **all = (struct range **)ranges->all.items;
    size_t after = 0;
    for (size_t limit = ranges->all.count; after < limit;) {
        size_t middle = (after + limit) / 2;
        if (all[middle]->start <= address)
            after = middle + 1;
        else
            limit = middle;
    }
    struct list items = {0};
    for (; after && all[after - 1]->reach > address; after--)
        if (all[after - 1]->end > address)
            list_add(&items, all[after - 1]->item);
    return items;
}
