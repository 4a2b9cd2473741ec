#include "base/recording.h"

#include "base/file_length.h"
#include "base/filters.h"
#include "base/message.h"
#include "base/options.h"
#include "base/output_file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define PLAIN_CAPACITY (2ULL << 30)
#define TRACE_CAPACITY (64ULL << 30) /* all that 30-bit references reach */

enum { SMALLEST_STEP = 32 << 10, HUGE_PAGE = 2 << 20 };

/* The file ends in a hole that it can grow into. A killed process leaves the hole behind, and some
   tools copy it as zeros. So it is small, unless the process may soon be unable to lengthen the
   file. */
enum { SMALLEST_HOLE = 1 << 20, SMALLEST_RESERVE = 56 << 20 };

struct pp_runtime pp = {.generations = {{1, 1}}};

static PP_PER_RECORDING struct {
    char path[PATH_MAX];
    struct stat identity;
    size_t capacity; /* the most that it may come to */
    size_t length;   /* its apparent size, unless somebody else has added to that */
    size_t usable;   /* the bytes that are mapped and have disk space behind them */
    bool is_full;
    bool is_told_by_robust_list; /* its pid is 1, so a child may have the same */
} file;
static PP_PER_RECORDING struct pp_map strings;

/* The mapping outlives a fork, until the child replaces it. */
static size_t mapped_size;
static bool grows_in_place;

/* ---- Mapping and growing the file ---- */

static size_t within_limit(size_t size, int resource, unsigned share) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    pp_syscall(SYS_prlimit64, 0, resource, NULL, &limit);
    size_t allowed = (limit.rlim_cur / share) & ~(pp_page_size - 1);
    return size < allowed ? size : allowed;
}

/* Address space that is only reserved still counts against RLIMIT_AS and mlockall's limit. So the
   mapping starts small, far from all others, and grows where it stands. Where the system will not
   place it there, the whole capacity is reserved instead. */
static long map_file(int fd) {
    int sharing = fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    uintptr_t wanted = pp.header ? (uintptr_t)pp.header : (uintptr_t)&file / 2 >> 30 << 30;
    int placing = pp.header ? MAP_FIXED : 0;
    if (!pp.header || grows_in_place) {
        long start = pp_syscall(SYS_mmap, wanted, pp_page_size, PROT_READ | PROT_WRITE,
                                sharing | placing, fd, 0);
        if (pp.header && start >= 0)
            pp_unmap_pages((char *)start + pp_page_size, mapped_size - pp_page_size);
        grows_in_place = pp.header || start == (long)wanted;
        if (grows_in_place) {
            mapped_size = start >= 0 ? pp_page_size : mapped_size;
            return start;
        }
        pp_unmap_pages((void *)start, pp_page_size);
        mapped_size = file.capacity;
    }
    file.capacity = file.capacity < mapped_size ? file.capacity : mapped_size;
    return pp_syscall(SYS_mmap, (uintptr_t)pp.header, mapped_size, PROT_NONE, sharing | placing, fd,
                      0);
}

static long extend_mapping(char *start, size_t size) {
    if (!grows_in_place)
        return pp_protect((uintptr_t)start, (uintptr_t)start + size, PROT_READ | PROT_WRITE);
    if (size <= mapped_size)
        return 0;
    long result = pp_syscall(SYS_mremap, start + mapped_size - pp_page_size, pp_page_size,
                             pp_page_size + size - mapped_size, 0);
    if (result < 0)
        return result;
    mapped_size = size;
    return 0;
}

/* Allocates the disk space now. If the runtime wrote to a hole on a full disk it would get SIGBUS,
   but when the kernel does the writing, that is only an error. */
static long claim_disk_space(char *start, size_t size) {
    long result = pp_syscall(SYS_madvise, start, size, MADV_POPULATE_WRITE);
    if (result == -EINVAL) { /* before Linux 5.14 */
        result = 0;
        for (size_t done = 0; done < size && result == 0; done += pp_page_size) {
            char *last_word = start + done + pp_page_size - sizeof(uint64_t);
            result = pp_syscall(SYS_rt_sigpending, last_word, sizeof(uint64_t));
            if (result == 0)
                pp_zero(last_word, sizeof(uint64_t));
        }
    }
    return result == -EFAULT ? -ENOSPC : result;
}

static struct pp_mapped_file ways_to_file(void) {
    return (struct pp_mapped_file){file.path, &file.identity, (const char *)pp.header,
                                   grows_in_place ? mapped_size : file.usable};
}

/* Going past the limit on file size would raise SIGXFSZ. */
static size_t allowed_length(size_t length) {
    return within_limit(MIN(pp_round_up(length, pp_page_size), file.capacity), RLIMIT_FSIZE, 1);
}

static long lengthen(size_t length) {
    struct pp_mapped_file ways = ways_to_file();
    length = allowed_length(length);
    long result = length > file.length ? pp_lengthen_file(&ways, length) : -EFBIG;
    if (result == 0)
        file.length = length;
    return result;
}

static void shorten(size_t length) {
    struct pp_mapped_file ways = ways_to_file();
    if (file.path[0] && pp_shorten_file(&ways, length) == 0)
        file.length = file.usable = length;
}

/* Makes the file reach SIZE, or as near to that as it can. Returns why it is still shorter, or
   0. */
static long reach(char *start, size_t size) {
    /* Before an exec the file has been trimmed, and a CPU sample must not add a hole again. */
    size_t hole = pp_load(&pp.header->execs_under_way) ? 0 : MAX(SMALLEST_HOLE, size / 4);
    long result = lengthen(size + hole);
    /* Somebody who has the right may have lengthened it. Pages past its end cannot be read. */
    if (size > file.length && extend_mapping(start, size) == 0 &&
        pp_is_readable((uintptr_t)start + size - pp_page_size))
        file.length = size;
    return size <= file.length ? 0 : result < 0 ? result : -EFBIG;
}

static long make_usable(char *start, size_t needed) {
    size_t step = file.usable / 8 < SMALLEST_STEP ? SMALLEST_STEP : file.usable / 8;
    size_t size = pp_round_up(needed + step, pp_page_size);
    /* Where the file system has them, huge pages cost a quarter as much to fault in. But one change
       makes the kernel write all of such a page to disk again, so they only suit a stream. */
    if (pp_options.trace_mode == PP_TRACE_STREAM && needed > 2 * (size_t)HUGE_PAGE) {
        pp_syscall(SYS_madvise, start, mapped_size, MADV_HUGEPAGE);
        size = pp_round_up(needed, HUGE_PAGE);
        /* It stays in the file, and need not stay resident too. */
        if (file.path[0] && size > 4 * (size_t)HUGE_PAGE)
            pp_syscall(SYS_madvise, start + size - 3 * (size_t)HUGE_PAGE, HUGE_PAGE, MADV_DONTNEED);
    }
    size = size < file.capacity ? size : file.capacity;
    if (needed > size)
        return -EFBIG;
    long result = size > file.length && file.usable ? reach(start, size) : 0;
    size = MIN(size, file.length);
    if (needed > size)
        return result;
    result = extend_mapping(start, size);
    if (result == 0)
        result = claim_disk_space(start + file.usable, size - file.usable);
    if (result == 0)
        file.usable = size;
    return result;
}

/* ---- Opening and closing ---- */

/* The header is written before anything else, so that an early SIGKILL leaves a recording. */
static long prepare_file(int fd, const struct pp_header *header) {
    file.length = allowed_length(pp_obeys_filters() ? SMALLEST_RESERVE : SMALLEST_HOLE);
    if (file.length < pp_page_size)
        return -EFBIG;
    long result = pp_syscall(SYS_write, fd, header, PP_HEADER_SIZE);
    if (result >= 0)
        result = pp_syscall(SYS_ftruncate, fd, file.length);
    return result < 0 ? result : pp_syscall(SYS_fstat, fd, &file.identity);
}

static size_t wanted_capacity(void) {
    enum { FULL_RINGS = 256 };
    if (!(pp_options.words & PP_WORD_TRACE))
        return PLAIN_CAPACITY;
    size_t size = pp_round_up(PLAIN_CAPACITY + FULL_RINGS * pp_options.trace_size, HUGE_PAGE);
    return pp_options.trace_mode == PP_TRACE_STREAM || size > TRACE_CAPACITY ? TRACE_CAPACITY
                                                                             : size;
}

/* libc registers a robust futex list for each of its threads. A child of clone or vfork has none,
   which tells it from its parent. */
static bool may_have_robust_list(void) {
    void *head = NULL;
    size_t size = 0;
    return pp_syscall(SYS_get_robust_list, 0, &head, &size) < 0 || head;
}

/* The pid alone is not always enough: process 1 of a pid namespace can have a child that is process
   1 of another. */
bool pp_is_recorded_process(void) {
    return pp_syscall(SYS_getpid) == pp.header->pid &&
           (!file.is_told_by_robust_list || may_have_robust_list());
}

static long start_in(int fd) {
    static union {
        struct pp_header header;
        char bytes[PP_HEADER_SIZE];
    } first = {{.magic = PP_MAGIC, .version = PP_FORMAT_VERSION, .used = PP_HEADER_SIZE}};
    first.header.pid = (int32_t)pp_syscall(SYS_getpid);
    file.length = file.capacity = within_limit(wanted_capacity(), RLIMIT_AS, 8);
    file.usable = 0;
    file.is_told_by_robust_list = first.header.pid == 1 && may_have_robust_list();

    long start = fd >= 0 ? prepare_file(fd, &first.header) : 0;
    if (start == 0)
        start = map_file(fd);
    if (start < 0)
        return start;
    pp_syscall(SYS_madvise, start, mapped_size, MADV_RANDOM); /* no reading ahead through holes */
    long result = make_usable((char *)start, PP_HEADER_SIZE);
    if (result == 0) {
        pp.header = (struct pp_header *)start;
        pp_copy(pp.header, &first, sizeof first);
        pp.header->inode = file.identity.st_ino;
    }
    return result;
}

bool pp_open_recording(void) {
    bool is_child = pp.header != NULL;
    long fd = pp_create_output_file(file.path, is_child);
    long result = fd < 0 ? fd : start_in((int)fd);
    if (fd >= 0)
        pp_syscall(SYS_close, fd);
    if (result == 0)
        return true;
    if (fd >= 0)
        pp_syscall(SYS_unlinkat, AT_FDCWD, file.path, 0);
    pp_say(is_child ? "not recording this child process" : "not recording", ": cannot write ",
           file.path, ": ", pp_error_text(result));
    file.path[0] = '\0';
    return is_child && start_in(-1) == 0;
}

/* Other threads may still be writing, so the file keeps every byte that is usable. */
void pp_close_recording(void) {
    pp_enter_critical();
    pp_publish(&pp.header->state, PP_EXITED);
    file.capacity = file.usable;
    shorten(file.usable);
    pp_leave_critical();
}

void pp_detach_recording(const void *copy, size_t size) {
    pp_syscall(SYS_mmap, pp.header, MAX(file.usable, size), PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    pp_copy(pp.header, copy, size);
    pp.header->state = PP_EXITED;
    file.path[0] = '\0';
    file.is_full = true;
}

size_t pp_trim_recording(void) {
    pp_enter_critical();
    size_t length = file.length;
    shorten(pp_round_up(pp.header->used, pp_page_size));
    pp_leave_critical();
    return length;
}

void pp_untrim_recording(size_t length) {
    pp_enter_critical();
    if (length > file.length)
        lengthen(length);
    pp_leave_critical();
}

void pp_reserve_room(void) {
    enum { GROWTH = 3, RINGS = 7 };
    pp_enter_critical();
    size_t room = MAX(SMALLEST_RESERVE, GROWTH * file.usable);
    if (pp_options.words & PP_WORD_TRACE)
        room = MAX(room, pp_options.trace_mode == PP_TRACE_STREAM ? PLAIN_CAPACITY
                                                                  : RINGS * pp_options.trace_size);
    if (file.path[0] && file.length - file.usable < room / 2)
        lengthen(file.usable + room);
    pp_leave_critical();
}

const char *pp_recording_path(void) {
    return file.path;
}

/* ---- Records ---- */

void pp_stop_growing(long error) {
    if (__atomic_exchange_n(&file.is_full, true, __ATOMIC_ACQ_REL) ||
        pp.header->state != PP_RECORDING || !file.path[0])
        return;
    pp.header->full_errno = (int32_t)-error;
    pp_say(file.path, " cannot grow: ", pp_error_text(error),
           "; the report will say what is missing");
}

void *pp_begin_record(size_t size) {
    pp_assert(pp_is_in_critical());
    size = pp_round_up(size, PP_UNIT);
    size_t start = pp.header->used;
    if (file.is_full)
        return NULL;
    if (start + size > file.usable) {
        long result = make_usable((char *)pp.header, start + size);
        if (result < 0) {
            pp_stop_growing(result);
            return NULL;
        }
    }
    struct pp_record *record = (struct pp_record *)((char *)pp.header + start);
    record->units = (uint32_t)(size / PP_UNIT);
    pp_publish(&pp.header->used, start + size);
    return record;
}

void *pp_finish(void *record, enum pp_type type) {
    pp_publish(&((struct pp_record *)record)->type, type);
    return record;
}

bool pp_recording_is_full(void) {
    return pp_load(&file.is_full);
}

struct pp_record *pp_next_record(struct pp_record *record) {
    pp_ref next = record ? pp_ref_of(record) + record->units : PP_HEADER_SIZE / PP_UNIT;
    return (size_t)next * PP_UNIT < pp_load(&pp.header->used) ? pp_at(next) : NULL;
}

pp_ref pp_intern(const char *text) {
    uint64_t key = pp_hash_text(0, text);
    struct pp_string *string = pp_map_get(&strings, key);
    if (string || pp_recording_is_full())
        return pp_ref_of(string);
    pp_enter_critical();
    size_t size = pp_length(text) + 1;
    string = pp_map_get(&strings, key);
    if (!string && pp_map_reserve(&strings) && (string = pp_begin_record(sizeof *string + size))) {
        pp_copy(string->text, text, size);
        pp_map_put(&strings, key, pp_finish(string, PP_STRING));
    }
    pp_leave_critical();
    return pp_ref_of(string);
}

void *pp_add_record(struct pp_map *map, uint64_t key, const struct pp_record *first,
                    size_t first_size, size_t size) {
    if (pp_recording_is_full())
        return pp_map_get(map, key);
    pp_enter_critical();
    struct pp_record *record = pp_map_get(map, key);
    if (!record && pp_map_reserve(map) && (record = pp_begin_record(size))) {
        pp_copy(record + 1, first + 1, first_size - sizeof *first);
        pp_map_put(map, key, pp_finish(record, (enum pp_type)first->type));
    }
    pp_leave_critical();
    return record;
}
