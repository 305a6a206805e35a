/* Runs a script with the functions of project.sh, inside ./repo once there is one. */
#pragma once

#include "sandbox.h"

#define IN_PROJECT ". \"$SOURCE/tests/support/project.sh\"; [ ! -d repo ] || cd repo; "
#define project_exits(box, status, ...) assert_exits(box, status, IN_PROJECT __VA_ARGS__)
#define project_runs(box, ...) project_exits(box, 0, __VA_ARGS__)

#define assert_json(box, pointer, wanted) assert_string_equal(json_text(box, pointer), wanted)

/* The id of the commit "change N". */
char *project_rev(const Sandbox *box, int n);

/* The last output is a report whose only finding is a regression between these two commits. */
void assert_blames(Sandbox *box, int previous, int commit);
