/*
 * What changes the history: new runs, other databases, what git knows, triage and removal. Each
 * operation is one transaction, and none may be open when it starts. After a failure, the caller
 * frees the store or rolls it back.
 */
#pragma once

#include "perfhist/request.h"
#include "perfhist/store.h"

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

/* Stores commits that the clone holds, by full id, with their ancestry. No branch's tip moves. */
bool ph_ingest_commits(const PhRequest *request, const GPtrArray *ids, GError **error);

/* `paths` ends in NULL. */
bool ph_merge(const PhRequest *request, const char *const *paths, PhWritten *written,
              GError **error);

/* Chooses every branch's tip anew, and commits the open transaction. */
bool ph_review_and_end(const PhRequest *request, GError **error);

typedef struct {
    size_t commits; /* newly described by git */
    size_t gaps;    /* parents that are still unknown */
} PhSynced;

bool ph_sync(const PhRequest *request, PhSynced *synced, GError **error);

/*
 * Excludes runs or batches, or restores them if `reason` is NULL. `prefixes` holds the starts of
 * their ids and ends in NULL. Returns the full ids, which belong to the store.
 */
GPtrArray *ph_exclude(const PhRequest *request, const char *const *prefixes, const char *reason,
                      GError **error);

typedef struct {
    const char *subject; /* "benchmark" or "machine"; if NULL, it is found from the name and set */
    const char *from;
    const char *to; /* NULL undoes the rename of `from` */
} PhRenaming;

bool ph_rename(const PhRequest *request, PhRenaming *renaming, GError **error);

/* Removes nothing unless the filter selects just the number of runs that the user agreed to. */
bool ph_remove(const PhRequest *request, const PhFilter *filter, size_t agreed_runs,
               GError **error);
