/* Level 1 of top-down on each kind of CPU, as data. */
#pragma once

#include "counts.h"

/* In the order of their figures, which also settles a tie. */
typedef enum {
    FRONTEND,
    BAD_SPECULATION,
    RETIRING,
    BACKEND,
    SMT_CONTENTION,
    CATEGORY_COUNT
} PhCategory;

/* A number of slots: each counter times its factor here, added up. */
typedef int8_t PhSum[COUNTER_COUNT];

typedef struct {
    const char *cpus;      /* a pattern for the CPU's name; NULL if the events say enough */
    const char *needs_cpu; /* the warning for a run with these events whose CPU fits no row */
    PhSum slots;
    PhSum category[CATEGORY_COUNT]; /* one with no terms is the rest, and at least 0 */
    PhSum issued; /* added to retiring and bad speculation in the ratio of op_retired to op_spec */
    PhSum optional;    /* 1 for each counter that the formula can do without */
    bool is_four_wide; /* the classic formula, whose result is shown however odd */
} PhFormula;

/* The first that fits a run is used. */
extern const PhFormula ph_formulas[];
extern const size_t ph_formula_count;

/* A pattern for the CPUs that still count the four-wide formula's events, but are wider. */
extern const char ph_wider_cpus[];
