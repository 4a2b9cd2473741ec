/* More functions than one record holds: first some that each inline a function of their own, and
   then some that inline none. */
volatile int sink;

#define HELPER(n)                                                                                  \
    static inline void helper_##n(void) {                                                          \
        sink += (n);                                                                               \
    }
#define CALLER(n)                                                                                  \
    void caller_##n(void) {                                                                        \
        helper_##n();                                                                              \
        sink = 0;                                                                                  \
    }
#define LEAF(n)                                                                                    \
    void leaf_##n(void) {                                                                          \
        sink = (n);                                                                                \
    }

#define TEN(define, n)                                                                             \
    define(n##0) define(n##1) define(n##2) define(n##3) define(n##4) define(n##5) define(n##6)     \
        define(n##7) define(n##8) define(n##9)
#define FIFTY(define, a, b, c, d, e)                                                               \
    TEN(define, a) TEN(define, b) TEN(define, c) TEN(define, d) TEN(define, e)
#define HUNDRED(define, n)                                                                         \
    FIFTY(define, n##0, n##1, n##2, n##3, n##4) FIFTY(define, n##5, n##6, n##7, n##8, n##9)
#define ALL(define) HUNDRED(define, 1) HUNDRED(define, 2) HUNDRED(define, 3)

ALL(HELPER)
ALL(CALLER)
ALL(LEAF)
