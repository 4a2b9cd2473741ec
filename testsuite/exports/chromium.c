/* Chromium, over its DevTools pipe. */
#include "exports/driver.h"

#include "support/formatting.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    pid_t pid;
    FILE *replies;
    int socket, last_id;
    const char *session; /* as a member of each command, once there is a page */
    const char *file;    /* the address of the page, without its #view */
    const char *errors;
} browser = {.session = "", .file = "", .errors = ""};

static yajl_val receive(void) {
    char *text = NULL;
    cr_assert(getdelim(&text, &(size_t){0}, '\0', browser.replies) > 0, "no answer from Chromium");
    yajl_val message = parse_json(text);
    const char *event = value_at(message, "method") ? text_at(message, "method") : "";
    bool is_fetch = strcmp(event, "Network.requestWillBeSent") == 0 &&
                    strcmp(text_at(message, "params.request.url"), browser.file) != 0;
    if (is_fetch || strcmp(event, "Runtime.exceptionThrown") == 0 ||
        strstr(text, "\"level\":\"error\""))
        browser.errors = formatted("%s%s\n", browser.errors, text);
    cr_assert(!value_at(message, "error"), "%s", text);
    free(text);
    return message;
}

/* Sends a command, with the members of its parameters. Returns its result. */
PRINTF(2) static yajl_val call(const char *method, const char *parameters, ...) {
    FORMAT_ARGUMENTS(parameters);
    dprintf(browser.socket, "{%s\"id\":%d,\"method\":\"%s\",\"params\":{%s}}%c", browser.session,
            ++browser.last_id, method, text, '\0');
    yajl_val message;
    while (!value_at(message = receive(), "id"))
        ;
    return value_at(message, "result");
}

static void start_process(void) {
    int ends[2];
    struct timeval patience = {.tv_sec = command_timeout_seconds};
    cr_assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    browser.socket = ends[0];
    browser.replies = fdopen(ends[0], "r");
    /* Chromium wants its pipe as descriptors 3 and 4, and ends when it is closed. */
    cr_assert((browser.pid = fork()) >= 0);
    if (browser.pid == 0) {
        dup2(ends[1], STDIN_FILENO);
        close(ends[0]);
        execlp("sh", "sh", "-c",
               "HOME=$SCRATCH exec $(command -v chromium-headless-shell || command -v chromium) "
               "--headless --no-sandbox --disable-gpu --disable-background-networking "
               "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=$SCRATCH/browser "
               "--window-size=1200,900 --remote-debugging-pipe 3<&0 4>&0 >browser.log 2>&1",
               NULL);
        _exit(127);
    }
    close(ends[1]);
}

static void start(void) {
    start_process();
    yajl_val target = call("Target.createTarget", "\"url\":\"about:blank\"");
    yajl_val session = call("Target.attachToTarget", "\"targetId\":\"%s\",\"flatten\":true",
                            text_at(target, "targetId"));
    browser.session = formatted("\"sessionId\":\"%s\",", text_at(session, "sessionId"));
    static const char *const domains[] = {"Runtime", "Log", "Network", "Page"};
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        call(formatted("%s.enable", domains[i]), " ");
    call("Emulation.setFocusEmulationEnabled", "\"enabled\":true");
}

static const char *stop(void) {
    fclose(browser.replies);
    waitpid(browser.pid, NULL, 0);
    return browser.errors;
}

static char *await(const char *promise) {
    yajl_val reply =
        call("Runtime.evaluate", "\"expression\":\"%s\",\"awaitPromise\":true", promise);
    cr_assert(!value_at(reply, "exceptionDetails"), "%s: %s\n%s", promise,
              text_at(reply, "result.description"), browser.errors);
    return text_at(reply, "result.value");
}

static void load(const char *address) {
    browser.file = strndup(address, strcspn(address, "#"));
    call("Page.navigate", "\"url\":\"%s\"", address);
    while (strcmp(await("location.href.split('#')[0] + document.readyState"),
                  formatted("%scomplete", browser.file)) != 0)
        ;
}

static void press_key(const struct key *key) {
    const char *members =
        formatted("\"key\":\"%s\",\"windowsVirtualKeyCode\":%d", key->name, key->windows_code);
    const char *text = strcmp(key->name, "Enter") == 0 ? "\\r" : key->name[1] ? "" : key->name;
    call("Input.dispatchKeyEvent", "\"type\":\"keyDown\",\"text\":\"%s\",%s", text, members);
    call("Input.dispatchKeyEvent", "\"type\":\"keyUp\",%s", members);
}

static void type(const char *text) {
    call("Input.insertText", "\"text\":\"%s\"", text);
}

static void click_point(const char *point) {
    static const char *const types[] = {"mouseMoved", "mousePressed", "mouseReleased"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        call("Input.dispatchMouseEvent", "\"type\":\"%s\",%s,\"button\":\"%s\",\"clickCount\":1",
             types[i], point, i ? "left" : "none");
}

static void set_width(int pixels) {
    call("Emulation.setDeviceMetricsOverride",
         "\"width\":%d,\"height\":900,\"deviceScaleFactor\":1,\"mobile\":false", pixels);
}

static void prefer_dark(void) {
    call("Emulation.setEmulatedMedia",
         "\"features\":[{\"name\":\"prefers-color-scheme\",\"value\":\"dark\"}]");
}

const struct driver chromium = {start, stop,        load,      await,      press_key,
                                type,  click_point, set_width, prefer_dark};
