/* Double closes: those that hit a number's new owner, and those that only look as if they had. */
#include "scenarios.h"

#include <fcntl.h>
#include <semaphore.h>

#define FUNCTION(name, body)                                                                       \
    KEEP static int name(__attribute__((unused)) int fd) {                                         \
        int result = body;                                                                         \
        NO_TAIL_CALL();                                                                            \
        return result;                                                                             \
    }

FUNCTION(open_any, open("/dev/null", O_RDONLY))
FUNCTION(close_any, close(fd))

FUNCTION(open_client, open("/dev/null", O_RDONLY))
FUNCTION(close_client, close(fd))
FUNCTION(open_journal, open("/dev/null", O_WRONLY))
FUNCTION(close_journal, close(fd))
FUNCTION(abandon_journal, close(fd))
FUNCTION(open_page, open("/dev/zero", O_RDONLY))
FUNCTION(close_page, close(fd))

SCENARIO(same_line) {
    int client = open_client(0);
    close_client(client);
    int journal = open_journal(0);
    close_client(client);
    close_journal(journal);
}

FUNCTION(start_client, open_any(0))
FUNCTION(end_client, close_any(fd))
FUNCTION(start_journal, open_any(0))
FUNCTION(end_journal, close_any(fd))

SCENARIO(through_helpers) {
    int client = start_client(0);
    end_client(client);
    int journal = start_journal(0);
    end_client(client);
    end_journal(journal);
}

KEEP static int load(void) {
    int fd = open("/dev/null", O_RDONLY);
    close(fd);
    int journal = open_journal(0);
    close(fd); /* in the clean-up */
    return journal;
}

SCENARIO(other_line) {
    close_journal(load());
}

SCENARIO(lives_between) {
    for (int round = 0; round < 2; round++) {
        int client = open_client(0);
        close_client(client);
        close_page(open_page(0));
        int journal = open_journal(0);
        if (round == number)
            close_client(client);
        close_journal(journal);
    }
}

static sem_t closed, reused;

static void *time_out(void *fd) {
    close_page((int)(long)fd);
    CHECK(sem_post(&closed) == 0 && sem_wait(&reused) == 0);
    close_client((int)(long)fd);
    return NULL;
}

static void *connect_client(void *fd) {
    *(long *)fd = open_client(0);
    return NULL;
}

SCENARIO(other_thread) {
    long client = 0;
    CHECK(sem_init(&closed, 0, 0) == 0 && sem_init(&reused, 0, 0) == 0);
    run_thread(connect_client, &client);
    pthread_t timer = start_thread(time_out, (void *)client);
    CHECK(sem_wait(&closed) == 0);
    int journal = open_journal(0);
    CHECK(sem_post(&reused) == 0 && pthread_join(timer, NULL) == 0);
    close_journal(journal);
}

SCENARIO(plain_after_another_life) {
    close_client(open_client(0));
    int journal = open_journal(0);
    abandon_journal(journal);
    close_journal(journal);
}

/* The line that closes first does so for other openers too, and every time. */
SCENARIO(plain_after_the_usual_closer) {
    for (int round = 0; round < 3; round++) {
        close_any(open_client(0));
        int journal = open_journal(0);
        close_any(journal);
        if (round == number)
            close_journal(journal);
    }
}
