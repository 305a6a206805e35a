/* What this machine's perf can count, and so how best to measure here. */
#pragma once

#include "perfhist/arena.h"

typedef enum {
    PH_COUNTING_HARDWARE,
    PH_COUNTING_SOFTWARE, /* perf runs, but the CPU's counters are out of its reach */
    PH_COUNTING_DENIED,   /* the kernel lets perf count nothing */
    PH_COUNTING_NO_PERF,  /* it is not installed, or does not work */
} PhCounting;

/* "hardware", "software", "denied" or "no-perf". */
const char *ph_counting_name(PhCounting counting);

/* A command to measure with, in which COMMAND stands for the benchmark. */
typedef struct {
    const char *command;
    const char *const *gives; /* the figures, as phrases; ends in NULL */
} PhRecipe;

typedef struct {
    PhCounting counting;
    const char *summary;     /* a sentence */
    const char *events;      /* the argument of `perf stat -e`; NULL if perf counts nothing */
    const PhRecipe *recipes; /* the best first */
    size_t recipe_count;
    const char *const *notes; /* sentences; ends in NULL */
} PhEvents;

/* Finds out by trying each group of events on a trivial command. The arena owns the result. */
PhEvents ph_events_probe(PhArena *arena);
