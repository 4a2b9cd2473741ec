#include "process/identity.h"

#include "base/output_file.h"
#include "base/recording.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

static char program[256], command[2048], options[512];
static uint32_t processor[13];
static struct utsname system_names;
static int32_t rank = -1;

static void keep(char *buffer, size_t size, const char *value) {
    struct pp_text text = pp_text_in(buffer, size);
    pp_append(&text, value);
}

static void learn_command(void) {
    long fd = pp_syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    long size = pp_syscall(SYS_read, fd, command, sizeof command - 1);
    pp_syscall(SYS_close, fd);
    for (long i = 0; i < size - 1; i++)
        if (!command[i])
            command[i] = ' ';
}

static void learn_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names && rank < 0; i++) {
        const char *value = getenv(names[i]);
        uint64_t number = 0;
        if (value && pp_read_number(&value, &number) && number <= INT32_MAX)
            rank = (int32_t)number;
    }
}

void pp_learn_identity(const char *words) {
    keep(program, sizeof program, pp_program_name());
    keep(options, sizeof options, words);
    pp_syscall(SYS_uname, &system_names);
    pp_name_processor(processor);
    learn_command();
    learn_rank();
}

static uint64_t pid_namespace(void) {
    struct stat status = {0};
    pp_syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0);
    return status.st_ino;
}

void pp_describe_process(void) {
    struct pp_header *header = pp.header;
    header->parent_pid = (int32_t)pp_syscall(SYS_getppid);
    header->pid_namespace = pid_namespace();
    header->rank = rank;
    header->program = pp_intern(program);
    header->command = pp_intern(command);
    header->options = pp_intern(options);
    header->host = pp_intern(system_names.nodename);
    header->kernel = pp_intern(system_names.release);
    header->processor = pp_intern((const char *)processor);
    header->writer_version = pp_intern(PROFPLUG_VERSION);
}
