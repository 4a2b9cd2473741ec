/* Borrows a thread of another process: makes it call one function, and then go on with what it was
   doing.

   The thread is stopped only while its registers are changed. Its old state is saved on its own
   stack, in the form that the kernel uses for a signal handler, and the call returns as a handler
   does. So the thread restores itself, even if this process has died meanwhile. */
#ifndef ATTACH_BORROW_H
#define ATTACH_BORROW_H

#include "attach/image.h"

struct borrowed_call {
    uint64_t function;
    const char *text; /* its first argument */
    long number;      /* its second */
};

enum borrowing { BORROWED, NOT_NOW, NOT_PERMITTED, THREAD_GONE };

extern const bool can_borrow_threads; /* on this processor */

/* Stops the thread once, and injects the call only if it could safely load a library at that
   moment. */
enum borrowing try_to_borrow(const struct image *image, pid_t tid,
                             const struct borrowed_call *call);

/* Whether a thread may be stopped in this system call and make it again, with nothing lost. */
bool is_repeatable_wait(long number);

#endif
