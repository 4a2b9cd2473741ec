#include "base/text.h"

#include "base/pool.h"

#include <fnmatch.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { ESCAPE_LENGTH = sizeof "\\xff" - 1, LAST_CODE_POINT = 0x10ffff };

char *text_vformat(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = pool_alloc(NULL, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *bytes, size_t most) {
    size_t length = strnlen(bytes, most);
    return memcpy(pool_alloc(NULL, length + 1), bytes, length);
}

char *text_join(const struct list *texts, const char *separator) {
    size_t size = 1;
    LIST_EACH (const char, text, texts)
        size += strlen(separator) + strlen(text);
    char *joined = pool_alloc(NULL, size), *end = joined;
    LIST_EACH (const char, text, texts)
        end = stpcpy(stpcpy(end, text_at ? separator : ""), text);
    return joined;
}

bool text_matches(const char *text, const char *pattern) {
    return strcmp(text, pattern) == 0 || fnmatch(pattern, text, 0) == 0;
}

/* The length of the first character, or 0 at the end or at an invalid one. */
static size_t decode(const char *text, wchar_t *character) {
    *character = (unsigned char)*text;
    if (*character < 0x80)
        return *character != 0;
    size_t length = mbrtowc(character, text, strnlen(text, 4), &(mbstate_t){0});
    return length <= 4 && *character <= LAST_CODE_POINT ? length : 0;
}

static bool reorders_text(wchar_t character) {
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* How many bytes at the start need no escape. If `reserved` is NULL, only invalid UTF-8 needs
   one. */
static size_t clean_length(const char *text, const char *reserved) {
    const char *end = text;
    wchar_t character;
    for (size_t length; (length = decode(end, &character)); end += length)
        if (reserved && (!iswprint(character) || reorders_text(character) ||
                         (*reserved && strchr(reserved, *end))))
            break;
    return (size_t)(end - text);
}

const char *text_without(const char *text, const char *reserved) {
    if (!text[clean_length(text, reserved)])
        return text;
    char *escaped = pool_alloc(NULL, ESCAPE_LENGTH * strlen(text) + 1);
    for (char *end = escaped; *text;) {
        size_t length = clean_length(text, reserved);
        end = mempcpy(end, text, length);
        text += length;
        if (*text)
            end += snprintf(end, ESCAPE_LENGTH + 1, "\\x%02x", (unsigned char)*text++);
    }
    return escaped;
}

const char *text_as_utf8(const char *text) {
    return text_without(text, NULL);
}

const char *text_for_terminal(const char *text) {
    return text_without(text, "");
}

void text_write_for_terminal(FILE *out, const char *text) {
    while (*text) {
        size_t length = clean_length(text, "");
        fwrite(text, 1, length, out);
        text += length;
        if (*text)
            fprintf(out, "\\x%02x", (unsigned char)*text++);
    }
}

void text_write_json(FILE *out, const char *json, size_t length) {
    enum { DELETE = 0x7f };
    const char *end = json + length, *unwritten = json;
    for (const char *at = json; at < end; at++) {
        wchar_t character;
        size_t size = (unsigned char)*at < DELETE ? 0 : decode(at, &character);
        if (!size || !(iswcntrl(character) || reorders_text(character)))
            continue;
        fwrite_unlocked(unwritten, 1, (size_t)(at - unwritten), out);
        fprintf(out, "\\u%04x", (unsigned)character);
        unwritten = at + size;
    }
    fwrite_unlocked(unwritten, 1, (size_t)(end - unwritten), out);
}

const char *text_for_shell(const char *text) {
    if (*text && !strpbrk(text, " \t\n'\"\\$`&|;<>()*?[]{}#~!"))
        return text;
    char *quoted = pool_alloc(NULL, sizeof "'\\''" * (strlen(text) + 1)), *end = quoted;
    *end++ = '\'';
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return quoted;
}

static size_t character_width(wchar_t character) {
    int width = wcwidth(character);
    return width > 0 ? (size_t)width : 0;
}

size_t text_width(const char *text) {
    size_t width = 0;
    wchar_t character;
    for (size_t length; (length = decode(text, &character)); text += length)
        width += character_width(character);
    return width;
}

size_t text_prefix(const char *text, size_t columns) {
    const char *end = text;
    wchar_t character;
    for (size_t length; (length = decode(end, &character)); end += length) {
        if (character_width(character) > columns)
            break;
        columns -= character_width(character);
    }
    return (size_t)(end - text);
}

const char *text_fit(const char *text, size_t columns) {
    text = text_for_terminal(text);
    size_t width = text_width(text);
    if (width <= columns || columns < 4)
        return text;
    size_t head = (columns - 1) / 2, tail = columns - 1 - head;
    const char *end = text + text_prefix(text, width - tail);
    if (text_width(end) > tail) /* the cut fell inside a wide character */
        end += text_prefix(end, 2);
    return text_format("%.*s…%s", (int)text_prefix(text, head), text, end);
}

const char *text_cut_to(const char *text, size_t columns) {
    if (!text[text_prefix(text, columns)])
        return text;
    return text_format("%.*s…", (int)text_prefix(text, columns ? columns - 1 : 0), text);
}
