/* Writes JSON as a stream. Inside an object, `key` is the new member's name; elsewhere it must be
   NULL. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

yajl_gen json_open(FILE *out, bool indented);
yajl_gen json_open_through(yajl_print_t write, void *context);
void json_close(yajl_gen json);

void json_begin_object(yajl_gen json, const char *key);
void json_end_object(yajl_gen json);
void json_begin_array(yajl_gen json, const char *key);
void json_end_array(yajl_gen json);

/* Takes any bytes. NULL is written as null. */
void json_string(yajl_gen json, const char *key, const char *text);
void json_integer(yajl_gen json, const char *key, int64_t number);
void json_bool(yajl_gen json, const char *key, bool truth);

/* Writes an array with one object for each item of a list. `write(json, item)` writes the members
   of each. */
#define JSON_OBJECTS(json, key, list, write)                                                       \
    do {                                                                                           \
        json_begin_array(json, key);                                                               \
        LIST_EACH (const void, item, list) {                                                       \
            json_begin_object(json, NULL);                                                         \
            write(json, item);                                                                     \
            json_end_object(json);                                                                 \
        }                                                                                          \
        json_end_array(json);                                                                      \
    } while (0)

#endif
