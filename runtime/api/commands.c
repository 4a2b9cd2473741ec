/* The control functions, each as a command. */
#include "control/commands.h"
#include "api/calls.h"
#include "base/text.h"
#include "profplug/format.h"
#include "service/thread.h"

enum { COMMAND_SIZE = sizeof((struct pp_mailbox){0}.command) };

static void append_word(struct pp_text *command, const char *word) {
    pp_append(command, " ");
    for (; *word; word++) {
        if ((unsigned char)*word <= ' ' || *word == '\\')
            pp_append(command, "\\");
        pp_append_part(command, word, 1);
    }
}

/* A command may have given the service thread work, or changed when that is due. */
static int run(const char *command, char *reply, size_t reply_size) {
    int status = pp_run_command(command, reply, reply_size);
    if (status == 0)
        pp_call_service();
    return status;
}

int pp_api_command(const char *start, const char *word, const char *reason, char *reply,
                   size_t reply_size) {
    if (!word && !reason)
        return run(start, reply, reply_size);
    char buffer[COMMAND_SIZE];
    struct pp_text command = pp_text_in(buffer, sizeof buffer);
    pp_append(&command, start);
    if (word)
        append_word(&command, word);
    if (reason && *reason) {
        pp_append(&command, " --reason");
        append_word(&command, reason);
    }
    return command.cut ? -1 : run(buffer, reply, reply_size);
}

int pp_api_get(const char *property, uint64_t *whole, uint32_t *thousandths) {
    char reply[64];
    const char *at = reply;
    if (!property || pp_api_command("get", property, NULL, reply, sizeof reply) != 0 ||
        !pp_read_number(&at, whole))
        return -1;
    *thousandths = 0;
    at += *at == '.';
    for (uint32_t worth = 100; worth && *at >= '0' && *at <= '9'; worth /= 10)
        *thousandths += worth * (uint32_t)(*at++ - '0');
    return 0;
}

int pp_api_set(const char *property, uint64_t whole, uint32_t thousandths) {
    char buffer[256];
    struct pp_text command = pp_text_in(buffer, sizeof buffer);
    pp_append(&command, "set");
    append_word(&command, property ? property : "");
    pp_append(&command, " ");
    pp_append_number(&command, whole);
    if (thousandths) {
        pp_append(&command, thousandths < 10 ? ".00" : thousandths < 100 ? ".0" : ".");
        pp_append_number(&command, thousandths);
    }
    return command.cut ? -1 : run(buffer, NULL, 0);
}
