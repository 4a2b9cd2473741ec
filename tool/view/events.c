/* Events as lines of text. There may be billions, so the common ones bypass printf. */
#include "view/events.h"

#include "analysis/naming.h"
#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "view/screen.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_INDENTS = 32, NUMBER_ROOM = 24, LINE_ROOM = 512 };

struct printer {
    int64_t from_ns;
    char *end;
    char buffer[64 << 10];
};

static void flush(struct printer *out) {
    size_t length = (size_t)(out->end - out->buffer);
    if (fwrite_unlocked(out->buffer, 1, length, stdout) != length)
        fail("cannot write the output: %s", strerror(errno));
    out->end = out->buffer;
}

/* Afterwards the buffer always has LINE_ROOM free, so the numbers of a line need no checks. */
static void put_bytes(struct printer *out, const char *bytes, size_t length) {
    size_t room = (size_t)(out->buffer + sizeof out->buffer - out->end);
    if (length + LINE_ROOM > room)
        flush(out);
    if (length + LINE_ROOM > sizeof out->buffer)
        fwrite_unlocked(bytes, 1, length, stdout);
    else
        out->end = mempcpy(out->end, bytes, length);
}

static void put(struct printer *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

/* Writes NUMBER's last three digits before END. */
static char *three_digits(char *end, uint64_t number) {
    static char digits[1000][4];
    char *known = digits[number % 1000];
    if (!*known)
        snprintf(known, sizeof *digits, "%03u", (unsigned)(number % 1000));
    return memcpy(end - 3, known, 3);
}

/* Writes `number` right-aligned in `columns`, with a decimal point before its last `groups` groups
   of three digits. */
static inline void put_number(struct printer *out, uint64_t number, int groups, size_t columns) {
    size_t length = 1 + (groups ? 1 + 3 * (size_t)groups : 0);
    uint64_t whole = number;
    for (int i = 0; i < groups; i++)
        whole /= 1000;
    for (uint64_t rest = whole; rest >= 10; rest /= 10)
        length++;
    memset(out->end, ' ', NUMBER_ROOM);
    out->end += MAX(length, columns);
    char *start = out->end;
    for (int i = 0; i < groups; i++, number /= 1000)
        start = three_digits(start, number);
    if (groups)
        *--start = '.';
    do
        *--start = (char)('0' + whole % 10);
    while (whole /= 10);
}

static void put_margin(struct printer *out, const struct event *event) {
    enum { TIME_COLUMNS = 14, TID_COLUMNS = 9 };
    size_t depth = event->thread->stack.count - (event->kind <= EVENT_WAKE);
    put_number(out, (uint64_t)event->ns, 3, TIME_COLUMNS);
    put_number(out, (uint32_t)event->thread->tid, 0, TID_COLUMNS);
    memset(out->end, ' ', 2 + 2 * MOST_INDENTS);
    out->end += 2 + 2 * MIN(depth, MOST_INDENTS);
}

static void put_duration(struct printer *out, const struct event *event) {
    out->end = event->unseen ? stpcpy(out->end, "  at least ") : stpcpy(out->end, "  ");
    put_number(out, (uint64_t)(event->ns - event->since_ns), 1, 0);
    out->end = stpcpy(out->end, " µs");
}

static void put_own_data(struct printer *out, const struct event *event) {
    if (event->kind == EVENT_BYTES) {
        put(out, text_format("  %s", event_bytes_text(event)));
    } else if (event->kind == EVENT_TEXT) {
        put(out, text_format("  \"%s\"", text_for_terminal(event->own.data)));
    } else {
        for (uint32_t i = 0; i < event->own.count; i++) {
            int64_t value = ((const int64_t *)event->own.data)[i];
            put(out, i ? ", " : "  ");
            put(out, value < 0 ? "-" : "");
            put_number(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, 0);
        }
    }
    if (event->own.whole_count > event->own.count)
        put(out, text_format(" (of %" PRIu32 " bytes)", event->own.whole_count));
}

static const char *descriptor_text(const struct event *event) {
    const char *text = text_format("fd %d", event->descriptor.number);
    if (event->kind == EVENT_OPEN)
        text = text_format("%s (%s%s%s)", text, event->descriptor.kind,
                           *event->descriptor.target ? " " : "", event->descriptor.target);
    if (!event->descriptor.path)
        return text_format("%s, found closed", text);
    struct place place = place_of(event->descriptor.path);
    return text_format("%s in %s", text, place_text(&place));
}

static const char *subject_of(const struct event *event) {
    switch (event->kind) {
    case EVENT_OPEN:
    case EVENT_CLOSE:
        return descriptor_text(event);
    case EVENT_OVERWRITTEN:
        return text_format("%s before this", format_plural((int64_t)event->lost, "event"));
    case EVENT_DROPPED:
        return text_format("%s from here on", format_plural((int64_t)event->lost, "event"));
    case EVENT_RESUMED:
        return "after a pause";
    default:
        return event_name(event);
    }
}

static void put_other_event(struct printer *out, const struct event *event) {
    put(out, event_word(event->kind));
    *out->end++ = ' ';
    if (event->use) {
        put(out, event->use->shown);
        return;
    }
    void *mark = pool_mark();
    put(out, text_for_terminal(subject_of(event)));
    if (has_own_data(event->kind))
        put_own_data(out, event);
    pool_rewind(mark);
}

static void print_event(void *context, const struct event *event) {
    struct printer *out = context;
    enum event_kind kind = event->kind;
    if (event->ns < out->from_ns)
        return;
    put_margin(out, event);
    if (kind == EVENT_ENTER || kind == EVENT_EXIT) {
        const struct traced_function *function = event->activity->function;
        out->end = mempcpy(out->end, kind == EVENT_ENTER ? "> " : "< ", 2);
        put_bytes(out, function->shown, function->shown_length);
    } else {
        put_other_event(out, event);
    }
    if (ends_span(kind))
        put_duration(out, event);
    if (kind == EVENT_WAKE && event->has_failed)
        put(out, "  (timed out or failed)");
    if (event->unseen & END_UNSEEN)
        put(out, "  (not ended)");
    else if (event->unseen)
        put(out, "  (began earlier)");
    *out->end++ = '\n';
}

void show_events(struct timeline *timeline, struct time_window window) {
    LIST_EACH (const struct traced_process, process, &timeline->processes) {
        show_traced_process(process);
        struct list names = {0};
        LIST_EACH (const struct traced_thread, thread, &timeline->threads)
            if (thread->process == process)
                list_add(&names, traced_thread_text(thread));
        screen_say(STYLE_PLAIN, 2, "threads: %s", names.count ? text_join(&names, ", ") : "none");
    }
    screen_line(STYLE_FAINT, 0, "");
    screen_line(STYLE_FAINT, 0, "       seconds   thread  event");
    struct printer *out = NEW(struct printer);
    out->from_ns = window.from_ns;
    out->end = out->buffer;
    timeline_play(timeline, window.to_ns, print_event, out);
    flush(out);
}
