#include "browser.h"

#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

/* Chromium reads commands from descriptor 3, and writes to 4. Each message ends in a NUL. */
static const int protocol_descriptors[] = {3, 4};
#define PATIENCE_MS 120000

struct Browser {
    const Sandbox *box;
    GPid process;
    int commands, messages;
    GString *unread;
    int last_command;
    json_object *message; /* the last one read */
    char *session;        /* of the tab, as JSON; NULL until there is one */
    char *address;
    bool loaded;
    GString *complaints;
};

static json_object *member(json_object *object, const char *pointer)
{
    json_object *found = NULL;
    return json_pointer_get(object, pointer, &found) == 0 ? found : NULL;
}

static const char *text_at(json_object *object, const char *pointer)
{
    json_object *found = member(object, pointer);
    return found ? json_object_get_string(found) : "";
}

static void note_event(Browser *browser)
{
    static const char *const complaints[] = {"Runtime.exceptionThrown", "Runtime.consoleAPICalled",
                                             "Log.entryAdded", NULL};
    const char *event = text_at(browser->message, "/method");
    const char *address = text_at(browser->message, "/params/request/url");
    const bool loads = g_str_equal(event, "Network.requestWillBeSent") &&
                       g_strcmp0(address, browser->address) != 0 &&
                       !g_str_has_prefix(address, "data:");
    if (loads || g_strv_contains(complaints, event))
        g_string_append_printf(browser->complaints, "%s\n", text_at(browser->message, "/params"));
    browser->loaded |= g_str_equal(event, "Page.loadEventFired");
}

static void read_message(Browser *browser)
{
    while (strlen(browser->unread->str) == browser->unread->len) {
        char bytes[65536];
        struct pollfd pipe = {browser->messages, POLLIN};
        const ssize_t count =
            poll(&pipe, 1, PATIENCE_MS) > 0 ? read(pipe.fd, bytes, sizeof bytes) : 0;
        if (count <= 0)
            fail_msg("Chromium does not answer");
        g_string_append_len(browser->unread, bytes, count);
    }
    json_object_put(browser->message);
    browser->message = json_tokener_parse(browser->unread->str);
    g_string_erase(browser->unread, 0, (gssize)strlen(browser->unread->str) + 1);
    note_event(browser);
}

json_object *browser_send(Browser *browser, const char *method, const char *parameters)
{
    g_autofree char *command = g_strdup_printf("{\"id\": %d, \"method\": \"%s\", \"params\": %s%s}",
                                               ++browser->last_command, method, parameters,
                                               browser->session ? browser->session : "");
    assert_int_equal(write(browser->commands, command, strlen(command) + 1), strlen(command) + 1);
    do
        read_message(browser);
    while (json_object_get_int(member(browser->message, "/id")) != browser->last_command);
    if (member(browser->message, "/error") || member(browser->message, "/result/exceptionDetails"))
        fail_msg("%s: %s", command, json_object_to_json_string(browser->message));
    return member(browser->message, "/result");
}

/* A command whose one parameter is any text. */
static json_object *send_text(Browser *browser, const char *method, const char *key,
                              const char *text)
{
    json_object *parameters = json_object_new_object();
    json_object_object_add(parameters, key, json_object_new_string(text));
    g_autofree char *json = g_strdup(json_object_to_json_string(parameters));
    json_object_put(parameters);
    return browser_send(browser, method, json);
}

static void spawn(Browser *browser, const char *program)
{
    g_autofree char *profile = g_strdup_printf("--user-data-dir=%s/profile", browser->box->folder);
    const char *argv[] = {program,
                          "--headless",
                          "--remote-debugging-pipe",
                          profile,
                          "--window-size=1200,900",
                          "--disable-gpu",
                          "--disable-quic",
                          "--no-first-run",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--disable-sync",
                          "--host-resolver-rules=MAP * ~NOTFOUND",
                          geteuid() == 0 ? "--no-sandbox" : NULL, /* root cannot have one */
                          NULL};
    g_autoptr(GError) error = NULL;
    int commands[2], messages[2];
    assert_true(g_unix_open_pipe(commands, FD_CLOEXEC, NULL));
    assert_true(g_unix_open_pipe(messages, FD_CLOEXEC, NULL));
    const int ends[] = {commands[0], messages[1]};
    g_spawn_async_with_pipes_and_fds(NULL, argv, (const char *const *)browser->box->environment,
                                     G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                         G_SPAWN_STDERR_TO_DEV_NULL,
                                     NULL, NULL, -1, -1, -1, ends, protocol_descriptors, 2,
                                     &browser->process, NULL, NULL, NULL, &error);
    assert_no_error(error);
    close(ends[0]);
    close(ends[1]);
    browser->commands = commands[1];
    browser->messages = messages[0];
}

static void open_tab(Browser *browser)
{
    static const char *const reporters[] = {"Page.enable", "Runtime.enable", "Log.enable",
                                            "Network.enable"};
    json_object *tab = send_text(browser, "Target.createTarget", "url", "about:blank");
    g_autofree char *attachment =
        g_strdup_printf("{\"targetId\": \"%s\", \"flatten\": true}", text_at(tab, "/targetId"));
    json_object *session = browser_send(browser, "Target.attachToTarget", attachment);
    browser->session = g_strdup_printf(", \"sessionId\": \"%s\"", text_at(session, "/sessionId"));
    for (size_t i = 0; i < G_N_ELEMENTS(reporters); i++)
        browser_send(browser, reporters[i], "{}");
}

Browser *browser_start(const Sandbox *box)
{
    g_autofree char *program = g_find_program_in_path("chromium");
    if (!program)
        return NULL;
    Browser *browser = g_new(Browser, 1);
    *browser = (Browser){box, .unread = g_string_new(NULL), .complaints = g_string_new(NULL)};
    /* If it dies, a test fails on a write, rather than the whole suite. */
    signal(SIGPIPE, SIG_IGN);
    spawn(browser, program);
    open_tab(browser);
    return browser;
}

void browser_stop(Browser *browser)
{
    /* It quits in good order once its pipes close. */
    close(browser->commands);
    close(browser->messages);
    waitpid(browser->process, NULL, 0);
    json_object_put(browser->message);
    g_string_free(browser->unread, TRUE);
    g_string_free(browser->complaints, TRUE);
    g_free(browser->session);
    g_free(browser->address);
    g_free(browser);
}

void browser_open(Browser *browser, const char *name)
{
    g_autofree char *path = g_build_filename(browser->box->folder, name, NULL);
    g_free(browser->address);
    browser->address = g_filename_to_uri(path, NULL, NULL);
    browser->loaded = false;
    send_text(browser, "Page.navigate", "url", browser->address);
    while (!browser->loaded)
        read_message(browser);
    g_autofree char *driver = NULL;
    assert_true(g_file_get_contents("tests/browser/driver.js", &driver, NULL, NULL));
    browser_ask(browser, driver);
}

const char *browser_ask(Browser *browser, const char *expression)
{
    return text_at(send_text(browser, "Runtime.evaluate", "expression", expression),
                   "/result/value");
}

static void use_mouse(Browser *browser, const char *place, const char *type, const char *button)
{
    g_autofree char *expression = g_strdup_printf(
        "JSON.stringify({...%s, type: '%s', button: '%s', clickCount: 1})", place, type, button);
    g_autofree char *event = g_strdup(browser_ask(browser, expression));
    browser_send(browser, "Input.dispatchMouseEvent", event);
}

void browser_point(Browser *browser, const char *place)
{
    use_mouse(browser, place, "mouseMoved", "none");
}

void browser_click(Browser *browser, const char *place)
{
    use_mouse(browser, place, "mousePressed", "left");
    use_mouse(browser, place, "mouseReleased", "left");
}

const char *browser_complaints(const Browser *browser)
{
    return browser->complaints->str;
}
