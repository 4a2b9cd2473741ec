#define INLINE static inline __attribute__((always_inline))

INLINE int scale(int value, int by) {
    if (by > 100)
        return value / by;
    return value * by + rand();
}
