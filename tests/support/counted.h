/* Runs with invented values. */
#pragma once

#include "perfhist/run.h"

/* From words such as "cycles=1e9 wall-time=2.5", in the stored units. */
PhRun *run_of(const char *words);
