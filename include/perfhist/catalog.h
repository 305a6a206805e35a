/*
 * The metrics that perfhist knows: their names, aliases and roles. A metric's full name may end in
 * a perf scope, as in "cycles:u"; the part before the scope is its base.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PH_WALL_TIME "wall-time"
#define PH_TASK_CLOCK "task-clock"
#define PH_CYCLES "cycles"
#define PH_INSTRUCTIONS "instructions"
#define PH_THROUGHPUT "throughput"           /* operations or items a second */
#define PH_BYTE_THROUGHPUT "byte-throughput" /* bytes a second */
#define PH_PEAK_MEMORY "peak-memory"
#define PH_ALLOCATED_BYTES "allocated-bytes"
#define PH_ALLOCATIONS "allocations"

#define PH_SIMULATED_PREFIX "sim-"   /* counted by valgrind */
#define PH_SAMPLED_PREFIX "sampled-" /* estimated from perf record's samples */

/* sim-cycles is KCachegrind's estimate: a cycle for each instruction, and these for each miss. */
#define PH_SIM_L1_MISS_CYCLES 10
#define PH_SIM_LL_MISS_CYCLES 100
#define PH_SIM_BRANCH_MISS_CYCLES 10

/* Top-down shares that a tool printed without their counts, in percent of slots. */
#define PH_FRONTEND_SHARE "frontend-bound"
#define PH_BAD_SPECULATION_SHARE "bad-speculation"
#define PH_RETIRING_SHARE "retiring"
#define PH_BACKEND_SHARE "backend-bound"
#define PH_SMT_CONTENTION_SHARE "smt-contention"

#define PH_FAMILY_TIME "time"
#define PH_FAMILY_MEMORY "memory"

typedef enum {
    PH_DIRECTION_UNKNOWN,
    PH_DIRECTION_LOWER,    /* lower is better */
    PH_DIRECTION_HIGHER,   /* higher is better */
    PH_DIRECTION_EVIDENCE, /* a counter or by-product: it explains findings and makes none */
} PhDirection;

/* "lower", "higher", "evidence", or "" for unknown. */
const char *ph_direction_name(PhDirection direction);
bool ph_direction_parse(const char *name, PhDirection *direction);

typedef struct {
    const char *name;
    const char *unit;
    PhDirection direction;
    const char *family;  /* of a cost; NULL for evidence */
    bool deterministic;  /* the same code gives the same count, so one run is enough */
    const char *aliases; /* separated by spaces */
} PhKnownMetric;

/* By base name or alias, in any letter case; NULL if unknown. */
const PhKnownMetric *ph_catalog_find(const char *base);

/* The scope at the end of a full name, with its colon; else "". */
const char *ph_metric_scope(const char *metric);

/* The full name less its scope. */
char *ph_metric_base(const char *metric);

/* How one metric is judged. */
typedef struct {
    PhDirection direction;
    const char *family; /* "time", "memory", or the metric itself */
    int rank;           /* in its family, the lowest is the most direct and decides */
    bool deterministic;
} PhTraits;

/* From the catalog, else as the input stated, else from the unit or name. Borrows `metric`. */
PhTraits ph_metric_traits(const char *metric, const char *unit, PhDirection stated);
