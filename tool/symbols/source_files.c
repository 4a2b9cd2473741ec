#include "symbols/source_files.h"

#include "base/map.h"
#include "base/text.h"
#include "symbols/dies.h"
#include "symbols/permanent_pool.h"

#include <dwarf.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

bool is_system_header(const char *path) {
    static const char *const patterns[] = {
        "*/usr/include/*", "/usr/local/include/*", "/usr/*-linux-gnu/include/*",
        "*/include/c++/*", "*/lib/gcc*/include/*", "*/lib/clang/*/include/*"};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

/* The plugin records a path as it was given to the compiler. So a path is made absolute if the
   unit's own name is, and relative otherwise. */
static const char *as_compiled(Dwarf_Die *unit, const char *path) {
    char real[PATH_MAX];
    if (is_system_header(path)) /* Clang reaches them through bin/../lib/gcc/... */
        return strstr(path, "/../") && realpath(path, real) ? text_format("%s", real) : path;
    const char *folder = die_text(unit, DW_AT_comp_dir), *name = die_text(unit, DW_AT_name);
    if (!folder || *folder != '/')
        return path;
    if (name && *name == '/')
        return *path == '/' ? path : text_format("%s/%s", folder, path);
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

const char *source_file(Dwarf_Die *unit, const char *path) {
    static struct map known;
    struct spelling {
        const char *in_dwarf, *shown;
    } wanted = {.in_dwarf = path};
    if (!path)
        return "";
    known.entries.pool = permanent_pool();
    struct spelling *spelling = MAP_INTERN(&known, &wanted, shown);
    if (!spelling->shown)
        spelling->shown = permanent_text(as_compiled(unit, path));
    return spelling->shown;
}

/* dwarf_decl_file takes file 0 for none, though in DWARF 5 it is the unit's own. */
const char *source_file_of(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) != 0 ||
        !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return "";
    return source_file(&unit, dwarf_filesrc(files, index, NULL, NULL));
}
