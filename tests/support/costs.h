/* Looks into a run's profile. */
#pragma once

#include "perfhist/run.h"

#define ANY_LINE (-1)

/* The sum of a metric's costs; `function` may be NULL for all, and is "" for the remainder. */
int64_t cost_of(const PhRun *run, const char *metric, const char *function, int line);

/* The file of the function's first cost; the test fails if it has none. */
const char *file_of(const PhRun *run, const char *function);

/* Each profiled metric's costs add up to its value. */
void assert_costs_add_up(const PhRun *run);

/* Reading the text fails with a message that has `part` in it, and gives no run. */
void assert_profile_refused(const char *text, const char *part);
