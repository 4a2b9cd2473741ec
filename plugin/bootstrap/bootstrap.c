/* The constructor that every instrumented module carries: it finds the runtime and registers.

   It is built into a flat run of bytes with no relocations, which the plugin copies into each unit.
   So it has no variables, and reaches libc only through the module's pp_bootstrap. */
#include "profplug/abi.h"

#include <stdbool.h>

/* RTLD_NOW | RTLD_GLOBAL: later modules find this runtime, wherever theirs was to be. */
enum { LOAD_FLAGS = 0x102, LONGEST_PATH = 1024, LONGEST_REASON = 512 };

/* LM_ID_BASE. A module that dlmopen loads shares the program's runtime, so a process has one. */
enum { PROGRAMS_NAMESPACE = 0 };

struct loader {
    void *(*dlmopen)(long, const char *, int);
    char *(*dlerror)(void);
    char reason[LONGEST_REASON]; /* for the first failure, since the later tries are guesses */
};

/* Placed by bootstrap.ld, and filled in by the plugin. */
extern const pp_relative link_to_module __attribute__((visibility("hidden")));

static bool equal(const char *a, const char *b) {
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

static void say(const struct pp_bootstrap *module, const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    if (module->write)
        module->write(2, text, length);
}

static void note_failure(struct loader *loader) {
    const char *text = loader->dlerror && !loader->reason[0] ? loader->dlerror() : NULL;
    for (size_t i = 0; text && text[i] && i + 1 < sizeof loader->reason; i++) {
        loader->reason[i] = text[i] == '\n' ? ' ' : text[i];
        loader->reason[i + 1] = '\0';
    }
}

static void *load(struct loader *loader, const char *path) {
    void *library = loader->dlmopen(PROGRAMS_NAMESPACE, path, LOAD_FLAGS);
    if (!library)
        note_failure(loader);
    return library;
}

/* The loader's own search would also try the working directory, for an empty or relative entry. */
static void *load_from_absolute_folders(struct loader *loader, const char *folders) {
    static const char name[] = "/" PP_RUNTIME_NAME;
    void *runtime = NULL;
    while (!runtime && folders && *folders) {
        char path[LONGEST_PATH];
        size_t length = 0;
        for (; *folders && *folders != ':'; folders++)
            if (length < sizeof path - sizeof name)
                path[length++] = *folders;
        folders += *folders == ':';
        for (size_t i = 0; i < sizeof name; i++)
            path[length + i] = name[i];
        if (length && path[0] == '/')
            runtime = load(loader, path);
    }
    return runtime;
}

static void *load_runtime(const struct pp_bootstrap *module, struct loader *loader) {
    const char *chosen = module->secure_getenv("PROFPLUG_RUNTIME");
    void *runtime = chosen && *chosen == '/' ? load(loader, chosen) : NULL;
    if (!runtime)
        runtime = load(loader, module->runtime_path);
    if (!runtime)
        runtime = load_from_absolute_folders(loader, module->secure_getenv("LD_LIBRARY_PATH"));
    return runtime;
}

static void load_and_register(struct pp_bootstrap *module) {
    struct loader loader;
    loader.dlmopen = module->dlsym ? module->dlsym(NULL, "dlmopen") : NULL;
    if (!loader.dlmopen || !module->secure_getenv) {
        say(module, "profplug: not recording: link a static program with "
                    "$(profplug libs --static)\n");
        return;
    }
    loader.dlerror = module->dlsym(NULL, "dlerror");
    loader.reason[0] = '\0';
    void *entry = module->dlsym(load(&loader, NULL), PP_REGISTER_NAME);
    void *runtime = entry ? NULL : load_runtime(module, &loader);
    if (runtime)
        entry = module->dlsym(runtime, PP_REGISTER_NAME);
    if (entry) {
        ((void (*)(struct pp_bootstrap *))entry)(module);
        return;
    }
    note_failure(&loader);
    /* A lookup that succeeds also clears the error that the program's dlerror would find. */
    module->dlsym(NULL, "dlmopen");
    say(module, "profplug: not recording: cannot load ");
    say(module, module->runtime_path);
    say(module, " (");
    say(module, loader.reason);
    say(module, "); use `profplug run`, or set PROFPLUG_RUNTIME to its full path\n");
}

__attribute__((section(".entry"))) void bootstrap(void) {
    const char *link = (const char *)&link_to_module;
    __asm__("" : "+r"(link)); /* hides that the result lies outside link_to_module */
    struct pp_bootstrap *module = (struct pp_bootstrap *)(link + link_to_module);
    /* A static program may lack secure_getenv. Then it can load nothing, and only says so. */
    char *(*read_variable)(const char *) =
        module->secure_getenv ? module->secure_getenv : module->getenv;
    const char *words = read_variable ? read_variable("PROFPLUG") : NULL;
    if (!words || !*words || equal(words, "0") || equal(words, "off"))
        return;

    int no_errno = 0;
    int *error = module->errno_location ? module->errno_location() : &no_errno;
    int saved_error = *error;
    if (module->linked_register)
        module->linked_register(module);
    else
        load_and_register(module);
    *error = saved_error;
}
