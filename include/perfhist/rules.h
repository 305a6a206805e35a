/* Users' rules for particular benchmarks and metrics. Where several match, the last one wins. */
#pragma once

#include "perfhist/catalog.h"

typedef enum { PH_UNSET, PH_NO, PH_YES } PhChoice;

typedef struct {
    double value;     /* in the stored unit; NaN for no bound */
    const char *unit; /* as stored; "" if none was given */
} PhBound;

typedef struct {
    const char *name;
    /* Globs; NULL matches everything. */
    const char *machine, *benchmark, *metric;

    double min_change_pct; /* NaN unless set */
    PhDirection direction;
    PhChoice ignore;
    PhChoice flag; /* judge evidence, such as IPC, as if it were a cost */
    PhBound at_most, at_least;
} PhRule;
