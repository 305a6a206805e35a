/* What the readers of perf stat, likwid and VTune share. */
#pragma once

#include "lines.h"

/* A counter that failed reads as 2^64 less a little. */
#define PH_FAILED_COUNT 0x1p63

/* A metric's name for a tool's label: "L2 miss ratio" gives "l2-miss-ratio". */
char *ph_label_to_metric(const char *label);

/* ph_run_set(), for a metric that only explains findings unless the catalog says otherwise. */
PhValue *ph_run_set_evidence(PhRun *run, const char *metric, PhNumber number, const char *unit);

/* Refuses a run that would have `count` metrics, before they take time and memory. */
bool ph_metric_count_check(size_t count, GError **error);
