/* fopen, tmpfile and opendir each create a descriptor. fdopen creates none,
   but fclose on its stream closes the descriptor it was given. */
#include "program.h"

#include <dirent.h>
#include <fcntl.h>

static FILE *streams[3], *temporary;
static DIR *dirs[2];
static int raw[2];

KEEP void open_streams(void) {
    for (int i = 0; i < 3; i++)
        CHECK((streams[i] = fopen("/dev/null", i ? "r" : "w")) != NULL);
    CHECK(fopen("no-such-file", "r") == NULL);
}

KEEP void open_temporary(void) {
    CHECK((temporary = tmpfile()) != NULL);
}
KEEP void open_dirs(void) {
    CHECK((dirs[0] = opendir(".")) && (dirs[1] = opendir(".")));
}

KEEP void open_raw(void) {
    for (int i = 0; i < 2; i++)
        CHECK((raw[i] = open("/dev/zero", O_RDONLY)) >= 0);
}

KEEP void wrap_raw(void) {
    FILE *closed = fdopen(raw[0], "r"), *kept = fdopen(raw[1], "r");
    CHECK(closed && kept);
    printf("byte %d\n", fgetc(closed) + fgetc(kept));
    CHECK(fclose(closed) == 0);
}

int main(void) {
    open_streams();
    open_temporary();
    open_dirs();
    open_raw();
    wrap_raw();
    CHECK(fclose(streams[1]) == 0 && fclose(temporary) == 0 && closedir(dirs[0]) == 0);
    return 0;
}
