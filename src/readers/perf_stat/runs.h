/*
 * Divides rows into runs, and hands each over as it ends. perf marks a run by "# started on", by a
 * header and footer, by time starting again under -I, or not at all.
 */
#pragma once

#include "tally.h"

typedef struct PhStatRuns PhStatRuns;

PhStatRuns *ph_stat_runs_new(PhReading *reading);
void ph_stat_runs_free(PhStatRuns *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhStatRuns, ph_stat_runs_free)

/* These take the input's parts in order. */
bool ph_stat_runs_start(PhStatRuns *runs, GError **error);
bool ph_stat_runs_header(PhStatRuns *runs, PhStatTarget target, unsigned repeats, GError **error);
/* May take over the row's strings. */
bool ph_stat_runs_row(PhStatRuns *runs, PhStatRow *row, GError **error);
bool ph_stat_runs_footer(PhStatRuns *runs, const PhStatRow *row, GError **error);
bool ph_stat_runs_end(PhStatRuns *runs, GError **error);

PhStatDoubts *ph_stat_runs_doubts(PhStatRuns *runs);

/* Whether a header has come, and its footer has not. */
bool ph_stat_runs_in_block(const PhStatRuns *runs);
