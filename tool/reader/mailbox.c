#include "reader/mailbox.h"

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "reader/clock.h"
#include "reader/locate.h"
#include "reader/tasks.h"
#include "reader/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MS = 1500, STOPPED_PATIENCE_MS = 200, POLL_MS = 20 };

struct client {
    pid_t pid;     /* as the user gave it */
    pid_t process; /* in the numbering of /proc */
    int descriptor;
    const struct pp_header *header;
    struct pp_mailbox *mailbox;
    int64_t began_ms;
};

static int64_t now_ms(void) {
    return clock_read_ns(CLOCK_MONOTONIC) / NS_PER_MS;
}

static void map_mailbox(struct client *client) {
    struct recording recording;
    const struct recording_file *file = locate_process(client->pid);
    const char *failure = recording_open(&recording, file);
    if (failure)
        fail("%s: %s", file->path, failure);
    if (!(recording.header.words & PP_WORD_CONTROL))
        fail("process %d records without `control`; start it with `control` or `paused` in "
             "PROFPLUG. `profplug top %d` and `profplug report %d` work as it is",
             client->pid, client->pid, client->pid);
    if (!recording_get(&recording, recording.header.mailbox, PP_MAILBOX))
        fail("process %d takes no commands: it is still starting, its recording is full, its "
             "seccomp filter allows no thread for them, or it was made by a bare clone or _Fork",
             client->pid);

    int descriptor = open(file->path, O_RDWR | O_CLOEXEC);
    char *bytes = descriptor < 0 ? MAP_FAILED
                                 : mmap(NULL, recording.size, PROT_READ | PROT_WRITE, MAP_SHARED,
                                        descriptor, 0);
    if (bytes == MAP_FAILED)
        fail("cannot write to %s: %s; only its owner can control the process", file->path,
             strerror(errno));
    client->descriptor = descriptor;
    client->header = (const struct pp_header *)bytes;
    client->mailbox = (struct pp_mailbox *)(bytes + (size_t)recording.header.mailbox * PP_UNIT);
    recording_close(&recording);
}

static uint32_t mailbox_state(const struct client *client) {
    return __atomic_load_n(&client->mailbox->state, __ATOMIC_ACQUIRE);
}

static bool change_state(const struct client *client, uint32_t from, uint32_t to) {
    return __atomic_compare_exchange_n(&client->mailbox->state, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

static void await_change(const struct client *client, uint32_t state) {
    struct timespec moment = {0, POLL_MS * NS_PER_MS};
    syscall(SYS_futex, &client->mailbox->state, FUTEX_WAIT, state, &moment);
}

/* Why no answer can be expected, or NULL if one may still come. There is no time limit once the
   process has begun the command. */
static const char *obstacle(const struct client *client, bool has_begun) {
    int64_t waited_ms = now_ms() - client->began_ms;
    pid_t live_tid = find_writer(client->descriptor, client->header, client->process).live_tid;
    if (!live_tid)
        return "has ended, or has become another program";
    char state = task_state(live_tid);
    if (waited_ms > STOPPED_PATIENCE_MS && (state == 'T' || state == 't'))
        return state == 'T' ? text_format("is stopped; `kill -CONT %d` lets it go on", client->pid)
                            : "is stopped in a debugger";
    return waited_ms > PATIENCE_MS && !has_begun ? "does not answer: it is frozen or busy" : NULL;
}

/* Registers `word` as a robust futex, so that the kernel sets FUTEX_OWNER_DIED in it if this
   process dies while holding the mailbox. The next client cannot simply check the holder's pid,
   which may belong to another pid namespace. */
static bool release_at_death(int32_t *word) {
    static struct robust_list_head head;
    head = (struct robust_list_head){{&head.list}, .list_op_pending = (struct robust_list *)word};
    return syscall(SYS_set_robust_list, &head, sizeof head) == 0;
}

static bool try_claim(const struct client *client) {
    int32_t *word = &client->mailbox->client, holder = __atomic_load_n(word, __ATOMIC_ACQUIRE);
    /* An emulator may have no robust futexes. */
    bool is_free = !holder || (holder & FUTEX_OWNER_DIED) ||
                   (!release_at_death(NULL) && strchr("Z", task_state(holder)));
    if (!is_free)
        return false;
    release_at_death(word);
    if (__atomic_compare_exchange_n(word, &holder, getpid(), false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return true;
    release_at_death(NULL);
    return false;
}

static void await_turn(const struct client *client) {
    const char *why = obstacle(client, false);
    if (why)
        fail("process %d %s; the command was not run", client->pid, why);
    await_change(client, mailbox_state(client));
}

static void claim(const struct client *client) {
    while (!try_claim(client))
        await_turn(client);
    /* A client that was killed may have left its command behind. */
    change_state(client, PP_ASKED, PP_IDLE);
    while (mailbox_state(client) == PP_WORKING)
        await_turn(client);
}

static void await_answer(const struct client *client) {
    bool has_warned = false;
    for (uint32_t state; (state = mailbox_state(client)) != PP_ANSWERED;) {
        await_change(client, state);
        if (mailbox_state(client) != state)
            continue;
        const char *why = obstacle(client, state == PP_WORKING);
        if (why && change_state(client, PP_ASKED, PP_IDLE))
            fail("process %d %s; the command was not run", client->pid, why);
        if (why && state == PP_WORKING && mailbox_state(client) == PP_WORKING)
            fail("process %d %s; the command is not finished", client->pid, why);
        if (!has_warned && state == PP_WORKING && now_ms() - client->began_ms > PATIENCE_MS) {
            notice("process %d is still at it", client->pid);
            has_warned = true;
        }
    }
}

struct answer ask_process(pid_t pid, const char *command) {
    struct client client = {pid, task_id_in_proc(pid), .began_ms = now_ms()};
    if (strlen(command) >= sizeof client.mailbox->command)
        fail("a command has at most %zu bytes", sizeof client.mailbox->command - 1);
    if (!task_state(client.process))
        fail("there is no process %d", pid);
    map_mailbox(&client);
    struct pp_mailbox *mailbox = client.mailbox;
    claim(&client);
    memcpy(mailbox->command, command, strlen(command) + 1);
    __atomic_store_n(&mailbox->state, PP_ASKED, __ATOMIC_RELEASE);
    syscall(SYS_futex, &mailbox->state, FUTEX_WAKE, INT32_MAX);
    await_answer(&client);
    struct answer answer = {mailbox->status == 0, text_copy(mailbox->reply, sizeof mailbox->reply)};
    __atomic_store_n(&mailbox->client, 0, __ATOMIC_RELEASE);
    release_at_death(NULL);
    close(client.descriptor);
    return answer;
}
