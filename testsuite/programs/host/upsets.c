/* Rare things that a sound program may do in the middle of a wrapped call, or beside the runtime's
   thread. Each scenario ends in silence, with status 0. */
#include "filter.h"
#include "scenarios.h"

#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* With _FORTIFY_SOURCE this is a call with seven arguments. */
SCENARIO(receive_with_sender) {
    int ends[2];
    char text[8];
    struct sockaddr_storage sender;
    socklen_t size = sizeof sender;
    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && send(ends[0], "hi", 2, 0) == 2);
    CHECK(recvfrom(ends[1], text, number, 0, (struct sockaddr *)&sender, &size) == 2);
    CHECK(size == 0);
}
