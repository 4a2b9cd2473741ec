// The one copy of the bootstrap that each executable or shared object ends up with.
#ifndef PROFPLUG_PLUGIN_MODULE_H
#define PROFPLUG_PLUGIN_MODULE_H

// Both the COMDAT group and the hidden symbol of the pp_bootstrap, which profplug.h refers to.
// Every ABI version shares it, so that a module has one bootstrap whatever built its objects.
#define MODULE "__profplug_module_v1"

// Notes that the unit has a function for the runtime to find.
void require_bootstrap();

// Writes the bootstrap, if it was required.
void write_bootstrap();

#endif
