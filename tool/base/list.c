#include "base/list.h"

#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

static void move_to_room_for(struct list *list, size_t capacity) {
    void **items = pool_alloc(list->pool, capacity * sizeof *items);
    if (list->count)
        memcpy(items, list->items, list->count * sizeof *items);
    list->items = items;
    list->capacity = capacity;
}

void list_add(struct list *list, const void *item) {
    if (list->count == list->capacity)
        move_to_room_for(list, list->count ? 2 * list->count : 2);
    list->items[list->count++] = (void *)item;
}

struct list list_copy(const struct list *list) {
    struct list copy = {.items = list->items, .count = list->count};
    move_to_room_for(&copy, copy.count);
    return copy;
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
