/* Cuts one metric's costs down to what a report could show. */
#pragma once

#include "perfhist/run.h"

/*
 * Appends at most `budget` costs to the run, which add up to the same as `costs` (PhCost; at least
 * one). Equal names must be equal pointers. The result does not depend on the costs' order.
 */
void ph_trim_costs(const GPtrArray *costs, size_t budget, PhRun *run);
