/* Where profplug's other parts are. */
#ifndef COMMAND_INSTALLATION_H
#define COMMAND_INSTALLATION_H

/* The absolute path of a file in the lib folder beside this program's. */
const char *installed_library(const char *name);

#endif
