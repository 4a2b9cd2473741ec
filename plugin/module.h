// The one copy of the bootstrap that each executable or shared object ends up with.
#ifndef PROFPLUG_PLUGIN_MODULE_H
#define PROFPLUG_PLUGIN_MODULE_H

// Notes that the unit has a function for the runtime to find.
void require_bootstrap();

// Writes the bootstrap, if it was required.
void write_bootstrap();

#endif
