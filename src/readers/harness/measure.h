/* Turns what a harness measured into a run's metrics, under the catalog's names. */
#pragma once

#include "perfhist/run.h"

typedef struct {
    PhNumber number;
    const char *unit;      /* as the harness spells it; or "" */
    double deviation;      /* in that unit; or 0 */
    PhDirection direction; /* if the harness states one */
} PhMeasure;

/*
 * Adds a metric that the harness or its user named. One that only shares its name with a known
 * metric, as the unit or an earlier value shows, becomes "custom-NAME". The result is valid until
 * the run's next change.
 */
PhValue *ph_measure_add(PhRun *run, const char *metric, PhMeasure measure);

/* The known metric that a result in this unit is, such as wall-time for ms; or NULL. */
const char *ph_metric_of_unit(const char *spelling);

/* Adds a result that only its unit names: ns/op is wall-time, and hit-ratio is itself. */
PhValue *ph_measure_add_by_unit(PhRun *run, PhMeasure measure);
