/* A system call that passes no function of libc's, so that nothing can see it. */
#ifndef TESTSUITE_RAW_SYSTEM_CALL_H
#define TESTSUITE_RAW_SYSTEM_CALL_H

#include <sys/syscall.h>

static inline long raw_system_call(long call, long a, long b, long c) {
#ifdef __x86_64__
    __asm__ volatile("syscall" : "+a"(call) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return call;
#else
    register long number __asm__("x8") = call;
    register long result __asm__("x0") = a;
    register long second __asm__("x1") = b;
    register long third __asm__("x2") = c;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(number), "r"(second), "r"(third) : "memory");
    return result;
#endif
}

#endif
