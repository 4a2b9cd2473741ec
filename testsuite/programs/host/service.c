/* Runs a command as systemd's SystemCallFilter= would. The file ./allowed lists the numbers of the
   calls that are not fatal. */
#include "filter.h"

int main(int argc, char **argv) {
    static struct sock_filter code[BPF_MAXINSNS] = {LOAD(nr)};
    size_t length = 1;
    FILE *allowed = fopen("allowed", "re");
    CHECK(allowed);
    for (char line[16]; length + 3 <= BPF_MAXINSNS && fgets(line, sizeof line, allowed);) {
        code[length++] = (struct sock_filter)IF_EQUAL(atoi(line));
        code[length++] = (struct sock_filter)RETURN(SECCOMP_RET_ALLOW);
    }
    code[length++] = (struct sock_filter)RETURN(SECCOMP_RET_KILL_PROCESS);
    install(code, length);
    CHECK(argc > 1 && execvp(argv[1], argv + 1) == 0);
}
