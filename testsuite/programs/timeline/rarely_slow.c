/* `look_up` is tiny but for one call, which sleeps for 200 ms. */
#include "../program.h"

KEEP static void look_up(int key) {
    if (key == 190000)
        CHECK(usleep(200000) == 0);
}

KEEP static void serve(void) {
    for (int key = 0; key < 200000; key++)
        look_up(key);
}

int main(void) {
    serve();
    return 0;
}
