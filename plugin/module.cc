#include "module.h"

#include "code_record.h"
#include "names.h"
#include "profplug/abi.h"

#include <dlfcn.h>

#define IN_GROUP "," MODULE ",comdat"

namespace {

const uint8_t bootstrap_bytes[] = {
#include "bootstrap_bytes.inc"
};

bool required;

// The runtime lies beside the plugin, in the build tree and in any prefix.
const char *runtime_path() {
    Dl_info plugin;
    dladdr(bootstrap_bytes, &plugin);
    char *path = lrealpath(plugin.dli_fname);
    path[lbasename(path) - path] = '\0';
    const char *result = join(path, PP_RUNTIME_NAME);
    free(path);
    return result;
}

// Unlike .weak, .weakref leaves the unit's own references to the symbol strong.
void write_weak_pointer(const char *symbol) {
    write_line("\t.weakref __profplug_weak_%s,%s\n\t.8byte __profplug_weak_%s", symbol, symbol,
               symbol);
}

void write_descriptor(label_id descriptor, label_id anchor) {
    label_id path = string_label(runtime_path());
    write_line("\t.pushsection .data." MODULE ",\"awG\",%%progbits" IN_GROUP "\n\t.balign 8");
    write_line("\t.weak " MODULE "\n\t.hidden " MODULE "\n\t.type " MODULE ",%%object");
    write_line("\t.size " MODULE ",%zu\n" MODULE ":\n" LABEL ":", sizeof(pp_bootstrap), descriptor);
    write_line("\t.8byte 0,%d," LABEL "," LABEL, PP_ABI_VERSION, anchor, path);
    // A program may define its own write, so the bootstrap uses glibc's other name for it.
    for (const char *symbol :
         {PP_REGISTER_NAME, "secure_getenv", "getenv", "dlsym", "__errno_location", "__write"})
        write_weak_pointer(symbol);
    write_line("\t.popsection");
}

void write_constructor(label_id descriptor) {
    label_id entry = new_label();
    write_line("\t.pushsection .text." MODULE ",\"axG\",%%progbits" IN_GROUP "\n\t.balign 16");
    write_relative(descriptor);
    write_line(LABEL ":", entry);
    write_bytes(bootstrap_bytes + sizeof(pp_relative),
                sizeof bootstrap_bytes - sizeof(pp_relative));
    write_line("\t.popsection");
    // Priority 0 runs before any constructor that a program can declare.
    write_line("\t.pushsection .init_array.00000,\"awG\",%%init_array" IN_GROUP);
    write_line("\t.balign 8\n\t.8byte " LABEL "\n\t.popsection", entry);
}

} // namespace

void require_bootstrap() {
    required = true;
}

void write_bootstrap() {
    if (!required)
        return;
    const code_record anchor(MODULE, string_label(""));
    anchor.finish();
    label_id descriptor = new_label();
    write_descriptor(descriptor, anchor.label());
    write_constructor(descriptor);
}
