/* The metrics engine: ratios, top-down and verdicts, in integers and without I/O. */
#pragma once

#include "perfhist/figures.h"
#include "perfhist/run.h"

/* A ratio pairs counters of one scope. `run->cpu` chooses among formulas that depend on it. */
PhFigures ph_metrics_figures(const PhRun *run);

/* `after` against `before`; false unless both have cycles. */
bool ph_metrics_multiples(const PhRun *before, const PhRun *after, PhMultiples *multiples);
