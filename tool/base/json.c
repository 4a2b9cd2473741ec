#include "base/json.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"

#include <string.h>

static void write_out(void *out, const char *bytes, size_t length) {
    text_write_json(out, bytes, length);
}

yajl_gen json_open_through(yajl_print_t write, void *context) {
    yajl_gen json = yajl_gen_alloc(NULL);
    if (!json)
        fail("out of memory");
    yajl_gen_config(json, yajl_gen_print_callback, write, context);
    return json;
}

yajl_gen json_open(FILE *out, bool indented) {
    yajl_gen json = json_open_through(write_out, out);
    yajl_gen_config(json, yajl_gen_indent_string, " ");
    yajl_gen_config(json, yajl_gen_beautify, (int)indented);
    return json;
}

void json_close(yajl_gen json) {
    yajl_gen_free(json);
}

static void write_text(yajl_gen json, const char *text) {
    if (!text)
        return;
    void *mark = pool_mark();
    text = text_as_utf8(text);
    yajl_gen_string(json, (const unsigned char *)text, strlen(text));
    pool_rewind(mark);
}

void json_begin_object(yajl_gen json, const char *key) {
    write_text(json, key);
    yajl_gen_map_open(json);
}

void json_end_object(yajl_gen json) {
    yajl_gen_map_close(json);
}

void json_begin_array(yajl_gen json, const char *key) {
    write_text(json, key);
    yajl_gen_array_open(json);
}

void json_end_array(yajl_gen json) {
    yajl_gen_array_close(json);
}

void json_string(yajl_gen json, const char *key, const char *text) {
    write_text(json, key);
    if (text)
        write_text(json, text);
    else
        yajl_gen_null(json);
}

void json_integer(yajl_gen json, const char *key, int64_t number) {
    write_text(json, key);
    yajl_gen_integer(json, number);
}

void json_bool(yajl_gen json, const char *key, bool truth) {
    write_text(json, key);
    yajl_gen_bool(json, truth);
}
