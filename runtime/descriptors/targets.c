#include "descriptors/targets.h"

#include "base/recording.h"
#include "base/text.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <netinet/in.h>
#include <sys/un.h>

static const char *const link_starts[] = {
#define PP_DESCRIPTOR_KIND(name, text, link) link,
#include "profplug/descriptor_kinds.def"
};

const char *pp_target_of(const struct pp_descriptor *descriptor) {
    if (descriptor->target_is_long)
        return pp_text_at(descriptor->long_target);
    return descriptor->target;
}

/* The number keeps its buffer for long targets, so memory does not grow with the run. */
static struct pp_string *long_buffer_of(struct pp_descriptor *descriptor) {
    if (!descriptor->long_target && !pp_recording_is_full()) {
        pp_enter_critical();
        struct pp_string *string = pp_begin_record(PATH_MAX + PP_UNIT);
        descriptor->long_target = string ? pp_ref_of(pp_finish(string, PP_STRING)) : 0;
        pp_leave_critical();
    }
    return descriptor->long_target ? pp_at(descriptor->long_target) : NULL;
}

__attribute__((noinline)) static void set_long_target(struct pp_descriptor *descriptor,
                                                      const char *target) {
    struct pp_string *buffer = long_buffer_of(descriptor);
    if (!buffer)
        return;
    struct pp_text text = pp_text_in(buffer->text, PATH_MAX);
    pp_append(&text, target);
    descriptor->target_is_long = true;
}

void pp_set_target(struct pp_descriptor *descriptor, const char *target) {
    size_t length = 0;
    for (; target[length] && length < sizeof descriptor->target - 1; length++)
        descriptor->target[length] = target[length];
    descriptor->target[length] = '\0';
    descriptor->target_is_long = false;
    if (target[length])
        set_long_target(descriptor, target);
}

enum pp_descriptor_kind pp_socket_kind(int domain, int type) {
    type &= ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (domain == AF_UNIX)
        return PP_KIND_UNIX;
    if (domain != AF_INET && domain != AF_INET6)
        return PP_KIND_SOCKET;
    return type == SOCK_STREAM ? PP_KIND_TCP : type == SOCK_DGRAM ? PP_KIND_UDP : PP_KIND_SOCKET;
}

static void append_ipv4(struct pp_text *text, const uint8_t bytes[4]) {
    for (int i = 0; i < 4; i++) {
        pp_append(text, i ? "." : "");
        pp_append_number(text, bytes[i]);
    }
}

/* inet_ntop would bring in stdio. The first run of zero groups is the one left out. */
static void append_ipv6(struct pp_text *text, const struct in6_addr *address) {
    const uint16_t *groups = address->s6_addr16;
    if (IN6_IS_ADDR_V4MAPPED(address)) {
        append_ipv4(text, address->s6_addr + 12);
        return;
    }
    int gap = 0;
    while (gap < 8 && groups[gap])
        gap++;
    int gap_end = gap;
    while (gap_end < 8 && !groups[gap_end])
        gap_end++;
    pp_append(text, "[");
    for (int i = 0; i < 8; i++) {
        pp_append(text, i == gap ? "::" : i && (i < gap || i > gap_end) ? ":" : "");
        if (i < gap || i >= gap_end)
            pp_append_hex(text, __builtin_bswap16(groups[i]));
    }
    pp_append(text, "]");
}

static void append_address(struct pp_text *text, const struct sockaddr *address, socklen_t size) {
    const struct sockaddr_in *ipv4 = (const struct sockaddr_in *)address;
    const struct sockaddr_un *local = (const struct sockaddr_un *)address;
    sa_family_t family = size > sizeof family ? address->sa_family : AF_UNSPEC;
    if (family == AF_UNIX) {
        size_t is_abstract = !local->sun_path[0];
        pp_append(text, is_abstract ? "@" : "");
        pp_append_part(text, local->sun_path + is_abstract, size - sizeof family - is_abstract);
    } else if (family == AF_INET || family == AF_INET6) {
        if (family == AF_INET)
            append_ipv4(text, (const uint8_t *)&ipv4->sin_addr);
        else
            append_ipv6(text, &((const struct sockaddr_in6 *)address)->sin6_addr);
        pp_append(text, ":");
        pp_append_number(text, __builtin_bswap16(ipv4->sin_port));
    }
}

void pp_describe_socket(struct pp_descriptor *descriptor, const struct sockaddr *peer,
                        socklen_t peer_size) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    struct pp_text text = pp_text_in(descriptor->target, sizeof descriptor->target);
    descriptor->target_is_long = false;
    if (pp_syscall(SYS_getsockname, descriptor->number, &address, &size) == 0)
        append_address(&text, (struct sockaddr *)&address, size);
    size = sizeof address;
    if (!peer && pp_syscall(SYS_getpeername, descriptor->number, &address, &size) == 0) {
        peer = (struct sockaddr *)&address;
        peer_size = size;
    }
    if (peer && peer_size > sizeof(sa_family_t)) {
        pp_append(&text, text.length ? " -> " : "-> ");
        append_address(&text, peer, peer_size);
    }
}

static int socket_option(int fd, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    pp_syscall(SYS_getsockopt, fd, SOL_SOCKET, name, &value, &size);
    return value;
}

static enum pp_descriptor_kind kind_of_link(const char *link) {
    enum pp_descriptor_kind best = PP_KIND_OTHER;
    for (enum pp_descriptor_kind kind = best; kind < PP_DESCRIPTOR_KINDS; kind++)
        if (kind != PP_KIND_PTY && pp_starts_with(link, link_starts[kind]) &&
            pp_length(link_starts[kind]) > pp_length(link_starts[best]))
            best = kind;
    return best;
}

static bool could_be(enum pp_descriptor_kind kind, const char *link) {
    /* A path such as /dev/stdin can lead to nearly anything that is not a socket. */
    if (kind == PP_KIND_FILE)
        return !pp_starts_with(link, "socket:") && !pp_starts_with(link, "anon_inode:");
    return pp_starts_with(link, link_starts[kind]);
}

static bool take_link(struct pp_descriptor *descriptor, const char *link) {
    if (!could_be(descriptor->kind, link))
        return false;
    int fd = descriptor->number;
    if (descriptor->kind == PP_KIND_OTHER)
        descriptor->kind = kind_of_link(link);
    if (descriptor->kind == PP_KIND_SOCKET)
        descriptor->kind = pp_socket_kind(socket_option(fd, SO_DOMAIN), socket_option(fd, SO_TYPE));
    bool is_known = pp_target_of(descriptor)[0];
    if (!is_known && pp_starts_with(link, "socket:"))
        pp_describe_socket(descriptor, NULL, 0);
    /* An absolute path stays as the program spelt it. */
    bool is_relative = descriptor->kind <= PP_KIND_DIRECTORY && pp_target_of(descriptor)[0] != '/';
    if (!pp_target_of(descriptor)[0] || (is_relative && link[0] == '/'))
        pp_set_target(descriptor, link);
    return true;
}

bool pp_ask_kernel_about(struct pp_descriptor *descriptor) {
    static char link[PATH_MAX]; /* too large for a small stack; the critical section guards it */
    char path[sizeof "/proc/thread-self/fd/2147483647"];
    struct pp_text text = pp_text_in(path, sizeof path);
    pp_append(&text, "/proc/thread-self/fd/");
    pp_append_number(&text, (uint64_t)descriptor->number);
    pp_enter_critical();
    long length = pp_syscall(SYS_readlinkat, AT_FDCWD, path, link, sizeof link - 1);
    link[length > 0 ? length : 0] = '\0';
    bool fits = length <= 0 || take_link(descriptor, link);
    pp_leave_critical();
    return fits;
}
