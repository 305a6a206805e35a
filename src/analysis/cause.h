/* Why a cost changed, from the counters that were recorded beside it. */
#pragma once

#include "perfhist/arena.h"
#include "perfhist/results.h"
#include "perfhist/run.h"

/*
 * `before` and `after` hold each metric's typical value on one side, and both hold `metric`, the
 * one that moved. It may be of any family; only a change of time has factors.
 */
PhCause ph_explain(PhArena *arena, const PhRun *before, const PhRun *after, const char *metric);
