#include "reader/kernel_descriptors.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const link_starts[] = {
#define PP_DESCRIPTOR_KIND(name, text, link) link,
#include <profplug/descriptor_kinds.def>
};

struct socket {
    uint64_t inode;
    const char *addresses, *state;
    enum pp_descriptor_kind kind;
};

bool link_suits_kind(const char *link, enum pp_descriptor_kind kind) {
    /* What was opened by name can be anything: /dev/stdin may be a pipe. */
    return kind >= PP_DESCRIPTOR_KINDS ||
           strncmp(link, link_starts[kind], strlen(link_starts[kind])) == 0 ||
           (kind == PP_KIND_FILE && strncmp(link, "socket:", strlen("socket:")) != 0 &&
            strncmp(link, "anon_inode:", strlen("anon_inode:")) != 0);
}

static enum pp_descriptor_kind kind_of_link(const char *link) {
    enum pp_descriptor_kind best = PP_KIND_OTHER;
    for (enum pp_descriptor_kind kind = 0; kind < PP_KIND_PTY; kind++) {
        size_t length = strlen(link_starts[kind]);
        if (length > strlen(link_starts[best]) && strncmp(link, link_starts[kind], length) == 0)
            best = kind;
    }
    return best;
}

/* The kernel writes an address as 32-bit words in hexadecimal, then a colon and the port. */
static const char *format_endpoint(const char *text) {
    enum { WORD_DIGITS = 8, MOST_WORDS = 4 };
    uint32_t words[MOST_WORDS] = {0};
    size_t digits = strcspn(text, ":");
    for (size_t i = 0; i < MOST_WORDS && (i + 1) * WORD_DIGITS <= digits; i++)
        words[i] = (uint32_t)strtoul(text_copy(text + i * WORD_DIGITS, WORD_DIGITS), NULL, 16);
    unsigned long port = text[digits] ? strtoul(text + digits + 1, NULL, 16) : 0;
    char address[INET6_ADDRSTRLEN];
    inet_ntop(digits > WORD_DIGITS ? AF_INET6 : AF_INET, words, address, sizeof address);
    return port ? text_format(digits > WORD_DIGITS ? "[%s]:%lu" : "%s:%lu", address, port) : NULL;
}

static const char *tcp_state_name(unsigned long state) {
    static const char *const names[] = {NULL,         "ESTABLISHED", "SYN_SENT",  "SYN_RECV",
                                        "FIN_WAIT1",  "FIN_WAIT2",   "TIME_WAIT", "CLOSE",
                                        "CLOSE_WAIT", "LAST_ACK",    "LISTEN",    "CLOSING"};
    return state < sizeof names / sizeof *names ? names[state] : NULL;
}

static bool parse_socket(const char *line, struct socket *socket) {
    int local_at = 0, remote_at = 0, state_at = 0, inode_at = 0, path_at = 0;
    if (socket->kind == PP_KIND_UNIX) {
        sscanf(line, "%*s %*s %*s %*s %*s %*s %n%*s %n", &inode_at, &path_at);
        if (path_at && line[path_at])
            socket->addresses = text_copy(line + path_at, strcspn(line + path_at, "\n"));
    } else {
        sscanf(line, "%*s %n%*s %n%*s %n%*s %*s %*s %*s %*s %*s %n", &local_at, &remote_at,
               &state_at, &inode_at);
        const char *local = format_endpoint(line + local_at);
        const char *remote = format_endpoint(line + remote_at);
        socket->addresses = local && remote ? text_format("%s -> %s", local, remote) : local;
        if (socket->kind == PP_KIND_TCP)
            socket->state = tcp_state_name(strtoul(line + state_at, NULL, 16));
    }
    socket->inode = strtoull(line + inode_at, NULL, 10);
    return inode_at && socket->inode;
}

static struct map read_sockets(pid_t pid) {
    static const struct {
        const char *name;
        enum pp_descriptor_kind kind;
    } tables[] = {{"tcp", PP_KIND_TCP},
                  {"tcp6", PP_KIND_TCP},
                  {"udp", PP_KIND_UDP},
                  {"udp6", PP_KIND_UDP},
                  {"unix", PP_KIND_UNIX}};
    struct map sockets = {0};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        FILE *table = fopen(text_format("/proc/%d/net/%s", pid, tables[i].name), "re");
        if (!table)
            continue;
        for (char line[512]; fgets(line, sizeof line, table);) {
            struct socket socket = {.kind = tables[i].kind};
            if (parse_socket(line, &socket))
                MAP_INTERN(&sockets, &socket, addresses);
        }
        fclose(table);
    }
    return sockets;
}

static void name_sockets(pid_t pid, struct map *descriptors) {
    struct map sockets = {0};
    bool have_read = false;
    LIST_EACH (struct kernel_descriptor, descriptor, &descriptors->entries) {
        if (descriptor->kind != PP_KIND_SOCKET)
            continue;
        if (!have_read)
            sockets = read_sockets(pid);
        have_read = true;
        uint64_t inode = strtoull(descriptor->link + strlen("socket:["), NULL, 10);
        const struct socket *socket = map_find(&sockets, &inode, sizeof inode);
        if (!socket)
            continue;
        descriptor->kind = socket->kind;
        descriptor->socket_state = socket->state;
        if (socket->addresses)
            descriptor->target = socket->addresses;
    }
}

const char *kernel_descriptor_link(pid_t pid, int64_t number) {
    char path[64], link[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/fd/%" PRId64, pid, number);
    ssize_t length = readlink(path, link, sizeof link);
    return length < 0 ? NULL : text_copy(link, (size_t)length);
}

uint64_t kernel_descriptor_inode(pid_t pid, int64_t number) {
    struct stat status;
    return stat(text_format("/proc/%d/fd/%" PRId64, pid, number), &status) == 0 ? status.st_ino : 0;
}

bool kernel_descriptors_read(pid_t pid, struct map *descriptors) {
    DIR *folder = opendir(text_format("/proc/%d/fd", pid));
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t number = strtol(entry->d_name, NULL, 10);
        const char *link = entry->d_name[0] == '.' ? NULL : kernel_descriptor_link(pid, number);
        if (!link)
            continue;
        struct kernel_descriptor descriptor = {number, link, link, kind_of_link(link), NULL};
        MAP_INTERN(descriptors, &descriptor, link);
    }
    closedir(folder);
    name_sockets(pid, descriptors);
    /* An exiting process shows an empty table. */
    return descriptors->entries.count > 0;
}
