/* A module that calls back, through a function whose name and frame size the test may choose. */
#include "program.h"

#ifndef INNER
#define INNER inner
#define FRAME_SIZE 200
#endif

KEEP void INNER(void (*callback)(void)) {
    char frame[FRAME_SIZE];
    callback();
    __asm__ volatile("" : : "r"(frame) : "memory");
}

KEEP void relay(void (*callback)(void)) {
    INNER(callback);
    NO_TAIL_CALL();
}
