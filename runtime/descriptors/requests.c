#include "descriptors/requests.h"

#include <linux/ioctl.h>
#include <stddef.h>

enum { IN_RESULT = -1 };

/* The numbers are spelt out, since not every kernel's headers have them all. */
static const struct request {
    unsigned number;
    int offset; /* of the descriptor in the argument, or IN_RESULT */
} requests[] = {
    {_IO('T', 0x41), IN_RESULT},              /* TIOCGPTPEER */
    {_IO('T', 227), IN_RESULT},               /* TUNGETDEVNETNS */
    {0x894c, IN_RESULT},                      /* SIOCGSKNS */
    {_IO(0xb7, 1), IN_RESULT},                /* NS_GET_USERNS */
    {_IO(0xb7, 2), IN_RESULT},                /* NS_GET_PARENT */
    {_IO(0xaa, 0), IN_RESULT},                /* USERFAULTFD_IOC_NEW */
    {_IO(0xae, 0x01), IN_RESULT},             /* KVM_CREATE_VM */
    {_IO(0xae, 0x41), IN_RESULT},             /* KVM_CREATE_VCPU */
    {_IO(0xae, 0xce), IN_RESULT},             /* KVM_GET_STATS_FD */
    {_IOWR(0xae, 0xd4, char[64]), IN_RESULT}, /* KVM_CREATE_GUEST_MEMFD */
    {_IOWR(0xae, 0xe0, char[12]), 4},         /* KVM_CREATE_DEVICE */
    {_IO(';', 106), IN_RESULT},               /* VFIO_GROUP_GET_DEVICE_FD */
    {_IOW('u', 0x42, char[24]), IN_RESULT},   /* UDMABUF_CREATE */
    {_IOW('u', 0x43, char[8]), IN_RESULT},    /* UDMABUF_CREATE_LIST */
    {_IOWR('H', 0, char[24]), 8},             /* DMA_HEAP_IOCTL_ALLOC */
    {_IOWR('b', 2, char[8]), 4},              /* DMA_BUF_IOCTL_EXPORT_SYNC_FILE */
    {_IOWR('>', 3, char[48]), 36},            /* SYNC_IOC_MERGE */
    {_IOWR('d', 0x2d, char[12]), 8},          /* DRM_IOCTL_PRIME_HANDLE_TO_FD */
    {_IOWR('d', 0xc1, char[16]), 8},          /* DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD */
    {_IOWR('V', 16, char[64]), 16},           /* VIDIOC_EXPBUF */
    {_IOR('|', 5, int), 0},                   /* MEDIA_IOC_REQUEST_ALLOC */
    {_IOWR(0xb4, 3, char[364]), 360},         /* GPIO_GET_LINEHANDLE_IOCTL */
    {_IOWR(0xb4, 4, char[48]), 44},           /* GPIO_GET_LINEEVENT_IOCTL */
    {_IOWR(0xb4, 7, char[592]), 588},         /* GPIO_V2_GET_LINE_IOCTL */
};

int pp_descriptor_from_ioctl(unsigned request, const void *argument, int result) {
    if (request >= _IO(0xff, 1) && request <= _IO(0xff, 10)) /* PIDFD_GET_*_NAMESPACE */
        return result;
    for (const struct request *row = requests; row < requests + sizeof requests / sizeof *row;
         row++)
        if (row->number == request)
            return row->offset == IN_RESULT ? result
                   : argument               ? *(const int *)((const char *)argument + row->offset)
                                            : -1;
    return -1;
}

bool pp_bpf_makes_descriptor(int command) {
    switch (command) {
    case 0:  /* BPF_MAP_CREATE */
    case 5:  /* BPF_PROG_LOAD */
    case 7:  /* BPF_OBJ_GET */
    case 13: /* BPF_PROG_GET_FD_BY_ID */
    case 14: /* BPF_MAP_GET_FD_BY_ID */
    case 17: /* BPF_RAW_TRACEPOINT_OPEN */
    case 18: /* BPF_BTF_LOAD */
    case 19: /* BPF_BTF_GET_FD_BY_ID */
    case 28: /* BPF_LINK_CREATE */
    case 30: /* BPF_LINK_GET_FD_BY_ID */
    case 32: /* BPF_ENABLE_STATS */
    case 33: /* BPF_ITER_CREATE */
    case 36: /* BPF_TOKEN_CREATE */
        return true;
    default:
        return false;
    }
}
