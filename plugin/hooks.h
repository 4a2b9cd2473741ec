// The statements that call a declared function's hooks: see profplug/declared.h.
#ifndef PROFPLUG_PLUGIN_HOOKS_H
#define PROFPLUG_PLUGIN_HOOKS_H

#include "track_file.h"

enum hook_flag {
    HOOK_ANY = 1,
    HOOK_IN_BODY = 2,    // of the declared function, and not at a call of it
    HOOK_NAMES_LOCK = 4, // by its first argument
};

// The hook_flags of CALL, or 0 if it calls no hook.
unsigned hook_flags_of(const gcall *call);

// Registers what the hooks keep between functions.
void prepare_hooks(const char *plugin);

// The pair of hooks around one call or one body, as GIMPLE that has yet to be lowered.
class bracket {
  public:
    // ARGUMENTS are all those of function DECL.
    bracket(const declaration &line, tree decl, const vec<tree> &arguments, location_t location,
            bool is_in_body);

    gimple_seq enter();
    // RESULT is null where the function gives none.
    gimple_seq leave(tree result);
    // CODE, made to leave the bracket if an exception leaves it.
    gimple_seq guard(gimple_seq code);

    bool needs_result() const;

  private:
    const declaration &line;
    tree decl;
    const vec<tree> &arguments;
    location_t location;
    bool is_in_body;
    tree token;
    tree values[MARKERS] = {}; // as they were on entry
    gimple_seq code = nullptr; // being built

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
