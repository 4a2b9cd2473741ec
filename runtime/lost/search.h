#ifndef PROFPLUG_RUNTIME_LOST_SEARCH_H
#define PROFPLUG_RUNTIME_LOST_SEARCH_H

/* mem:lost's work, for the thread that ends the process. */
void pp_search_for_lost_blocks(void);

#endif
