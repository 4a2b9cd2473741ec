/* The control functions, each as a command. */
#include "control/commands.h"

#include "api/calls.h"
#include "base/text.h"
#include "profplug/mailbox.h"

enum { COMMAND_SIZE = sizeof((struct pp_mailbox){0}.command), NUMBER_SIZE = 24 };

static void append_word(struct pp_text *command, const char *word) {
    pp_append(command, " ");
    for (; *word; word++) {
        if ((unsigned char)*word <= ' ' || *word == '\\' || *word == '\'' || *word == '"')
            pp_append(command, "\\");
        pp_append_part(command, word, 1);
    }
}

static int run(const char *command, char *reply, size_t reply_size) {
    char unread[1];
    bool is_wanted = reply && reply_size;
    return pp_run_command(command, is_wanted ? reply : unread, is_wanted ? reply_size : 1) ? -1 : 0;
}

int pp_api_command(const char *start, const char *word, const char *reason, char *reply,
                   size_t reply_size) {
    if (!word && !reason)
        return run(start ? start : "", reply, reply_size);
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

int pp_api_get(const char *property, uint64_t *value) {
    char reply[256];
    if (!property || pp_api_command("get", property, NULL, reply, sizeof reply) != 0)
        return -1;
    const char *number = reply + pp_length(reply);
    while (number > reply && (unsigned char)number[-1] <= ' ')
        number--;
    while (number > reply && number[-1] >= '0' && number[-1] <= '9')
        number--;
    return pp_read_number(&number, value) ? 0 : -1;
}

int pp_api_set(const char *property, uint64_t value) {
    char buffer[256];
    struct pp_text command = pp_text_in(buffer, sizeof buffer);
    pp_append(&command, "set");
    append_word(&command, property ? property : "");
    pp_append(&command, " ");
    pp_append_number(&command, value);
    return command.cut ? -1 : run(buffer, NULL, 0);
}
