#include "command/out_word.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_quote(char letter) {
    return letter == '\'' || letter == '"';
}

struct list split_words(const char *text) {
    struct list words = {0};
    while (*(text += strspn(text, ", "))) {
        const char *end = strncmp(text, "out=", 4) == 0 && is_quote(text[4])
                              ? strchrnul(text + 5, text[4])
                              : text;
        end += strcspn(end, ", ");
        list_add(&words, text_copy(text, end - text));
        text = end;
    }
    return words;
}

const char *output_in(const char *text) {
    const char *path = NULL;
    struct list words = split_words(text);
    LIST_EACH (const char, word, &words)
        path = strncmp(word, "out=", 4) == 0 ? word + 4 : path;
    return path && is_quote(*path) ? text_copy(path + 1, strchrnul(path + 1, *path) - path - 1)
                                   : path;
}

static bool can_be_quoted(const char *path) {
    return !strchr(path, '\'') || !strchr(path, '"');
}

const char *out_word(const char *path) {
    if (!can_be_quoted(path))
        fail("PROFPLUG cannot name a path with both kinds of quote in it: %s", path);
    return text_format(strchr(path, '\'') ? "out=\"%s\"" : "out='%s'", path);
}

const char *made_absolute(const char *path) {
    char folder[PATH_MAX];
    if (*path == '/' || !getcwd(folder, sizeof folder) || strchr(folder, '%'))
        return path;
    const char *whole = text_format("%s/%s", folder[1] ? folder : "", path);
    return can_be_quoted(whole) ? whole : path;
}

void prepare_output(const char *path) {
    if (!*path)
        fail("--output needs a path");
    if (path[strlen(path) - 1] == '/' && !strchr(path, '%') && mkdir(path, 0777) && errno != EEXIST)
        fail("cannot make the folder %s: %s", path, strerror(errno));
}

/* A glob that matches the path, whatever the runtime substitutes for %p and the like. */
static char *as_glob(const char *path) {
    char *pattern = NEW_ARRAY(char, 2 * strlen(path) + 1), *to = pattern;
    for (const char *at = path; *at; at++) {
        bool is_variable = strncmp(at, "%q{", 3) == 0 && strchr(at, '}');
        if (is_variable || (*at == '%' && at[1] && strchr("peh%", at[1]))) {
            at = is_variable ? strchr(at, '}') : at + 1;
            *to++ = '*';
            continue;
        }
        if (strchr("*?[\\", *at))
            *to++ = '\\';
        *to++ = *at;
    }
    return pattern;
}

struct list possible_recordings(const char *words) {
    const char *path = output_in(words);
    char *pattern = as_glob(path && *path ? path : "./");
    bool ends_in_slash = pattern[strlen(pattern) - 1] == '/';
    glob_t found = {0};
    glob(text_format("%s%sprofplug.*", pattern, ends_in_slash ? "" : "/"), 0, NULL, &found);
    char *name = strrchr(pattern, '/') ? strrchr(pattern, '/') : pattern;
    if (text_matches(name, "*.prof"))
        name[strlen(name) - strlen(".prof")] = '\0';
    if (!ends_in_slash)
        glob(text_format("%s*", pattern), GLOB_APPEND, NULL, &found);
    struct list paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        list_add(&paths, text_format("%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}
