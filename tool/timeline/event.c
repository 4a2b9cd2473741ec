#include "timeline/event.h"

#include "base/pool.h"
#include "base/text.h"

#include <inttypes.h>

const char *event_word(enum event_kind kind) {
    static const char *const words[] = {
#define EVENT(name, word) word,
#include "timeline/events.def"
    };
    return words[kind];
}

const char *event_name(const struct event *event) {
    if (event->use)
        return event->use->name;
    if (event->activity)
        return event->activity->function ? event->activity->function->function->name
                                         : event->activity->region;
    if (!has_own_data(event->kind))
        return NULL;
    return event->own.name ? event->own.name : text_format("code %" PRIu32, event->own.code);
}

const char *event_bytes_text(const struct event *event) {
    const unsigned char *bytes = event->own.data;
    char *text = pool_alloc(NULL, 2 * (size_t)event->own.count + 1);
    for (size_t i = 0; i < event->own.count; i++)
        snprintf(text + 2 * i, sizeof "ff", "%02x", bytes[i]);
    return text;
}
