/* The figures of one summary report, on their way to a run. */
#pragma once

#include "../counters.h"

#define PH_VTUNE_DEEPEST 16

typedef struct PhVtuneReport PhVtuneReport;

/* `elapsed` is the text of its Elapsed Time, which shows how it writes numbers. */
PhVtuneReport *ph_vtune_report_new(const char *elapsed);
void ph_vtune_report_free(PhVtuneReport *report);

/* An entry of the tree, in order. `value` is "" for a heading. */
bool ph_vtune_add_entry(PhVtuneReport *report, size_t depth, const char *label, const char *value,
                        GError **error);

bool ph_vtune_parse_count(const PhVtuneReport *report, const char *text, PhNumber *count);
/* A row of a table of events. `core_type` may be NULL. */
bool ph_vtune_add_event(PhVtuneReport *report, const char *event, const char *core_type,
                        PhNumber count, GError **error);

/* Whether it has more than the "Elapsed Time" that a workload may print too. */
bool ph_vtune_report_is_genuine(const PhVtuneReport *report);

/* The run, which the report owns. Nothing may be added afterwards. */
PhRun *ph_vtune_report_finish(PhVtuneReport *report);
