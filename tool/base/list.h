/* A growing array of pointers. All zeros is an empty list in the shared pool. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stddef.h>

struct list {
    void **items;
    size_t count, capacity;
    struct objalloc *pool;
};

void list_add(struct list *list, const void *item);
/* Makes room for `more` items at once. This saves memory: a list that grows step by step leaves its
   old arrays in the pool, whereas reserved room costs nothing until it is used. */
void list_reserve(struct list *list, size_t more);
void list_add_all(struct list *list, struct list more);
/* `compare` is given two items, not pointers to them. */
void list_sort(struct list *list, int (*compare)(const void *, const void *));

/* For `compare`: puts the larger number first. */
#define LARGER_FIRST(a, b) (((a) < (b)) - ((a) > (b)))

/* Declares `type *item` for each item in turn; `item_at` is its index. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name take none */
#define LIST_EACH(type, item, list)                                                                \
    for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                      \
        for (type * item; item##_at < (list)->count && (item = (list)->items[item##_at], 1);       \
             item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
