/* Invariants. Only the debug build, which the tests use, checks them: the runtime that users get
   must never end its host. */
#ifndef PROFPLUG_RUNTIME_ASSERT_H
#define PROFPLUG_RUNTIME_ASSERT_H

#ifdef PROFPLUG_CHECKED
/* Says which one failed, and ends the process. */
__attribute__((noreturn, cold)) void pp_fail_assertion(const char *file, unsigned line,
                                                       const char *condition);
#define pp_assert(condition)                                                                       \
    ((condition) ? (void)0 : pp_fail_assertion(__FILE__, __LINE__, #condition))
#else
#define pp_assert(condition) ((void)sizeof(!(condition)))
#endif

#endif
