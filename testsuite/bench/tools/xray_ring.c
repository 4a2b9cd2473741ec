/* Linked into programs built for LLVM's XRay. Its ring of recent calls cannot be started by the
   environment alone, so this starts it when XRAY_FDR_OPTIONS is set, and writes it out at exit. */
#include <stdlib.h>

/* XRay's headers are for C++ only. */
int __xray_log_select_mode(const char *mode);
int __xray_log_init_mode(const char *mode, const char *options);
int __xray_patch(void);
int __xray_log_finalize(void);
int __xray_log_flushLog(void);

static void write_ring(void) {
    __xray_log_finalize();
    __xray_log_flushLog();
}

__attribute__((constructor)) static void start_ring(void) {
    if (!getenv("XRAY_FDR_OPTIONS"))
        return;
    __xray_log_select_mode("xray-fdr");
    __xray_log_init_mode("xray-fdr", "");
    __xray_patch();
    atexit(write_ring);
}
