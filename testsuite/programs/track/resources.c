/* Each scenario uses declared resources rightly or wrongly. The argument names one. */
#include "database.h"
#include "program.h"

#include <pthread.h>
#include <sys/wait.h>

static int next_ticket;

static inline int take_ticket(int is_refused) {
    return is_refused ? -1 : next_ticket++;
}

static inline void return_ticket(int ticket) {
    (void)ticket;
}

static struct connection *db_connect_twice(void) {
    db_close(db_connect("probe"));
    return db_connect("real");
}

static void db_hang_up(struct connection *connection) {
    db_close(connection);
}

static void apply(void (*action)(struct connection *), struct connection *connection) {
    action(connection);
}

KEEP static void *churn(void *unused) {
    for (int i = 0; i < 20000; i++)
        db_close(db_connect("busy"));
    return unused;
}

KEEP static void sound(void) {
    void (*volatile unknown)(struct connection *) = db_hang_up;
    struct connection *opened = NULL;
    db_hang_up(db_connect_twice());
    apply(db_hang_up, db_connect("folded pointer"));
    unknown(db_connect("real pointer"));
    CHECK(db_open("fine", &opened) == 0);
    db_close(opened);
    CHECK(db_open(NULL, &opened) != 0 && !db_connect(NULL));
    db_close(NULL);
    return_ticket(take_ticket(1));
    return_ticket(take_ticket(0));
    return_ticket(1000);
    return_ticket(1000);
}

KEEP static void ignore(struct connection *connection) {
    (void)connection;
}

KEEP static void by_pointer(void) {
    struct connection *(*volatile connect)(const char *) = db_connect;
    void (*volatile actions[])(struct connection *) = {ignore, db_close};
    struct connection *connection = connect("real pointer");
    actions[0](connection);
    actions[1](connection);
    apply(db_close, db_connect("folded pointer"));
}

/* A cache hands one value to two users, and each gives it back. */
KEEP static void shared(void) {
    int first = take_ticket(0);
    next_ticket = first;
    return_ticket(take_ticket(0));
    return_ticket(first);
}

KEEP static void threads(void) {
    pthread_t others[3];
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&others[i], NULL, churn, NULL) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(others[i], NULL) == 0);
}

KEEP static void report(int is_empty) {
    struct connection *connection = db_connect("totals"); /* leak: acquired */
    if (!is_empty)
        db_close(connection); /* leak: released */
}

KEEP static void leak(void) {
    for (int i = 0; i < 5; i++)
        report(i % 2 == 0);
    usleep(200000); /* in a shorter run the leaks could span enough of it to count as rising */
    NO_TAIL_CALL();
}

KEEP static void twice(void) {
    struct connection *connection = db_connect("orders");
    db_close(connection);
    db_hang_up(connection); /* twice: again */
}

KEEP static void forks(void) {
    struct connection *connection = db_connect("parent's");
    pid_t child = fork();
    db_close(connection);
    if (child)
        CHECK(waitpid(child, NULL, 0) == child);
}

KEEP static void endless(void) {
    for (int i = 0; i < 300000; i++)
        return_ticket(take_ticket(0));
}

KEEP static void rising(void) {
    for (int i = 0; i < 12; i++) {
        take_ticket(0);
        usleep(10000);
    }
    puts("ready");
    fflush(stdout);
    getchar();
    return_ticket(0);
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"sound", sound},     {"shared", shared}, {"threads", threads},
                     {"leak", leak},       {"twice", twice},   {"forks", forks},
                     {"endless", endless}, {"rising", rising}, {"by_pointer", by_pointer}};
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (!strcmp(arguments[1], scenarios[i].name))
            scenarios[i].run();
    return 0;
}
