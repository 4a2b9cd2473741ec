/* Prints what the runtime's reader finds in the records of a shared object, whose addresses it
   gives as the file counts them. Usage: print_records lines|probes|names LIBRARY */
#include "program.h"

#include "../../../runtime/code/lines.h"

#include <dlfcn.h>
#include <link.h>

enum { DEEPEST = 64 };

static uintptr_t base, low, high;

static const char *base_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void print_frames(const struct pp_code *code, uintptr_t instruction, uintptr_t call) {
    struct pp_source_line lines[DEEPEST];
    struct pp_source_line outermost[2] = {0};
    size_t count = pp_lines_at(code, instruction, call, lines, DEEPEST);
    CHECK(pp_lines_at(code, instruction, call, outermost, 1) == (count > 0));
    CHECK(!outermost[1].name && (!count || outermost[0].line == lines[0].line));
    printf("%lx", instruction - base);
    for (size_t i = 0; i < count; i++)
        printf(" %s@%s:%u", lines[i].name, base_name(lines[i].file), lines[i].line);
    putchar('\n');
}

static void print_lines(const struct pp_code *code) {
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);) {
        uintptr_t address = (uintptr_t)item.address;
        if (code->record->abi_version == 1 && item.kind == PP_ITEM_CALL)
            print_frames(code, address - 1, address);
        if (code->record->abi_version > 1 && item.kind == PP_ITEM_RANGE)
            for (size_t i = 0; i < item.size; i++)
                print_frames(code, address + i, 0);
    }
}

static void print_probes(const struct pp_code *code) {
    static const char *const kinds[] = {"enter", "exit", "tail", "part_tail", "resync"};
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);) {
        if (!pp_is_probe(item.kind))
            continue;
        printf("%s %s ", pp_definition_of(code).location.name, kinds[item.kind - PP_ITEM_ENTER]);
        for (size_t i = 0; i < item.size; i++)
            printf("%02x", item.address[i]);
        putchar('\n');
    }
}

static void print_name(const struct pp_code *code) {
    struct pp_definition name = pp_definition_of(code);
    printf("[%s][%s]\n", name.scope, name.name);
}

static void find_section(const char *path) {
    FILE *file = fopen(path, "rb");
    static char image[64 << 20];
    CHECK(file && fread(image, 1, sizeof image, file) > 0 && feof(file));
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    const char *names = image + sections[header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (!strcmp(names + sections[i].sh_name, ".profplug")) {
            low = base + sections[i].sh_addr;
            high = low + sections[i].sh_size;
        }
    }
    CHECK(low && !fclose(file));
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    struct link_map *map = NULL;
    void *library = dlopen(argv[2], RTLD_LAZY);
    CHECK(library && !dlinfo(library, RTLD_DI_LINKMAP, &map));
    base = map->l_addr;
    find_section(argv[2]);
    void (*print)(const struct pp_code *) = !strcmp(argv[1], "lines")    ? print_lines
                                            : !strcmp(argv[1], "probes") ? print_probes
                                                                         : print_name;
    for (const struct pp_code_record *record = (void *)low; record;
         record = pp_next_code_record(record, high)) {
        for (struct pp_code code = {record, NULL}; pp_next_code(&code);)
            print(&code);
    }
    return 0;
}
