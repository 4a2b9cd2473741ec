#include "symbols/dies.h"

#include "base/map.h"
#include "base/text.h"
#include "symbols/permanent_pool.h"

#include <dwarf.h>

Dwarf_Die first_child(Dwarf_Die *parent) {
    Dwarf_Die child;
    return dwarf_child(parent, &child) == 0 ? child : (Dwarf_Die){0};
}

Dwarf_Die next_sibling(Dwarf_Die *die) {
    Dwarf_Die sibling;
    return dwarf_siblingof(die, &sibling) == 0 ? sibling : (Dwarf_Die){0};
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? 0 : number;
}

bool die_flag(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    bool flag;
    return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) == 0 && flag;
}

const char *die_text(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target) {
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target) != NULL;
}

bool die_has_code(Dwarf_Die *die) {
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

/* With -fdebug-types-section, a class may be only a reference to its definition in another unit. */
bool peel_type(Dwarf_Die *type) {
    if (dwarf_peel_type(type, type) != 0)
        return false;
    die_follow(type, DW_AT_signature, type);
    return true;
}

uint64_t dimension_length(Dwarf_Die *dimension) {
    return dwarf_hasattr(dimension, DW_AT_upper_bound)
               ? die_number(dimension, DW_AT_upper_bound) + 1
               : die_number(dimension, DW_AT_count);
}

uint64_t type_size(Dwarf_Die *type) {
    Dwarf_Die element = *type;
    Dwarf_Word size, count = 1;
    for (int depth = 0; depth < DEEPEST_DIE && peel_type(&element); depth++) {
        if (dwarf_tag(&element) != DW_TAG_array_type)
            return dwarf_aggregate_size(&element, &size) == 0 ? count * size : 0;
        for (Dwarf_Die each = first_child(&element); each.addr; each = next_sibling(&each))
            count *= dimension_length(&each);
        if (!die_follow(&element, DW_AT_type, &element))
            break;
    }
    return 0;
}

/* ---- Scopes. An entry does not know its parent, so it is sought from the top of its unit. ---- */

struct family {
    const void *parent;
    struct list children; /* of Dwarf_Die, in the order of the file */
};

static const struct list *children_of(Dwarf_Die *parent) {
    static struct map families;
    families.entries.pool = permanent_pool();
    struct family wanted = {.parent = parent->addr};
    struct family *family = MAP_INTERN(&families, &wanted, children);
    if (!family->children.pool) {
        family->children.pool = permanent_pool();
        for (Dwarf_Die child = first_child(parent); child.addr; child = next_sibling(&child))
            list_add(&family->children, memcpy(NEW_PERMANENT(Dwarf_Die), &child, sizeof child));
    }
    return &family->children;
}

static Dwarf_Die *child_towards(Dwarf_Die *parent, const Dwarf_Die *die) {
    const struct list *children = children_of(parent);
    size_t after = 0;
    for (size_t limit = children->count; after < limit;) {
        size_t middle = (after + limit) / 2;
        if ((char *)((Dwarf_Die *)children->items[middle])->addr <= (char *)die->addr)
            after = middle + 1;
        else
            limit = middle;
    }
    return after ? children->items[after - 1] : NULL;
}

/* The entries around a thing's first declaration, outermost first. */
static struct list scopes_of(Dwarf_Die *die) {
    Dwarf_Die declared = *die, unit;
    for (int step = 0; step < DEEPEST_DIE; step++)
        if (!die_follow(&declared, DW_AT_abstract_origin, &declared) &&
            !die_follow(&declared, DW_AT_specification, &declared))
            break;
    struct list scopes = {0};
    Dwarf_Die *scope = dwarf_diecu(&declared, &unit, NULL, NULL);
    while (scope && (scope = child_towards(scope, &declared)) && scope->addr != declared.addr)
        list_add(&scopes, scope);
    return scopes;
}

const char *variable_name(Dwarf_Die *variable) {
    const char *own = die_text(variable, DW_AT_name), *prefix = "";
    struct list scopes = scopes_of(variable);
    LIST_EACH (Dwarf_Die, scope, &scopes) {
        const char *name = die_text(scope, DW_AT_name);
        if (dwarf_tag(scope) == DW_TAG_subprogram)
            prefix = "";
        else if (name) /* without a template's arguments */
            prefix = text_format("%s%.*s::", prefix, (int)strcspn(name, "<"), name);
    }
    return own ? text_format("%s%s", prefix, own) : "";
}

static const char *qualified_function(Dwarf_Die *function, int depth) {
    const char *own = die_text(function, DW_AT_name), *prefix = "";
    if (!own || depth == DEEPEST_DIE)
        return "";
    struct list scopes = scopes_of(function);
    LIST_EACH (Dwarf_Die, scope, &scopes) {
        const char *name = die_text(scope, DW_AT_name);
        int tag = dwarf_tag(scope);
        if (tag == DW_TAG_subprogram)
            prefix = text_format("%s::", qualified_function(scope, depth + 1));
        else if (name)
            prefix = text_format("%s%s::", prefix, name);
        else if (tag == DW_TAG_namespace)
            prefix = text_format("%s(anonymous namespace)::", prefix);
        else if (tag != DW_TAG_lexical_block && strncmp(own, "operator()", 10) == 0)
            prefix = text_format("%s{lambda}::", prefix);
    }
    return text_format("%s%s", prefix, own);
}

const char *function_symbol(Dwarf_Die *function) {
    const char *symbol = die_text(function, DW_AT_linkage_name);
    if (!symbol)
        symbol = die_text(function, DW_AT_MIPS_linkage_name);
    /* In C a linkage name is an alias for internal use, such as glibc's __GI_ names. */
    if (symbol && (strncmp(symbol, "_Z", 2) == 0 || strncmp(symbol, "_R", 2) == 0))
        return symbol;
    return qualified_function(function, 0);
}
