#include "names.h"

#include <file-prefix-map.h>

namespace {

vec<char *> names;

// Cuts one of ".isra.0", ".cold" and the like off NAME. Other dots may belong to a mangling.
bool cut_clone_suffix(char *name) {
    for (const char *suffix : {".isra", ".constprop", ".part", ".cold", ".lto_priv"}) {
        char *found = strstr(name, suffix);
        const char *rest = found ? found + strlen(suffix) : nullptr;
        if (rest && !rest[strspn(rest, ".0123456789")]) {
            *found = '\0';
            return true;
        }
    }
    return false;
}

} // namespace

const char *join(const char *first, const char *second, const char *third) {
    return *names.safe_push(concat(first, second, third, nullptr));
}

void forget_names() {
    while (!names.is_empty())
        free(names.pop());
}

const char *function_symbol(tree decl) {
    // Asking for a mangling that was never needed could raise a warning.
    if (!DECL_ASSEMBLER_NAME_SET_P(decl))
        return qualified_name(decl);
    const char *symbol = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl));
    char *name = const_cast<char *>(join(symbol + (*symbol == '*')));
    while (cut_clone_suffix(name))
        continue;
    // An OpenMP region keeps its suffix. Every thread of a team enters it, and those entries must
    // not count as calls of the function around it.
    if (strncmp(name, "_Z", 2) != 0 && !strstr(name, "._omp_fn"))
        name[strcspn(name, ".")] = '\0';
    return name;
}

const char *type_name(tree type) {
    for (tree variant : {TYPE_MAIN_VARIANT(type), type}) {
        tree identifier = TYPE_IDENTIFIER(variant);
        if (identifier && !IDENTIFIER_ANON_P(identifier))
            return IDENTIFIER_POINTER(identifier);
    }
    return nullptr;
}

const char *unqualified_name(tree decl) {
    tree scope = DECL_CONTEXT(decl);
    if (TREE_CODE(decl) == FUNCTION_DECL && scope && TYPE_P(scope) && type_name(scope) &&
        (DECL_CXX_CONSTRUCTOR_P(decl) || DECL_CXX_DESTRUCTOR_P(decl)))
        return join(DECL_CXX_DESTRUCTOR_P(decl) ? "~" : "", type_name(scope));
    return DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "";
}

const char *scope_name(tree decl) {
    const char *name = "";
    tree scope = DECL_CONTEXT(decl);
    while (scope && (TYPE_P(scope) || TREE_CODE(scope) == NAMESPACE_DECL)) {
        tree outer = TYPE_P(scope) ? TYPE_CONTEXT(scope) : DECL_CONTEXT(scope);
        const char *part = TYPE_P(scope)      ? type_name(scope)
                           : DECL_NAME(scope) ? IDENTIFIER_POINTER(DECL_NAME(scope))
                                              : nullptr;
        if (part && strcmp(part, "::") != 0 && strncmp(part, "_GLOBAL__N", 10) != 0)
            name = join(part, *name ? "::" : "", name);
        scope = outer;
    }
    return name;
}

const char *qualified_name(tree decl) {
    const char *scope = scope_name(decl);
    return join(scope, *scope ? "::" : "", unqualified_name(decl));
}

const char *linker_name(tree decl) {
    if (!DECL_ASSEMBLER_NAME_SET_P(decl))
        return "";
    return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
}

bool is_among(const char *name, std::initializer_list<const char *> names) {
    for (const char *other : names)
        if (!strcmp(name, other))
            return true;
    return false;
}

expanded_location place_of(location_t location) {
    expanded_location place = expand_location(location);
    place.file = place.file ? join(remap_macro_filename(place.file)) : "";
    return place;
}
