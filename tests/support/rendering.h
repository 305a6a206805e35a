/* Renders results as a command would, and compares whole outputs with those in fixtures/outputs. */
#pragma once

#include "check.h"

#include "perfhist/render.h"

/* These fail the test where there is no such format. A `width` of 0 is a log's. */
const PhRenderer *renderer_named(const char *format);
char *rendered_report(const char *format, const PhReport *report, PhRenderOptions options);
char *rendered_history(const char *format, const PhHistory *history, PhRenderOptions options);
char *rendered_listings(const char *format, const PhListing *listings, size_t count);
char *rendered_export(const char *format, const PhRun *run, size_t times);

/* Frees `output`. Where it differs from the fixture, it is left in a file to compare or copy. */
void check_output(char *output, const char *name, const char *file, int line);
#define assert_output(output, name) check_output(output, name, __FILE__, __LINE__)
