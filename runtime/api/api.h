/* The runtime's side of profplug.h. */
#ifndef PROFPLUG_RUNTIME_API_H
#define PROFPLUG_RUNTIME_API_H

#include "profplug/abi.h"

/* Lets a module that has just been loaded call the runtime. */
void pp_offer_api(struct pp_bootstrap *bootstrap);

#endif
