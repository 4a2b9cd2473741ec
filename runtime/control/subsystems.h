/* Calling every subsystem. */
#ifndef PROFPLUG_RUNTIME_SUBSYSTEMS_H
#define PROFPLUG_RUNTIME_SUBSYSTEMS_H

#include "paths/subsystem.h"

enum {
#define PP_SUBSYSTEM(folder) PP_SUBSYSTEM_##folder,
#include "subsystems.def"
    PP_SUBSYSTEM_COUNT,
};

extern const struct pp_subsystem *const pp_subsystems[PP_SUBSYSTEM_COUNT];

/* Calls the member HOOK of each, with the arguments that follow. */
#define pp_tell_subsystems(hook, ...)                                                              \
    for (int i_ = 0; i_ < PP_SUBSYSTEM_COUNT; i_++)                                                \
    (pp_subsystems[i_]->hook ? pp_subsystems[i_]->hook(__VA_ARGS__) : (void)0)

#define pp_tell_subsystems_in_reverse(hook, ...)                                                   \
    for (int i_ = PP_SUBSYSTEM_COUNT; i_--;)                                                       \
    (pp_subsystems[i_]->hook ? pp_subsystems[i_]->hook(__VA_ARGS__) : (void)0)

/* Puts the counters of WORDS in the recording, unless they are there. */
void pp_describe_counters_of(uint32_t words);

#endif
