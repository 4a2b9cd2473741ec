/* A process's address space as /proc shows it: the kernel's areas, what each is for, and which of
   its pages are in memory. The runtime reads its own at exit, and the command a running process's,
   so this calls nothing but what it is given. */
#ifndef PROFPLUG_AREAS_H
#define PROFPLUG_AREAS_H

#include "format/memory.h"

#include <stddef.h>

enum pp_area_kind {
    PP_AREA_ANONYMOUS,
    PP_AREA_FILE,
    PP_AREA_VARIABLES,
    PP_AREA_POOL,
    PP_AREA_MAIN_STACK,
    PP_AREA_THREAD_STACK, /* it lies above a guard; the kernel may have joined more to its top */
    PP_AREA_OWN,
};

struct pp_area {
    uint64_t start, end, inode;
    uint64_t resident, anonymous, swapped; /* bytes */
    enum pp_area_kind kind;
    bool is_readable, is_writable, is_shared;
};

struct pp_area_reader {
    /* As pread, on the descriptors of smaps and pagemap. The second may be negative. */
    long (*read)(long fd, void *buffer, size_t size, uint64_t offset);
    long smaps, pagemap;
    uint64_t page_size;
    const struct pp_memory *memory;

    bool has_failed;
    uint64_t offset, recording_inode;
    long at, size;
    struct pp_area last;
    char buffer[4096];
};

/* The bits of a page's word in pagemap. */
#define PP_PAGE_PRESENT (1ULL << 63)
#define PP_PAGE_SWAPPED (1ULL << 62)
#define PP_PAGE_OF_FILE (1ULL << 61)
#define PP_PAGE_GUARD (1ULL << 58)

/* Reads the next line of smaps into LINE, cut to fit. Each field is followed by a single space. */
static inline bool pp_read_area_line(struct pp_area_reader *reader, char *line, size_t size) {
    for (size_t length = 0;;) {
        if (reader->at == reader->size) {
            long got =
                reader->read(reader->smaps, reader->buffer, sizeof reader->buffer, reader->offset);
            reader->has_failed |= got < 0;
            if (got <= 0)
                return false;
            reader->offset += (uint64_t)got;
            reader->size = got;
            reader->at = 0;
        }
        char c = reader->buffer[reader->at++];
        if (c == '\n') {
            line[length] = ' ';
            line[length + 1] = '\0';
            return true;
        }
        if (length + 2 < size && (c != ' ' || (length && line[length - 1] != ' ')))
            line[length++] = c;
    }
}

static inline bool pp_area_text_starts(const char *text, const char *prefix) {
    for (; *prefix && *text == *prefix; text++)
        prefix++;
    return !*prefix;
}

static inline const char *pp_next_area_field(const char *text) {
    while (*text && *text != ' ' && *text != '-')
        text++;
    return text + (*text != '\0');
}

static inline uint64_t pp_area_number(const char *text, unsigned base) {
    uint64_t number = 0;
    for (; (*text >= '0' && *text <= '9') || (*text >= 'a' && *text <= 'f'); text++)
        number = number * base + (uint64_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
    return number;
}

static inline bool pp_area_has_flag(const char *flags, const char *flag) {
    while (*flags && !pp_area_text_starts(flags, flag))
        flags = pp_next_area_field(flags);
    return *flags;
}

/* LINE is "start-end rwxp offset device inode name". */
static inline void pp_begin_area(struct pp_area *area, const char *line) {
    const char *end = pp_next_area_field(line), *rights = pp_next_area_field(end);
    area->start = pp_area_number(line, 16);
    area->end = pp_area_number(end, 16);
    area->is_readable = rights[0] == 'r';
    area->is_writable = rights[1] == 'w';
    area->is_shared = rights[3] == 's';
    const char *inode = pp_next_area_field(pp_next_area_field(rights + sizeof "rwxp"));
    const char *name = pp_next_area_field(inode);
    area->inode = pp_area_number(inode, 10);
    area->resident = area->anonymous = area->swapped = 0;
    if (pp_area_text_starts(name, "[heap]"))
        area->kind = PP_AREA_POOL;
    else if (pp_area_text_starts(name, "[stack]"))
        area->kind = PP_AREA_MAIN_STACK;
    else if (area->inode || pp_area_text_starts(name, "[v"))
        area->kind = PP_AREA_FILE;
    else
        area->kind = PP_AREA_ANONYMOUS;
}

/* The runtime marks its own pages with MADV_RANDOM. glibc reserves no swap for the pools of its
   threads, and aligns each to its largest size. */
static inline enum pp_area_kind
pp_kind_of_anonymous(const struct pp_area *area, const struct pp_area *last, const char *flags) {
    enum { POOL_ALIGNMENT = 64 << 20, LARGEST_GUARD = 1 << 20 };
    if (pp_area_has_flag(flags, "rr "))
        return PP_AREA_OWN;
    if (area->start % POOL_ALIGNMENT == 0 && pp_area_has_flag(flags, "nr "))
        return PP_AREA_POOL;
    if (last->end != area->start)
        return PP_AREA_ANONYMOUS;
    if (last->kind == PP_AREA_FILE && last->is_writable && !last->is_shared)
        return PP_AREA_VARIABLES;
    bool is_guard = !last->inode && !last->is_readable && last->end - last->start <= LARGEST_GUARD;
    return is_guard ? PP_AREA_THREAD_STACK : PP_AREA_ANONYMOUS;
}

static inline void pp_end_area(struct pp_area_reader *reader, struct pp_area *area,
                               const char *flags) {
    if (area->start == reader->memory->recording_address)
        reader->recording_inode = area->inode;
    if (area->inode && area->inode == reader->recording_inode && area->is_shared)
        area->kind = PP_AREA_OWN;
    else if (area->kind == PP_AREA_ANONYMOUS)
        area->kind = pp_kind_of_anonymous(area, &reader->last, flags);
    /* To read a device's memory may have effects. */
    area->is_readable &= !pp_area_has_flag(flags, "io ") && !pp_area_has_flag(flags, "pf ");
    reader->last = *area;
}

/* Reads the next area, in the order of addresses. Returns false at the end. */
static inline bool pp_next_area(struct pp_area_reader *reader, struct pp_area *area) {
    char line[160] = "";
    if (!pp_read_area_line(reader, line, sizeof line))
        return false;
    pp_begin_area(area, line);
    while (pp_read_area_line(reader, line, sizeof line)) {
        const char *value = pp_next_area_field(line);
        uint64_t bytes = pp_area_number(value, 10) << 10;
        if (pp_area_text_starts(line, "Rss:")) {
            area->resident = bytes;
        } else if (pp_area_text_starts(line, "Anonymous:")) {
            area->anonymous = bytes;
        } else if (pp_area_text_starts(line, "Swap:")) {
            area->swapped = bytes;
        } else if (pp_area_text_starts(line, "ProtectionKey:")) {
            area->is_readable &= !bytes;
        } else if (pp_area_text_starts(line, "VmFlags:")) {
            pp_end_area(reader, area, value);
            return true;
        }
    }
    reader->has_failed = true;
    return false;
}

/* Returns how many of AREA's anonymous resident bytes lie in [START, END), and subtracts them from
   AREA so that they are counted once. */
static inline uint64_t pp_take_resident(const struct pp_area_reader *reader, struct pp_area *area,
                                        uint64_t start, uint64_t end) {
    enum { BATCH = 256 };
    bool is_whole = start <= area->start && end >= area->end;
    start = start > area->start ? start : area->start;
    end = end < area->end ? end : area->end;
    uint64_t bytes = is_whole ? area->anonymous : 0;
    while (start < end && bytes < area->anonymous) {
        uint64_t pages[BATCH], count = (end - start) / reader->page_size;
        long got = reader->read(reader->pagemap, pages, (count < BATCH ? count : BATCH) * 8,
                                start / reader->page_size * 8);
        if (got < 8) { /* as for a process that has changed its user */
            bytes += end - start;
            break;
        }
        for (long i = 0; i < got / 8; i++, start += reader->page_size)
            if ((pages[i] & (PP_PAGE_PRESENT | PP_PAGE_OF_FILE)) == PP_PAGE_PRESENT)
                bytes += reader->page_size;
    }
    bytes = bytes < area->anonymous ? bytes : area->anonymous;
    area->anonymous -= bytes;
    return bytes;
}

/* The first mapping that ends above ADDRESS, or null. */
typedef struct pp_mapping *pp_mapping_finder(void *context, uint64_t address);

/* Adds all resident memory either to a mapping or to RESIDENT. False if it could not be read. */
static inline bool pp_measure_resident(struct pp_area_reader *reader, pp_mapping_finder *find,
                                       void *context, struct pp_resident *resident) {
    for (struct pp_area area; pp_next_area(reader, &area);) {
        *(area.kind == PP_AREA_OWN ? &resident->own : &resident->files) +=
            area.resident - area.anonymous;
        for (struct pp_mapping *mapping = find(context, area.start);
             mapping && mapping->start < area.end; mapping = find(context, mapping->end))
            mapping->resident += pp_take_resident(reader, &area, mapping->start, mapping->end);
        if (area.kind == PP_AREA_THREAD_STACK)
            resident->stacks += pp_take_resident(reader, &area, area.start,
                                                 area.start + reader->memory->largest_stack);
        uint64_t *const parts[] = {[PP_AREA_ANONYMOUS] = &resident->other,
                                   [PP_AREA_FILE] = &resident->variables,
                                   [PP_AREA_VARIABLES] = &resident->variables,
                                   [PP_AREA_POOL] = &resident->pools,
                                   [PP_AREA_MAIN_STACK] = &resident->stacks,
                                   [PP_AREA_THREAD_STACK] = &resident->other,
                                   [PP_AREA_OWN] = &resident->own};
        *parts[area.kind] += area.anonymous;
    }
    return reader->offset && !reader->has_failed;
}

#endif
