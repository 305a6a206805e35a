/*
 * A scratch folder in which a test drives the real binary through the shell, as a user would.
 * `perfhist` is on the PATH, $SOURCE is the project's root, and nothing of the caller's git or CI
 * settings reaches it.
 */
#pragma once

#include "check.h"

#include <json.h>

typedef struct {
    char *folder;
    GStrv environment;
    char *out;         /* what the last script printed on standard output */
    char *err;         /* and on standard error */
    json_object *json; /* `out`, once sandbox_json() has parsed it */
} Sandbox;

int sandbox_setup(void **state);
int sandbox_teardown(void **state);
#define sandbox_test(test) cmocka_unit_test_setup_teardown(test, sandbox_setup, sandbox_teardown)

/* Runs a script under `sh -e` and returns its exit status. */
int sandbox_run(Sandbox *box, const char *format, ...) G_GNUC_PRINTF(2, 3);

void check_status(const Sandbox *box, int status, int wanted, const char *file, int line);
#define assert_exits(box, wanted, ...)                                                             \
    check_status(box, sandbox_run(box, __VA_ARGS__), wanted, __FILE__, __LINE__)
#define assert_runs(box, ...) assert_exits(box, 0, __VA_ARGS__)

void sandbox_write(const Sandbox *box, const char *name, const char *text);

/* What a JSON pointer such as "/findings/0/id" leads to in `out`; the test fails if nothing. */
json_object *sandbox_json(Sandbox *box, const char *pointer);
/* The same as text; "null" for null. */
const char *json_text(Sandbox *box, const char *pointer);
double json_number(Sandbox *box, const char *pointer);
size_t json_length(Sandbox *box, const char *pointer);
