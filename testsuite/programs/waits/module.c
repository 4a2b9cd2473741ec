/* Registers itself with hangs.c as it is loaded. */
void register_module(void);

__attribute__((constructor)) static void start_module(void) {
    register_module();
}
