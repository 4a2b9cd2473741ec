#include "view/json_parts.h"

void write_stack(yajl_gen json, const struct path *path) {
    struct list frames = path_frames(path);
    json_begin_array(json, "stack");
    LIST_EACH (const struct frame, frame, &frames)
        json_string(json, NULL, frame->function->name);
    json_end_array(json);
}

void write_place(yajl_gen json, const struct place *place) {
    json_string(json, "function", place->function->name);
    json_string(json, "file", place->file);
    json_integer(json, "line", (int64_t)place->line);
    json_string(json, "via", place->library);
}

void write_places(yajl_gen json, const struct list *places, const char *value_key,
                  const char *mode) {
    LIST_EACH (const struct place, place, places) {
        json_begin_object(json, NULL);
        write_place(json, place);
        json_integer(json, value_key, place->value);
        if (mode)
            json_string(json, "mode", mode);
        json_end_object(json);
    }
}
