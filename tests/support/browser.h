/* Headless Chromium, driven through the DevTools protocol on a pair of pipes. */
#pragma once

#include "sandbox.h"

typedef struct Browser Browser;

/* Keeps its profile in the sandbox. Returns NULL if there is no Chromium on the PATH. */
Browser *browser_start(const Sandbox *box);
void browser_stop(Browser *browser);

/* Sends a command with its parameters in JSON. Its result lasts until the next command. */
json_object *browser_send(Browser *browser, const char *method, const char *parameters);

/* Shows a file of the sandbox, and evaluates tests/browser/driver.js in it. */
void browser_open(Browser *browser, const char *name);

/* The value of a JavaScript expression as text, which lasts until the next command. */
const char *browser_ask(Browser *browser, const char *expression);

/* Real input, at the place {x, y} that a JavaScript expression gives. */
void browser_point(Browser *browser, const char *place);
void browser_click(Browser *browser, const char *place);

/* Each exception, console message and request for anything but the page itself, on a line. */
const char *browser_complaints(const Browser *browser);
