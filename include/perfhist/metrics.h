/* The metrics engine: ratios, top-down and verdicts, in integers and without I/O. */
#pragma once

#include "perfhist/figures.h"
#include "perfhist/run.h"

/*
 * A ratio pairs counters of one scope, and simulated counts only with each other: of several such
 * sets in a run, the fullest is used. `run->cpu` chooses among formulas that depend on it.
 */
PhFigures ph_metrics_figures(const PhRun *run);

/* `after` against `before`; false unless both have cycles. */
bool ph_metrics_multiples(const PhRun *before, const PhRun *after, PhMultiples *multiples);

/* Two of the figures, for counts that the caller has paired. */
PhRatio ph_metrics_ipc(PhNumber instructions, PhNumber cycles);
PhRatio ph_metrics_mpki(PhNumber misses, PhNumber instructions);
