/* The constructor that every instrumented module carries: it finds the runtime and registers.

   It is built into a flat run of bytes with no relocations, which the plugin copies into each unit.
   So it has no variables, and reaches libc only through the module's pp_bootstrap. */
#include "profplug/abi.h"

#include <stdbool.h>

/* RTLD_NOW | RTLD_GLOBAL: later modules find this runtime, wherever theirs was to be. */
enum { LOAD_FLAGS = 0x102, LONGEST_PATH = 1024 };

typedef void *dlopen_function(const char *, int);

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

/* The loader's own search would also try the working directory, for an empty or relative entry. */
static void *load_from_absolute_folders(dlopen_function *load, const char *folders) {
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
            runtime = load(path, LOAD_FLAGS);
    }
    return runtime;
}

static void *load_runtime(const struct pp_bootstrap *module, dlopen_function *load) {
    const char *chosen = module->secure_getenv("PROFPLUG_RUNTIME");
    void *runtime = chosen && *chosen == '/' ? load(chosen, LOAD_FLAGS) : NULL;
    if (!runtime)
        runtime = load(module->runtime_path, LOAD_FLAGS);
    if (!runtime)
        runtime = load_from_absolute_folders(load, module->secure_getenv("LD_LIBRARY_PATH"));
    return runtime;
}

static void load_and_register(struct pp_bootstrap *module) {
    dlopen_function *load = module->dlsym ? (dlopen_function *)module->dlsym(NULL, "dlopen") : NULL;
    if (!load || !module->secure_getenv) {
        say(module, "profplug: not recording: link a static program with "
                    "$(profplug libs --static)\n");
        return;
    }
    void *entry = module->dlsym(NULL, PP_REGISTER_NAME);
    void *runtime = entry ? NULL : load_runtime(module, load);
    if (runtime)
        entry = module->dlsym(runtime, PP_REGISTER_NAME);
    if (entry) {
        ((void (*)(struct pp_bootstrap *))entry)(module);
        return;
    }
    /* A lookup that succeeds also clears the error that the program's dlerror would find. */
    module->dlsym(NULL, "dlopen");
    say(module, "profplug: not recording: cannot load ");
    say(module, module->runtime_path);
    say(module, "; use `profplug run`, or set PROFPLUG_RUNTIME to its full path\n");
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
