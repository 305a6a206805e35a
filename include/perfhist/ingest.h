/* What changes the history: new runs, other databases, and what git knows. One transaction each. */
#pragma once

#include "perfhist/analysis.h"

typedef struct PhIngest PhIngest;

/* For runs that do not state their own. */
typedef struct {
    const char *commit; /* NULL for HEAD */
    int64_t date;       /* or PH_NO_DATE */
    const char *cpu;    /* only for runs that state no commit either */
    const char *job;
} PhIngestDefaults;

typedef struct {
    size_t count;
    const char *only; /* the name, where there is just one */
} PhNameCount;

typedef struct {
    PhWritten written;
    PhNameCount benchmarks, commits, machines;
} PhIngested;

/* Borrows its arguments. Unless it is finished, nothing is stored. */
PhIngest *ph_ingest_begin(const PhRequest *request, const PhIngestDefaults *defaults,
                          GError **error);
void ph_ingest_free(PhIngest *ingest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhIngest, ph_ingest_free)

void ph_ingest_start_input(PhIngest *ingest, const char *name);
/* The run names its benchmark. */
bool ph_ingest_add(PhIngest *ingest, const PhRun *run, GError **error);
/* The result borrows from the ingest. */
bool ph_ingest_finish(PhIngest *ingest, PhIngested *result, GError **error);

/* `paths` ends in NULL. */
bool ph_merge(const PhRequest *request, const char *const *paths, PhWritten *written,
              GError **error);

typedef struct {
    size_t commits; /* newly described by git */
    size_t gaps;    /* parents that are still unknown */
} PhSynced;

bool ph_sync(const PhRequest *request, PhSynced *synced, GError **error);
