#include "arguments.h"

#include "names.h"
#include "track_file.h"

#include <fnmatch.h>

plugin_options options;

namespace {

const struct known_option {
    const char *key;
    vec<const char *> *globs;
    int *number;
    bool *flag;
    bool (*read_file)(const char *path) = nullptr;
} known_options[] = {
    {"include", &options.include, nullptr, nullptr},
    {"exclude", &options.exclude, nullptr, nullptr},
    {"include-file", &options.include_file, nullptr, nullptr},
    {"exclude-file", &options.exclude_file, nullptr, nullptr},
    {"min-size", nullptr, &options.min_size, nullptr},
    {"no-probes", nullptr, nullptr, &options.no_probes},
    {"explain", nullptr, nullptr, &options.explain},
    {"lto", nullptr, nullptr, &options.lto},
    {"track", nullptr, nullptr, nullptr, read_track_file},
};

bool refuse(const char *key, const char *why) {
    error("%<-fplugin-arg-profplug-%s%> %s", key, why);
    return false;
}

bool set_option(const known_option &option, const char *value) {
    if (option.flag) {
        *option.flag = true;
        return !value || refuse(option.key, "takes no value");
    }
    if (option.read_file)
        return value && *value ? option.read_file(value) : refuse(option.key, "needs =FILE");
    if (!value || !*value)
        return refuse(option.key, option.globs ? "needs =GLOB[,GLOB...]" : "needs =NUMBER");
    if (option.globs) {
        for (char *rest = xstrdup(value); rest;)
            option.globs->safe_push(strsep(&rest, ","));
        return true;
    }
    char *end = nullptr;
    long number = strtol(value, &end, 10);
    *option.number = static_cast<int>(number);
    return (!*end && number >= 0 && number <= INT_MAX) ||
           refuse(option.key, "needs a whole number, 0 or more");
}

bool parse_option(const plugin_argument &argument) {
    for (const known_option &option : known_options)
        if (!strcmp(argument.key, option.key))
            return set_option(option, argument.value);
    refuse(argument.key, "is not an option of profplug");
    const char *keys = "";
    for (const known_option &option : known_options)
        keys = concat(keys, *keys ? ", " : "", option.key, nullptr);
    inform(UNKNOWN_LOCATION, "its options are %s", keys);
    return false;
}

bool matches(const vec<const char *> &globs, const char *name, const char *other_name) {
    for (const char *glob : globs)
        if (!fnmatch(glob, name, 0) || !fnmatch(glob, other_name, 0))
            return true;
    return false;
}

const char *reason_by_name(tree decl) {
    if (options.include.is_empty() && options.exclude.is_empty())
        return nullptr;
    const char *symbol = function_symbol(decl);
    const char *name = strncmp(symbol, "_Z", 2) ? symbol : qualified_name(DECL_ORIGIN(decl));
    if (matches(options.exclude, name, symbol))
        return "its name matches exclude";
    if (!options.include.is_empty() && !matches(options.include, name, symbol))
        return "its name does not match include";
    return nullptr;
}

const char *reason_by_file(const char *file) {
    if (matches(options.exclude_file, file, lbasename(file)))
        return "its file matches exclude-file";
    if (!options.include_file.is_empty() && !matches(options.include_file, file, lbasename(file)))
        return "its file does not match include-file";
    return nullptr;
}

int size_of(function *fun) {
    int size = 0;
    basic_block block = nullptr;
    FOR_EACH_BB_FN(block, fun) {
        for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            size += estimate_num_insns(gsi_stmt(at), &eni_size_weights);
    }
    return size;
}

} // namespace

bool parse_options(const plugin_name_args *plugin) {
    for (int i = 0; i < plugin->argc; i++)
        if (!parse_option(plugin->argv[i]))
            return false;
    return check_declared_pairs();
}

const char *reason_to_omit_probes(function *fun) {
    if (options.no_probes)
        return "no-probes is set";
    if (has_attribute(fun->decl, "no_instrument_function"))
        return "it has the attribute no_instrument_function";
    if (const char *reason = reason_by_name(fun->decl))
        return reason;
    if (const char *reason = reason_by_file(place_of(DECL_SOURCE_LOCATION(fun->decl)).file))
        return reason;
    if (options.min_size && size_of(fun) < options.min_size)
        return "it is smaller than min-size";
    return nullptr;
}
