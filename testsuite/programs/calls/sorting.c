/* Irregular recursion, indirect calls and callbacks from libc, on three threads. */
#include "program.h"

#include <pthread.h>

KEEP static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

KEEP static void swap(int *left, int *right) {
    int kept = *left;
    *left = *right;
    *right = kept;
}

KEEP static int partition(int *values, int count) {
    int low = 0;
    for (int i = 0; i < count - 1; i++)
        if (compare(&values[i], &values[count - 1]) < 0)
            swap(&values[i], &values[low++]);
    swap(&values[low], &values[count - 1]);
    return low;
}

KEEP static void sort(int *values, int count) {
    if (count < 2)
        return;
    int middle = partition(values, count);
    sort(values, middle);
    sort(values + middle + 1, count - middle - 1);
    NO_TAIL_CALL(); /* a loop is no call */
}

KEEP static int halve(int n) {
    return n / 2;
}

KEEP static int triple(int n) {
    return 3 * n + 1;
}

KEEP static int steps_to_one(int n) {
    int (*const moves[])(int) = {halve, triple};
    int steps = 0;
    for (; n > 1; steps++)
        n = moves[n % 2](n);
    return steps;
}

KEEP static void *work(void *seed) {
    int values[2][500];
    for (int i = 0; i < 500; i++)
        values[0][i] = values[1][i] = steps_to_one(i + (int)(long)seed);
    sort(values[0], 500);
    qsort(values[1], 500, sizeof(int), compare);
    CHECK(memcmp(values[0], values[1], sizeof values[0]) == 0);
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    for (long i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)(1000 * i)) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
