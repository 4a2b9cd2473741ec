#include "base/list.h"

#include "base/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void list_reserve(struct list *list, size_t more) {
    if (list->count + more <= list->capacity)
        return;
    list->capacity = list->count + MAX(more, MAX(list->count, 2));
    void **items = pool_alloc(list->pool, list->capacity * sizeof *items);
    if (list->count)
        memcpy(items, list->items, list->count * sizeof *items);
    list->items = items;
}

void list_add(struct list *list, const void *item) {
    if (list->count == list->capacity)
        list_reserve(list, 1);
    list->items[list->count++] = (void *)item;
}

void list_add_all(struct list *list, struct list more) {
    LIST_EACH (const void, item, &more)
        list_add(list, item);
}

struct ordering {
    int (*compare)(const void *, const void *);
};

static int compare_slots(const void *a, const void *b, void *context) {
    const struct ordering *ordering = context;
    return ordering->compare(*(void *const *)a, *(void *const *)b);
}

void list_sort(struct list *list, int (*compare)(const void *, const void *)) {
    struct ordering ordering = {compare};
    if (list->count)
        qsort_r(list->items, list->count, sizeof *list->items, compare_slots, &ordering);
}
