// The statements that call a declared function's hooks: see profplug/declared.h.
#ifndef PROFPLUG_PLUGIN_HOOKS_H
#define PROFPLUG_PLUGIN_HOOKS_H

#include "track_file.h"

enum hook_flag {
    HOOK_ANY = 1,        // set for every hook
    HOOK_IN_BODY = 2,    // it is inside the declared function, not around a call of it
    HOOK_NAMES_LOCK = 4, // its first argument is a lock, which should be named
};

// The hook_flags of CALL, or 0 if it calls no hook.
unsigned hook_flags_of(const gcall *call);

// Registers the trees that must outlive a function with GCC's garbage collector.
void prepare_hooks(const char *plugin);

// The pair of hooks around one call or one body, as GIMPLE that has yet to be lowered.
class hook_pair {
  public:
    // ARGUMENTS are all those of function DECL.
    hook_pair(const declaration &line, tree decl, const vec<tree> &arguments, location_t location,
              bool is_in_body);

    gimple_seq enter();
    // RESULT is null where the function gives none.
    gimple_seq leave(tree result);
    // Wraps CODE so that the leave hook also runs if an exception passes through it.
    gimple_seq guard(gimple_seq code);

    bool needs_result() const;

  private:
    const declaration &line;
    tree decl;
    const vec<tree> &arguments;
    location_t location;
    bool is_in_body;
    tree token; // what the enter hook returned; the leave hook runs only if it is not 0
    tree values[MARKERS] = {}; // copies of the marked arguments, made on entry
    gimple_seq code = nullptr; // the statements that are being built

    bool has_leave() const;
    void add(gimple *statement);
    tree compute(tree type, tree_code operation, tree first, tree second = NULL_TREE);
    tree copy(tree value);
    tree convert(tree type, tree value);
    tree load(tree type, tree pointer, HOST_WIDE_INT offset);
    void skip_if(tree_code comparison, tree first, tree second, tree label);
    void skip_if_zero(tree value, tree label);
    tree module_api() const;
    tree context();
    tree handle_type() const;
    void call_hook(tree api, size_t member, std::initializer_list<tree> values, tree result);
    tree outcome(tree result, tree it);
    tree size_of(tree it);
    gimple_seq leave_by(tree result, bool has_returned);
};

#endif
