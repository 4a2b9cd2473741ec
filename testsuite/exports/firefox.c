/* Firefox, over Marionette: each message is its length, a colon and a JSON array. */
#include "exports/driver.h"

#include "support/formatting.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    struct job job;
    FILE *replies;
    int socket, last_id;
} browser;

static yajl_val receive(void) {
    size_t length = 0;
    for (int digit; (digit = getc(browser.replies)) != ':'; length = 10 * length + digit - '0')
        cr_assert(digit != EOF, "no answer from Firefox");
    char *text = calloc(length + 1, 1);
    cr_assert(fread(text, 1, length, browser.replies) == length);
    yajl_val message = parse_json(text);
    /* A reply is [1, id, error, result]. */
    cr_assert(!YAJL_IS_ARRAY(message) || YAJL_IS_NULL(message->u.array.values[2]), "%s", text);
    free(text);
    return message;
}

/* Sends a command, with the members of its parameters. Returns its result. */
PRINTF(2) static yajl_val call(const char *command, const char *parameters, ...) {
    FORMAT_ARGUMENTS(parameters);
    const char *message = formatted("[0,%d,\"%s\",{%s}]", ++browser.last_id, command, text);
    dprintf(browser.socket, "%zu:%s", strlen(message), message);
    return receive()->u.array.values[3];
}

static void set_width(int pixels) {
    call("WebDriver:SetWindowRect", "\"width\":%d,\"height\":900", pixels);
}

static void start(void) {
    run_ok("mkdir firefox");
    /* With no DNS it calls none of its maker's services. Port 0 is any that is free. */
    write_file("firefox/user.js", "user_pref('network.dns.disabled', true);\n"
                                  "user_pref('marionette.port', 0);\n"
                                  "user_pref('devtools.console.stdout.content', true);\n");
    browser.job = start_job("HOME=$SCRATCH firefox-esr --headless --marionette --profile firefox");
    const char *port = run_ok("until [ -s firefox/MarionetteActivePort ]; do sleep 0.1; done; "
                              "cat firefox/MarionetteActivePort");
    struct sockaddr_in address = {AF_INET, htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    browser.socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(browser.socket >= 0);
    cr_assert(connect(browser.socket, (struct sockaddr *)&address, sizeof address) == 0);
    browser.replies = fdopen(browser.socket, "r");
    receive(); /* its greeting */
    call("WebDriver:NewSession", " ");
    set_width(1200);
}

static const char *stop(void) {
    call("Marionette:Quit", " ");
    struct outcome outcome = finish_job(&browser.job);
    const char *error =
        strstr(formatted("%s%s", outcome.out, outcome.err), "JavaScript error: file:");
    return error ? error : "";
}

static void load(const char *address) {
    call("WebDriver:Navigate", "\"url\":\"%s\"", address);
}

static char *await(const char *promise) {
    return text_at(call("WebDriver:ExecuteScript", "\"script\":\"return %s\",\"args\":[]", promise),
                   "value");
}

static void perform(const char *device, const char *actions) {
    call("WebDriver:PerformActions",
         "\"actions\":[{\"type\":\"%s\",\"id\":\"%s\",\"actions\":[%s]}]", device, device, actions);
}

static void strike(const char *value) {
    perform(
        "key",
        formatted("{\"type\":\"keyDown\",\"value\":\"%s\"},{\"type\":\"keyUp\",\"value\":\"%s\"}",
                  value, value));
}

static void press_key(const struct key *key) {
    strike(key->webdriver_value);
}

static void type(const char *text) {
    for (; *text; text++)
        strike((char[]){*text, '\0'});
}

static void click_point(const char *point) {
    perform("pointer",
            formatted("{\"type\":\"pointerMove\",%s},{\"type\":\"pointerDown\",\"button\":0},"
                      "{\"type\":\"pointerUp\",\"button\":0}",
                      point));
}

const struct driver firefox = {
    start, stop, load, await, press_key, type, click_point, set_width, .prefer_dark = NULL};
