/* Names for foreign code and variables, which are those that the plugin did not build. Each
   function takes an offset in one of a recording's objects. It sets `failure` to the reason why the
   object gives no names, or to NULL. */
#ifndef MODEL_FOREIGN_CODE_H
#define MODEL_FOREIGN_CODE_H

#include "reader/stored_names.h"

/* Stored names come first. The binary is asked too if they have no source line, since its debug
   information may have been installed since. */
struct address_names foreign_names(const struct recording *recording, struct object_address address,
                                   const char **failure);

/* A list of struct symbol_frame, outermost first. It is empty if the code has no name. */
struct list foreign_frames(const struct recording *recording, pp_ref object, uint64_t offset,
                           const char **failure);
struct symbol_variable foreign_variable(const struct recording *recording, pp_ref object,
                                        uint64_t offset, const char **failure);

#endif
