// The plugin's entry point: checks the compiler, reads the options and registers the passes.
#include "analysis_pass.h"
#include "arguments.h"
#include "call_sites.h"
#include "code_record.h"
#include "declared_functions.h"
#include "function_table.h"
#include "module.h"
#include "probe_pass.h"
#include "processor.h"
#include "rewrite_pass.h"
#include "tail_calls.h"
#include "track_pass.h"

#include <dlfcn.h>
#include <plugin-version.h>

int plugin_is_GPL_compatible;

namespace {

const char *target_of(const plugin_gcc_version *version) {
    const char *option = strstr(version->configuration_arguments, "--target=");
    const char *target = option ? option + strlen("--target=") : "this machine";
    return xstrndup(target, option ? strcspn(target, " ") : strlen(target));
}

// GCC's own check also compares the whole configure command, which packagers' headers get wrong.
bool is_the_right_compiler(const plugin_gcc_version *running) {
    if (!strcmp(running->basever, gcc_version.basever) &&
        !strcmp(target_of(running), target_of(&gcc_version)))
        return true;
    error("profplug was built for GCC %s (%s), but this is GCC %s (%s); build it again with "
          "%<cmake -DPROFPLUG_GCC=PATH%> naming this compiler",
          gcc_version.basever, target_of(&gcc_version), running->basever, target_of(running));
    return false;
}

void adjust_compiler_flags() {
    // Folding identical functions would charge one's calls and leaks to the other.
    flag_ipa_icf_functions = 0;
    if (!target_reason_to_skip_unit())
        require_unwind_tables();
    // Under -flto the passes run during the link, whose command may not name the plugin. So -flto
    // is turned off unless the option `lto` promises that it does.
    if (!options.lto && strcmp(lang_hooks.name, "GNU GIMPLE") != 0) {
        flag_lto = nullptr;
        flag_generate_lto = 0;
    }
}

void add_pass(const char *plugin, opt_pass *pass, pass_positioning_ops where, const char *next_to) {
    register_pass_info position = {pass, next_to, 1, where};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

// profplug.h detects the plugin by __has_attribute(profplug). Defining a macro instead would need
// functions that only the C and C++ front ends have, and the plugin also runs in the link.
void register_marker_attribute(void *, void *) {
    static const attribute_spec marker = describe_attribute("profplug");
    register_attribute(&marker);
}

// Clang also takes -fplugin. It loads this, calls nothing in it, and would build a plain program.
[[gnu::constructor]] void warn_if_not_gcc() {
    if (!dlsym(RTLD_DEFAULT, "register_callback"))
        fputs("profplug: this compiler is not GCC, so its code will not be recorded; "
              "set CC=gcc and CXX=g++\n",
              stderr);
}

void finish_unit(void *, void *) {
    explain_unmatched_declarations();
    finish_last_record();
    write_stubs();
    write_bootstrap();
}

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
    static plugin_info info = {PROFPLUG_VERSION, "see profplug(1)"};
    if (!is_the_right_compiler(version) || !parse_options(plugin))
        return 1;
    adjust_compiler_flags();

    const char *name = plugin->base_name;
    register_callback(name, PLUGIN_INFO, nullptr, &info);
    register_callback(name, PLUGIN_ATTRIBUTES, register_marker_attribute, nullptr);
    register_callback(name, PLUGIN_FINISH_UNIT, finish_unit, nullptr);
    prepare_rewriting(name);
    prepare_tracking(name);
    add_pass(name, make_track_pass(), PASS_POS_INSERT_BEFORE, "lower");
    add_pass(name, make_roots_pass(), PASS_POS_INSERT_AFTER, "release_ssa");
    add_pass(name, make_pause_merging_pass(), PASS_POS_INSERT_BEFORE, "pre");
    add_pass(name, make_resume_merging_pass(), PASS_POS_INSERT_AFTER, "pre");
    add_pass(name, make_analysis_pass(), PASS_POS_INSERT_AFTER, "optimized");
    add_pass(name, make_tail_calls_pass(), PASS_POS_INSERT_AFTER, "profplug_analysis");
    add_pass(name, make_rewrite_pass(), PASS_POS_INSERT_AFTER, "profplug_tail_calls");
    add_pass(name, make_source_names_pass(), PASS_POS_INSERT_AFTER, "profplug_rewrite");
    add_pass(name, make_distinct_calls_pass(), PASS_POS_INSERT_AFTER, "vregs");
    add_pass(name, make_probe_pass(), PASS_POS_INSERT_BEFORE, "shorten");
    add_pass(name, make_table_pass(), PASS_POS_INSERT_AFTER, "final");
    return 0;
}
