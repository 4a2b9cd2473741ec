/* Queries over a JSON tree. */
#include "formatting.h"
#include "support.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct matches {
    yajl_val *values;
    size_t count;
};

yajl_val parse_json(const char *text) {
    char error[256];
    yajl_val root = yajl_tree_parse(text, error, sizeof error);
    cr_assert(root, "not JSON: %s", error);
    return root;
}

static yajl_val member(yajl_val object, const char *key) {
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

static const char *scalar_text(yajl_val value) {
    if (YAJL_IS_STRING(value))
        return value->u.string;
    if (YAJL_IS_NUMBER(value))
        return value->u.number.r;
    if (YAJL_IS_TRUE(value) || YAJL_IS_FALSE(value))
        return YAJL_IS_TRUE(value) ? "true" : "false";
    return "null";
}

/* `selector` is what stood in brackets: an index, "*" or KEY=GLOB. */
static bool is_selected(const char *selector, yajl_val element, size_t index) {
    const char *equals = strchr(selector, '=');
    if (!equals)
        return *selector == '*' || strtoul(selector, NULL, 10) == index;
    yajl_val value = member(element, formatted("%.*s", (int)(equals - selector), selector));
    return fnmatch(equals + 1, scalar_text(value), 0) == 0;
}

static void collect(yajl_val value, const char *query, struct matches *matches) {
    query += *query == '.';
    if (!value)
        return;
    if (!*query) {
        matches->values = reallocarray(matches->values, matches->count + 1, sizeof(yajl_val));
        matches->values[matches->count++] = value;
    } else if (*query != '[') {
        int length = (int)strcspn(query, ".[");
        collect(member(value, formatted("%.*s", length, query)), query + length, matches);
    } else if (YAJL_IS_ARRAY(value)) {
        int length = (int)strcspn(query, "]");
        const char *selector = formatted("%.*s", length - 1, query + 1);
        for (size_t i = 0; i < value->u.array.len; i++)
            if (is_selected(selector, value->u.array.values[i], i))
                collect(value->u.array.values[i], query + length + 1, matches);
    }
}

static struct matches find(yajl_val root, const char *query) {
    struct matches matches = {0};
    collect(root, query, &matches);
    return matches;
}

static struct matches find_some(yajl_val root, const char *query) {
    struct matches matches = find(root, query);
    cr_expect(matches.count > 0, "nothing matches %s", query);
    return matches;
}

yajl_val value_at(yajl_val root, const char *query, ...) {
    FORMAT_ARGUMENTS(query);
    struct matches matches = find(root, text);
    yajl_val first = matches.count ? matches.values[0] : NULL;
    free(matches.values);
    return first;
}

int64_t count_at(yajl_val root, const char *query, ...) {
    FORMAT_ARGUMENTS(query);
    /* A misspelt list must not pass for an empty one. */
    const char *list = formatted("%.*s", (int)strcspn(text, "["), text);
    if (strchr(text, '[') && !value_at(root, "%s", list))
        cr_expect_fail("there is no %s", list);
    struct matches matches = find(root, text);
    free(matches.values);
    return (int64_t)matches.count;
}

int64_t number_at(yajl_val root, const char *query, ...) {
    FORMAT_ARGUMENTS(query);
    struct matches matches = find_some(root, text);
    int64_t sum = 0;
    for (size_t i = 0; i < matches.count; i++) {
        if (!YAJL_IS_INTEGER(matches.values[i]))
            cr_assert_fail("%s is not an integer", text);
        sum += YAJL_GET_INTEGER(matches.values[i]);
    }
    free(matches.values);
    return sum;
}

char *text_at(yajl_val root, const char *query, ...) {
    FORMAT_ARGUMENTS(query);
    struct matches matches = find_some(root, text);
    char *joined = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&joined, &size);
    for (size_t i = 0; i < matches.count; i++)
        fprintf(stream, "%s%s", i ? ";" : "", scalar_text(matches.values[i]));
    fclose(stream);
    free(matches.values);
    return joined;
}
