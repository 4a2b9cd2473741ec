#include "base/glob.h"

static bool ends_glob(char c) {
    return !c || c == PP_GLOB_SEPARATOR;
}

/* If the first element of GLOB matches C, returns the rest of GLOB; else null. As in the shell, a
   bracket that is never closed stands for itself. */
static const char *match_character(const char *glob, char c) {
    if (ends_glob(*glob))
        return NULL;
    if (*glob == '[') {
        bool is_negated = glob[1] == '!' || glob[1] == '^';
        const char *first = glob + 1 + is_negated;
        const char *at = first;
        bool is_listed = false;
        for (; !ends_glob(*at) && (*at != ']' || at == first); at++) {
            char low = *at;
            at += at[1] == '-' && at[2] != ']' && !ends_glob(at[2]) ? 2 : 0;
            is_listed |= c >= low && c <= *at;
        }
        if (*at == ']')
            return is_listed != is_negated ? at + 1 : NULL;
    }
    return *glob == '?' || *glob == c ? glob + 1 : NULL;
}

static bool matches(const char *glob, const char *name) {
    const char *after_star = NULL;
    const char *starred = NULL; /* the first character that the last star has not taken */
    while (*name || *glob == '*') {
        if (*glob == '*') {
            after_star = ++glob;
            starred = name;
        } else if ((glob = match_character(glob, *name))) {
            name++;
        } else if (after_star) {
            glob = after_star;
            name = ++starred;
        } else {
            return false;
        }
    }
    return ends_glob(*glob);
}

uint64_t pp_matching_globs(const char *globs, const char *name) {
    uint64_t matching = 0;
    for (uint64_t bit = 1; *globs; bit = pp_next_glob_bit(bit)) {
        matching |= matches(globs, name) ? bit : 0;
        globs += pp_glob_length(globs);
        globs += *globs != '\0';
    }
    return matching;
}

size_t pp_glob_length(const char *globs) {
    size_t length = 0;
    while (!ends_glob(globs[length]))
        length++;
    return length;
}
