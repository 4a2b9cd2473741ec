/* Only has to be found. */
int module_version(void) {
    return 1;
}
