/* The members of struct profplug_api. */
#ifndef PROFPLUG_RUNTIME_API_CALLS_H
#define PROFPLUG_RUNTIME_API_CALLS_H

#include "profplug.h"

#define PP_API_CALL(member) extern __typeof__(*((struct profplug_api *)0)->member) pp_api_##member

/* events.c */
PP_API_CALL(values);
PP_API_CALL(bytes);
PP_API_CALL(text);
PP_API_CALL(begin);
PP_API_CALL(end);
PP_API_CALL(leave);

/* counters.c */
PP_API_CALL(count);
PP_API_CALL(lap);
void pp_calibrate_stopwatches(void);

/* commands.c */
PP_API_CALL(command);
PP_API_CALL(get);
PP_API_CALL(set);

#endif
