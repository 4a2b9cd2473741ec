/* Two threads lock two heap accounts of one class in opposite orders. Neither thread made them, so
   the first locking is no excuse: the inversion is real, though the threads never overlap. */
#include "program.h"

#include <pthread.h>

struct account {
    pthread_mutex_t lock;
    long balance;
};
static struct account *tenant, *landlord;

KEEP struct account *open_account(void) {
    struct account *account = calloc(1, sizeof *account);
    CHECK(account != NULL && pthread_mutex_init(&account->lock, NULL) == 0);
    return account;
}

KEEP void transfer(struct account *from, struct account *to, long amount) {
    CHECK(pthread_mutex_lock(&from->lock) == 0 && pthread_mutex_lock(&to->lock) == 0);
    from->balance -= amount;
    to->balance += amount;
    CHECK(pthread_mutex_unlock(&to->lock) == 0 && pthread_mutex_unlock(&from->lock) == 0);
}

KEEP void *pay_rent(void *arg) {
    transfer(tenant, landlord, 900);
    return arg;
}

KEEP void *refund_deposit(void *arg) {
    transfer(landlord, tenant, 400);
    return arg;
}

int main(void) {
    pthread_t thread;
    tenant = open_account();
    landlord = open_account();
    CHECK(pthread_create(&thread, NULL, pay_rent, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, refund_deposit, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    printf("balance %ld\n", landlord->balance);
    return 0;
}
