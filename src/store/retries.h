/* The runs of one commit and machine, as retries.c and converted.c compare them. */
#pragma once

#include "internal.h"

typedef struct {
    PhStoredBatch stored;
    const char *machine; /* the name by which it is grouped */
    bool has_lost, has_gained;
} Batch;

typedef struct Run {
    Batch *batch;
    int64_t row, uid, digest;
    const char *benchmark;
    int64_t contents;      /* the digest of this run alone; only for rule 3 */
    struct Run *converted; /* its equal, if every run of its input up to here has one */
    struct Run *original;  /* the run that it repeats, or NULL */
} Run;

/* The batches of one commit and machine, oldest first. */
typedef struct {
    PhStore *store;
    PhAdded *added;
    int64_t commit;
    Batch *batches;
    size_t batch_count;
    GArray *runs;       /* Run, by batch, input and position */
    GHashTable *by_uid; /* the runs that rule 1 keeps */
} Group;

static inline bool is_merge(const PhAdded *added)
{
    return added->exclusions != NULL;
}

static inline bool is_added(const PhAdded *added, const Batch *batch)
{
    return batch->stored.row > added->last_old_batch;
}

static inline Run *first_run(const Group *group)
{
    return (Run *)(void *)group->runs->data;
}

static inline Run *end_of_runs(const Group *group)
{
    return first_run(group) + group->runs->len;
}

/* One past the last run of the input that starts at `first`. A run without one stands alone. */
static inline Run *end_of_input(const Group *group, Run *first)
{
    Run *end = first + 1;
    while (first->digest && end < end_of_runs(group) && end->batch == first->batch &&
           (end->uid ^ end->digest) == (first->uid ^ first->digest) && end->digest != first->digest)
        end++;
    return end;
}

/* How many runs an input had that ended with this digest and was no later than the run; or 0. */
static inline bool find_input(const Group *group, const Run *run, int64_t digest, int64_t *runs,
                              GError **error)
{
    *runs = 0;
    return ph_sql_integer(
        group->store, "SELECT runs FROM input WHERE commit_id = ? AND digest = ? AND ingested <= ?",
        WITH(INTEGER(group->commit), INTEGER(digest), INTEGER(run->batch->stored.origin.ingested)),
        runs, error);
}

/* Rule 3: sets the runs' `converted` and `original`. */
bool ph_match_converted_runs(const Group *group, GError **error);
