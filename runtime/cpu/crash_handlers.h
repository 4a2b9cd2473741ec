/* No samples while the program handles a fatal signal. Its memory may be damaged by then, and some
   handlers test it by overwriting all of it, the runtime's too. */
#ifndef PROFPLUG_RUNTIME_CRASH_HANDLERS_H
#define PROFPLUG_RUNTIME_CRASH_HANDLERS_H

/* Also wraps the handlers that were set before the runtime started. */
void pp_watch_crash_handlers(void);

#endif
