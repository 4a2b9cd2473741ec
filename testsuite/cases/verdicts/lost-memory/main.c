/* Three buffers are lost, and so is a list whose nodes only point to each other. Blocks that hang
   from a global, a thread-local or an interior pointer are never freed but not lost, like stdout's
   buffer. */
#include "program.h"

struct node {
    struct node *next;
    char text[24];
};

struct node *settings;
_Thread_local void *scratch;
char *cursor;
void *volatile in_hand;

KEEP void lose_buffer(void) {
    CHECK((in_hand = malloc(480)) != NULL);
    in_hand = NULL;
}

KEEP void lose_list(void) {
    for (int i = 0; i < 10; i++) {
        struct node *node = calloc(1, sizeof *node);
        CHECK(node != NULL);
        node->next = in_hand;
        in_hand = node;
    }
    in_hand = NULL;
}

KEEP void keep_in_global(void) {
    CHECK((settings = calloc(1, sizeof *settings)) != NULL);
    CHECK((settings->next = calloc(50, sizeof *settings)) != NULL);
}

KEEP void keep_in_thread_local(void) {
    CHECK((scratch = calloc(1, 800)) != NULL);
}

KEEP void keep_by_interior(void) {
    char *block = calloc(1, 2048);
    CHECK(block != NULL);
    cursor = block + 1001;
}

KEEP void print_greeting(void) {
    CHECK(puts("hello") >= 0);
}

KEEP void wipe_stack(void) {
    volatile char stale[65536];
    for (size_t i = 0; i < sizeof stale; i++)
        stale[i] = 0;
}

int main(void) {
    for (int i = 0; i < 3; i++)
        lose_buffer();
    lose_list();
    keep_in_global();
    keep_in_thread_local();
    keep_by_interior();
    print_greeting();
    wipe_stack();
    return 0;
}
