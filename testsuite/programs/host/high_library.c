/* The library is linked for an address where it cannot be loaded, as gVisor's vDSO is. It also
   passes itself off as the vDSO. */
#include "program.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <time.h>

int clock_readings(void);

#ifdef LIBRARY
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));
unsigned long libcs_getauxval(unsigned long type) __asm__("__getauxval");
#ifdef __x86_64__
int read_clock(clockid_t clock, struct timespec *time) __asm__("__vdso_clock_gettime");
#else
int read_clock(clockid_t clock, struct timespec *time) __asm__("__kernel_clock_gettime");
#endif

static int readings;

unsigned long getauxval(unsigned long type) {
    return type == AT_SYSINFO_EHDR ? (unsigned long)&own_header : libcs_getauxval(type);
}

/* Its failure sends the caller to the kernel. */
int read_clock(clockid_t clock, struct timespec *time) {
    (void)clock;
    (void)time;
    readings++;
    return -ENOSYS;
}

int clock_readings(void) {
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
    return readings;
}
#else
int main(void) {
    CHECK(clock_readings() > 0);
    return 0;
}
#endif
