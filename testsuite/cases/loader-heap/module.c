/* Only has to be loaded. */
int module_version(void) {
    return 1;
}
