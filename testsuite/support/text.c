#include "formatting.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *formatted_list(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return text;
}

char *formatted(const char *format, ...) {
    FORMAT_ARGUMENTS(format);
    return text;
}

char *read_file(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        cr_assert_fail("cannot read %s", path);
    char *text = NULL;
    size_t size = 0;
    FILE *copy = open_memstream(&text, &size);
    char block[BUFSIZ];
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, length, copy);
    fclose(copy);
    fclose(file);
    return text;
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

int64_t occurrences(const char *text, const char *part) {
    int64_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

int64_t line_in_program(const char *source, const char *text) {
    char *program = read_file(formatted("%s/%s", getenv("PROGRAMS"), source));
    char *found = strstr(program, text);
    cr_assert(found, "%s lacks %s", source, text);
    *found = '\0';
    return occurrences(program, "\n") + 1;
}
