/* Where a run's pipeline slots went. */
#pragma once

#include "counts.h"

/*
 * Adds the categories and their verdict to `figures`: from the set's counts if a formula fits,
 * else from shares that a tool printed. Sets the warning where there is doubt or a refusal.
 * `counts` are the set's numbers as integers.
 */
void ph_top_down(const PhRun *run, const PhCounterSet *set, const PhWide *counts,
                 PhFigures *figures);
