#include "exports/browser.h"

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
    const char *requests, *errors;
} browser = {.session = "", .requests = "", .errors = ""};

static yajl_val receive(void) {
    char *text = NULL;
    cr_assert(getdelim(&text, &(size_t){0}, '\0', browser.replies) > 0, "no answer from Chromium");
    yajl_val message = parse_json(text);
    const char *event = value_at(message, "method") ? text_at(message, "method") : "";
    if (strcmp(event, "Network.requestWillBeSent") == 0)
        browser.requests =
            formatted("%s%s\n", browser.requests, text_at(message, "params.request.url"));
    if (strcmp(event, "Runtime.exceptionThrown") == 0 || strstr(text, "\"level\":\"error\""))
        browser.errors = formatted("%s%s\n", browser.errors, text);
    cr_assert(!value_at(message, "error"), "%s", text);
    free(text);
    return message;
}

yajl_val browser_call(const char *method, const char *parameters, ...) {
    FORMAT_ARGUMENTS(parameters);
    dprintf(browser.socket, "{%s\"id\":%d,\"method\":\"%s\",\"params\":{%s}}%c", browser.session,
            ++browser.last_id, method, text, '\0');
    yajl_val message;
    while (!value_at(message = receive(), "id"))
        ;
    return value_at(message, "result");
}

static void start_browser(void) {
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

void browser_open(const char *file) {
    start_browser();
    yajl_val target = browser_call("Target.createTarget", "\"url\":\"about:blank\"");
    yajl_val session = browser_call("Target.attachToTarget", "\"targetId\":\"%s\",\"flatten\":true",
                                    text_at(target, "targetId"));
    browser.session = formatted("\"sessionId\":\"%s\",", text_at(session, "sessionId"));
    static const char *const domains[] = {"Runtime", "Log", "Network", "Page"};
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        browser_call(formatted("%s.enable", domains[i]), " ");
    browser_call("Emulation.setFocusEmulationEnabled", "\"enabled\":true");
    browser_call("Page.navigate", "\"url\":\"file://%s/%s\"", getenv("SCRATCH"), file);
    while (strcmp(evaluate("location.protocol + document.readyState"), "file:complete") != 0)
        ;
}

void browser_close(void) {
    expect_text(browser.errors, "");
    expect_text(browser.requests, formatted("%s\n", evaluate("location.href.split('#')[0]")));
    fclose(browser.replies);
    waitpid(browser.pid, NULL, 0);
}

char *evaluate(const char *expression, ...) {
    FORMAT_ARGUMENTS(expression);
    yajl_val reply =
        browser_call("Runtime.evaluate",
                     "\"expression\":\"new Promise(requestAnimationFrame).then(() => String(%s))\","
                     "\"awaitPromise\":true",
                     text);
    cr_assert(!value_at(reply, "exceptionDetails"), "%s: %s\n%s", text,
              text_at(reply, "result.description"), browser.errors);
    return text_at(reply, "result.value");
}

char *texts_of(const char *selector) {
    return evaluate("[...document.querySelectorAll('%s')].map(one => one.textContent).join('|')",
                    selector);
}

void press(const char *key) {
    static const struct {
        const char *key, *text;
        int code;
    } known[] = {{"Tab", "", 9},         {"Enter", "\\r", 13},  {"Escape", "", 27},
                 {"Home", "", 36},       {"ArrowLeft", "", 37}, {"ArrowUp", "", 38},
                 {"ArrowRight", "", 39}, {"ArrowDown", "", 40}, {"/", "/", 191}};
    size_t i = 0;
    while (strcmp(known[i].key, key) != 0)
        cr_assert(++i < COUNT_OF(known), "no key %s", key);
    const char *members =
        formatted("\"key\":\"%s\",\"windowsVirtualKeyCode\":%d", key, known[i].code);
    browser_call("Input.dispatchKeyEvent", "\"type\":\"keyDown\",\"text\":\"%s\",%s", known[i].text,
                 members);
    browser_call("Input.dispatchKeyEvent", "\"type\":\"keyUp\",%s", members);
}

void type_text(const char *text) {
    browser_call("Input.insertText", "\"text\":\"%s\"", text);
}

void click_at(const char *selector, double across, int down) {
    const char *element = formatted("document.querySelector('%s')", selector);
    evaluate("%s.scrollIntoView({block: 'center'})", element);
    const char *point =
        evaluate("(box => JSON.stringify({x: box.x + box.width * %f, y: box.y + %d})"
                 ".slice(1, -1))(%s.getBoundingClientRect())",
                 across, down, element);
    static const char *const types[] = {"mouseMoved", "mousePressed", "mouseReleased"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        browser_call("Input.dispatchMouseEvent",
                     "\"type\":\"%s\",%s,\"button\":\"%s\",\"clickCount\":1", types[i], point,
                     i ? "left" : "none");
}

void click(const char *selector) {
    click_at(selector, 0.5, 6);
}
