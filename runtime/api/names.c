#include "api/names.h"

enum { GUESSES = 251 };

PP_PER_RECORDING struct pp_map pp_literals;

/* The string last found for a name at each address. A name that is not a literal may have changed
   since, so it is compared. */
static PP_PER_RECORDING pp_ref guesses[GUESSES];

static bool is_string(pp_ref string, const char *name) {
    const char *text = pp_text_at(string);
    for (; *text && *text == *name; text++)
        name++;
    return *text == *name;
}

static pp_ref find_changeable(const char *name) {
    pp_ref *guess = &guesses[(uintptr_t)name % GUESSES];
    pp_ref string = pp_load(guess);
    if (!string || !is_string(string, name)) {
        string = pp_intern(name);
        pp_publish(guess, string);
    }
    return string;
}

pp_ref pp_find_name(const char *name, bool is_literal) {
    if (!is_literal)
        return find_changeable(name);
    pp_ref string = pp_intern(name);
    if (string) {
        pp_enter_critical();
        pp_map_put(&pp_literals, (uintptr_t)name, (void *)(uintptr_t)string);
        pp_leave_critical();
    }
    return string;
}

void pp_forget_literals(void) {
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&pp_literals, entry));)
        pp_publish(&entry->value, NULL);
    pp_leave_critical();
}
