/* Texts, modules, functions, and the frames of sites. */
#include "model/resolve_frames.h"

#include "base/text.h"
#include "model/foreign_code.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

const char *resolve_text(struct resolver *resolver, const char *text) {
    return map_intern_text(&resolver->model->texts, text ? text : "");
}

const char *resolve_string(struct resolver *resolver, pp_ref string) {
    return resolve_text(resolver, recording_string(resolver->recording, string));
}

struct module *resolve_module(struct resolver *resolver, const struct recorded_object *object) {
    char build_id[128] = "";
    for (size_t i = 0; i < object->build_id_size && 2 * i + 2 < sizeof build_id; i++)
        snprintf(build_id + 2 * i, 3, "%02x", object->build_id[i]);
    struct map *modules = &resolver->model->modules;
    struct module wanted = {resolve_text(resolver, object->path), resolve_text(resolver, build_id),
                            .id = modules->entries.count};
    struct module *module = MAP_INTERN(modules, &wanted, id);
    module->is_program |= object->is_program;
    return module;
}

/* ---- Functions ---- */

struct demangled {
    jmp_buf too_long; /* a short symbol can demangle to a name of any length */
    size_t length;
    char text[16384];
};

static void add_piece(const char *piece, size_t length, void *context) {
    struct demangled *name = context;
    if (length >= sizeof name->text - name->length)
        longjmp(name->too_long, 1);
    memcpy(name->text + name->length, piece, length);
    name->length += length;
    name->text[name->length] = '\0';
}

/* GCC moves a parallel region or a coroutine's body into a function named after the original. The
   demangler drops the suffix that tells them apart, so it is put back. */
static const char *outlined_suffix(const char *symbol) {
    static const char *const suffixes[] = {"._omp_fn", ".actor", ".destroy"};
    const char *found = NULL;
    for (size_t i = 0; !found && i < sizeof suffixes / sizeof *suffixes; i++)
        found = strstr(symbol, suffixes[i]);
    return found ? found : "";
}

static const char *source_name(struct resolver *resolver, const char *symbol) {
    struct demangled name;
    name.length = 0;
    if (setjmp(name.too_long))
        return symbol;
    if (!cplus_demangle_v3_callback(symbol, DMGL_ANSI, add_piece, &name) || !name.length)
        return symbol;
    const char *suffix = outlined_suffix(symbol);
    add_piece(suffix, strlen(suffix), &name);
    return resolve_text(resolver, name.text);
}

static struct function *function_named(struct resolver *resolver, const char *symbol,
                                       const char *file, const char *binary) {
    struct map *functions = &resolver->model->functions;
    struct function wanted = {resolve_text(resolver, symbol && *symbol ? symbol : UNKNOWN_NAME),
                              resolve_text(resolver, file), resolve_text(resolver, binary),
                              .id = functions->entries.count};
    struct function *function = MAP_INTERN(functions, &wanted, id);
    if (!function->name)
        function->name = source_name(resolver, function->symbol);
    return function;
}

static struct function *defined_in(struct function *function, const struct module *module,
                                   uint32_t line) {
    if (!function->module) {
        function->module = module;
        function->line = line;
    }
    return function;
}

/* ---- Frames ---- */

const struct frame *resolve_frame(struct resolver *resolver, struct frame frame) {
    frame.id = resolver->model->frames.entries.count;
    return MAP_INTERN(&resolver->model->frames, &frame, id);
}

const struct frame *resolve_pseudo_frame(struct resolver *resolver, const char *name,
                                         uint32_t flags) {
    const struct function *function = function_named(resolver, name, NULL, NULL);
    return resolve_frame(resolver, (struct frame){function, function->file, .flags = flags});
}

static uint32_t system_flag(bool in_system_header) {
    return in_system_header ? FRAME_SYSTEM : 0;
}

static const struct frame *frame_of_function(struct resolver *resolver, uint32_t number) {
    struct recorded_function recorded = recording_function(resolver->recording, number);
    const struct function *function =
        defined_in(function_named(resolver, recorded.symbol, recorded.file, NULL),
                   resolve_module(resolver, &(struct recorded_object){.path = recorded.module}),
                   recorded.line);
    struct frame frame = {function, function->file, function->module, .line = recorded.line,
                          .flags = system_flag(recorded.flags & PP_IN_SYSTEM_HEADER)};
    return resolve_frame(resolver, frame);
}

const struct frame *resolve_function(struct resolver *resolver, uint32_t number) {
    if (number >= resolver->function_count)
        return frame_of_function(resolver, number);
    if (!resolver->functions[number])
        resolver->functions[number] = frame_of_function(resolver, number);
    return resolver->functions[number];
}

/* ---- Sites ---- */

static void add_frame(struct resolver *resolver, struct site_frames *site, struct frame frame) {
    frame.flags |= site->frames.count ? FRAME_INLINED : 0;
    list_add(&site->frames, resolve_frame(resolver, frame));
}

/* `outermost` is the function of the first location, or NULL to go by that location's name. */
static void add_lines(struct resolver *resolver, struct site_frames *site,
                      const struct list *locations, const struct function *outermost,
                      const struct module *module) {
    LIST_EACH (const struct recorded_location, location, locations) {
        const struct function *function =
            outermost && !location_at
                ? outermost
                : function_named(resolver, location->symbol, location->file, NULL);
        add_frame(
            resolver, site,
            (struct frame){function, resolve_text(resolver, location->file), module,
                           .line = location->line,
                           .flags = FRAME_CALL_SITE | system_flag(location->in_system_header)});
    }
}

static void add_described(struct resolver *resolver, struct site_frames *site,
                          const struct recorded_site *recorded, const struct module *module) {
    const struct recorded_location *definition = &recorded->definition;
    const struct function *function =
        defined_in(function_named(resolver, definition->symbol, definition->file, NULL), module,
                   definition->line);
    add_lines(resolver, site, &recorded->locations, function, module);
    if (!site->frames.count)
        add_frame(resolver, site,
                  (struct frame){function, function->file, module, .line = definition->line,
                                 .flags = system_flag(definition->in_system_header)});
}

static struct frame foreign_frame(struct resolver *resolver, const struct symbol_frame *symbol,
                                  const struct module *module, bool has_line) {
    const char *home = *symbol->defined_file ? "" : basename(module->path);
    const struct function *function =
        defined_in(function_named(resolver, symbol->symbol, symbol->defined_file, home), module,
                   symbol->defined_line);
    struct frame frame = {function, function->file, module, .line = symbol->defined_line,
                          .flags = system_flag(symbol->in_system_header)};
    if (has_line && symbol->line) {
        frame.file = resolve_text(resolver, symbol->file);
        frame.line = symbol->line;
        frame.flags |= FRAME_CALL_SITE;
    }
    return frame;
}

/* `symbols` are the struct symbol_frames at `offset`. */
static void add_symbols(struct resolver *resolver, struct site_frames *site, struct list symbols,
                        const struct module *module, uint64_t offset) {
    uint32_t flags = FRAME_FOREIGN | (module->is_program ? FRAME_IN_PROGRAM : 0);
    bool is_restored = site->joins_callee;
    LIST_EACH (const struct symbol_frame, symbol, &symbols) {
        /* A restored frame's offset is its function's start, which says nothing of the line. */
        if (symbol_at ? is_restored : !*symbol->symbol)
            break;
        struct frame frame = foreign_frame(resolver, symbol, module, !is_restored);
        frame.flags |= flags;
        site->joins_caller |= !symbol_at && (symbol->is_part || is_restored);
        add_frame(resolver, site, frame);
    }
    if (site->frames.count)
        return;
    const char *name = text_format("%s+0x%" PRIx64, basename(module->path), offset);
    const struct function *function =
        defined_in(function_named(resolver, name, NULL, NULL), module, 0);
    add_frame(resolver, site,
              (struct frame){function, function->file, module, .flags = flags | FRAME_UNNAMED});
}

static void add_foreign(struct resolver *resolver, struct site_frames *site,
                        const struct recorded_site *recorded, struct module *module) {
    const char *failure = NULL;
    struct list symbols =
        foreign_frames(resolver->recording, recorded->object, recorded->offset, &failure);
    if (failure)
        module->failure = resolve_text(resolver, failure);
    add_symbols(resolver, site, symbols, module, recorded->offset);
}

static void add_mark(struct resolver *resolver, struct site_frames *site) {
    static const char *const names[] = {[SITE_GAP] = "[gap]",
                                        [SITE_SIGNAL] = "[signal]",
                                        [SITE_RUNTIME] = "[profplug]",
                                        [SITE_GENERATED] = "[generated code]"};
    uint32_t flags = FRAME_MARK | (site->kind == SITE_GENERATED ? FRAME_FOREIGN : 0);
    list_add(&site->frames, resolve_pseudo_frame(resolver, names[site->kind], flags));
}

static void add_frames(struct resolver *resolver, struct site_frames *site,
                       const struct recorded_site *recorded) {
    struct recorded_object object;
    recording_object(resolver->recording, recorded->object, &object);
    if (site->kind == SITE_DESCRIBED)
        add_described(resolver, site, recorded, resolve_module(resolver, &object));
    else if (site->kind == SITE_FOREIGN)
        add_foreign(resolver, site, recorded, resolve_module(resolver, &object));
    else if (site->kind == SITE_IN_PARENT)
        add_lines(resolver, site, &recorded->locations, NULL, NULL);
    else
        add_mark(resolver, site);
}

const struct site_frames *resolve_site(struct resolver *resolver, pp_ref ref) {
    struct site_frames wanted = {ref, .frames.pool = resolver->recording->pool};
    struct site_frames *site = MAP_FIND(&resolver->sites, &wanted, kind);
    struct recorded_site recorded;
    if (site || !recording_site(resolver->recording, ref, &recorded))
        return site;
    site = MAP_INTERN(&resolver->sites, &wanted, kind);
    site->kind = recorded.kind;
    site->joins_caller = recorded.is_part;
    site->joins_callee = recorded.is_restored;
    if (recorded.library && *recorded.library)
        site->library = resolve_text(resolver, recorded.library);
    add_frames(resolver, site, &recorded);
    return site;
}

struct site_frames resolve_outside_frame(struct resolver *resolver,
                                         const struct outside_frame *frame) {
    static const enum site_kind kinds[] = {
        [OUTSIDE_CODE] = SITE_FOREIGN, [OUTSIDE_SIGNAL] = SITE_SIGNAL, [OUTSIDE_GAP] = SITE_GAP};
    struct site_frames site = {.kind = kinds[frame->kind]};
    if (site.kind != SITE_FOREIGN) {
        add_mark(resolver, &site);
        return site;
    }
    const struct object_identity *file = &frame->object;
    struct recorded_object object = {file->path, file->is_program, .build_id = file->build_id,
                                     .build_id_size = file->build_id_size};
    struct symbols *symbols = symbols_open(file);
    struct module *module = resolve_module(resolver, &object);
    if (symbols_failure(symbols))
        module->failure = resolve_text(resolver, symbols_failure(symbols));
    add_symbols(resolver, &site, symbols_frames_at(symbols, frame->address), module,
                frame->address);
    return site;
}

const struct frame *resolve_site_frame(struct resolver *resolver, pp_ref ref) {
    const struct site_frames *site = resolve_site(resolver, ref);
    const struct frame *frame = site && site->frames.count ? site->frames.items[0] : NULL;
    return frame && !(frame->flags & FRAME_MARK) ? frame : NULL;
}
