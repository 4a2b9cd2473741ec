/* Usage: memcached_load PORT CONNECTIONS REQUESTS [SECONDS]
   Sends REQUESTS requests on each connection to a memcached on 127.0.0.1, nine gets to each set,
   checks every reply, and prints the seconds it took. It ends early after SECONDS (default 60). */
#define _POSIX_C_SOURCE 200809L
#include <arpa/inet.h>
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { MOST_CONNECTIONS = 256, KEYS = 1000, BATCH = 10, CONNECT_TRIES = 500, LINE_SIZE = 128 };

static long port, batches;
static double deadline;

struct client {
    pthread_t thread;
    long first_key, answered;
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static long number(const char *text, long most) {
    char *end = NULL;
    long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > most)
        errx(2, "'%s' is not a number from 1 to %ld", text, most);
    return value;
}

/* The server may still be starting. */
static int connect_to_server(void) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {.tv_sec = 30};
    for (int tries = 0; tries < CONNECT_TRIES; tries++) {
        int server = socket(AF_INET, SOCK_STREAM, 0);
        if (server < 0)
            break;
        setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        if (connect(server, (struct sockaddr *)&address, sizeof address) == 0)
            return server;
        close(server);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    err(1, "cannot connect to 127.0.0.1:%ld", port);
}

/* A key's value is always its number, so the reply is known whatever other clients do. */
static void exchange_batch(int server, long key) {
    char request[BATCH * LINE_SIZE];
    char expected[BATCH * LINE_SIZE];
    char reply[BATCH * LINE_SIZE];
    int sent = snprintf(request, LINE_SIZE, "set key%ld 0 0 32\r\n%032ld\r\n", key, key);
    int awaited = snprintf(expected, LINE_SIZE, "STORED\r\n");
    for (int i = 1; i < BATCH; i++) {
        sent += snprintf(request + sent, LINE_SIZE, "get key%ld\r\n", key);
        awaited += snprintf(expected + awaited, LINE_SIZE, "VALUE key%ld 0 32\r\n%032ld\r\nEND\r\n",
                            key, key);
    }
    if (send(server, request, (size_t)sent, MSG_NOSIGNAL) != sent)
        err(1, "cannot send a request");
    if (recv(server, reply, (size_t)awaited, MSG_WAITALL) != awaited ||
        memcmp(reply, expected, (size_t)awaited) != 0)
        errx(1, "the reply for key%ld is wrong or missing", key);
}

static void *run_client(void *argument) {
    struct client *client = argument;
    int server = connect_to_server();
    for (long i = 0; i < batches && now() < deadline; i++, client->answered += BATCH)
        exchange_batch(server, (client->first_key + i * 7) % KEYS);
    close(server);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5)
        errx(2, "usage: memcached_load PORT CONNECTIONS REQUESTS [SECONDS]");
    port = number(argv[1], UINT16_MAX);
    long connections = number(argv[2], MOST_CONNECTIONS);
    batches = (number(argv[3], 1000000000) + BATCH - 1) / BATCH;
    double start = now();
    deadline = start + (double)(argc == 5 ? number(argv[4], 3600) : 60);

    static struct client clients[MOST_CONNECTIONS];
    for (long i = 0; i < connections; i++) {
        clients[i].first_key = i;
        if (pthread_create(&clients[i].thread, NULL, run_client, &clients[i]) != 0)
            errx(1, "cannot start a thread");
    }
    long answered = 0;
    for (long i = 0; i < connections; i++) {
        pthread_join(clients[i].thread, NULL);
        answered += clients[i].answered;
    }
    printf("%ld requests in %.3f s\n", answered, now() - start);
    return 0;
}
