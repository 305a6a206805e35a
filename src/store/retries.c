/*
 * Dropping the runs that repeat earlier ones. An ingest and a merge both add all that they are
 * given and then come here, which is why merging equals ingesting in turn.
 *
 * Only runs of one commit and machine are compared, in the order in which they were ingested:
 *
 * 1. Runs with one uid are one run, and the earliest batch keeps it.
 * 2. An input that equals or extends an earlier one, or is the start of one, loses the runs that
 *    they have in common. Inputs that start alike and then differ lose nothing.
 * 3. Of runs from format 1 or from an export, the inputs are unknown. An input that holds only such
 *    runs, or starts with whole batches of them, loses those.
 */
#include "internal.h"

const char ph_put_input_sql[] =
    "INSERT INTO input (commit_id, digest, runs, ingested) SELECT id, ?2, ?3, ?4 FROM commits"
    " WHERE name = ?1 ON CONFLICT DO UPDATE SET ingested = ?4 WHERE ?4 < ingested";

typedef struct {
    PhStoredBatch stored;
    const char *machine; /* the name by which it is grouped */
    size_t run_count;
    size_t matched; /* under rule 3, by the input in hand */
    bool has_lost, has_gained;
} Batch;

typedef struct Run {
    Batch *batch;
    int64_t row, uid, digest;
    const char *benchmark;
    int64_t contents;       /* the digest of this run alone; only for rule 3 */
    struct Run *next_equal; /* the next with those contents and an unknown input */
    struct Run *original;   /* the run that it repeats, or NULL */
} Run;

/* The batches of one commit and machine, oldest first. */
typedef struct {
    PhStore *store;
    PhAdded *added;
    int64_t commit;
    Batch *batches;
    size_t batch_count;
    GArray *runs; /* Run, by batch, input and position */
} Group;

static bool load_runs(Group *group, Batch *batch, GError **error)
{
    g_auto(PhQuery) query =
        ph_query(group->store,
                 "SELECT run.id, uid, digest, current FROM run"
                 " CROSS JOIN benchmark ON benchmark.id = benchmark_id WHERE batch_id = ?"
                 " ORDER BY (uid | digest) & ~(uid & digest), position",
                 WITH(INTEGER(batch->stored.row)));
    for (; ph_query_next(&query); batch->run_count++) {
        const Run run = {batch, ph_column_integer(&query, 0), ph_column_integer(&query, 1),
                         ph_column_integer(&query, 2), ph_column_text(&query, 3)};
        g_array_append_val(group->runs, run);
    }
    return ph_query_finish(&query, error);
}

static Run *first_run(const Group *group)
{
    return (Run *)(void *)group->runs->data;
}

static Run *end_of_runs(const Group *group)
{
    return first_run(group) + group->runs->len;
}

/* One past the last run of the input that starts at `first`. A run without one stands alone. */
static Run *end_of_input(const Group *group, Run *first)
{
    Run *end = first + 1;
    while (first->digest && end < end_of_runs(group) && end->batch == first->batch &&
           (end->uid ^ end->digest) == (first->uid ^ first->digest) && end->digest != first->digest)
        end++;
    return end;
}

static void match_uids(const Group *group)
{
    g_autoptr(GHashTable) by_uid = g_hash_table_new(NULL, NULL);
    for (Run *run = first_run(group); run < end_of_runs(group); run++) {
        Run *earlier = g_hash_table_lookup(by_uid, AS_KEY(run->uid));
        if (!earlier)
            g_hash_table_insert(by_uid, AS_KEY(run->uid), run);
        else if (earlier->benchmark == run->benchmark)
            run->original = earlier;
    }
}

/* How many runs an input had that ended with this run's digest, and was no later; or 0. */
static bool find_input(const Group *group, const Run *run, int64_t *runs, GError **error)
{
    *runs = 0;
    return ph_sql_integer(
        group->store, "SELECT runs FROM input WHERE commit_id = ? AND digest = ? AND ingested <= ?",
        WITH(INTEGER(group->commit), INTEGER(run->digest),
             INTEGER(run->batch->stored.origin.ingested)),
        runs, error);
}

static bool match_input(const Group *group, GHashTable *by_digest, Run *first, Run *end,
                        GError **error)
{
    int64_t is_in_common = false;
    for (Run *run = end; run-- > first;) {
        Run *earlier = g_hash_table_lookup(by_digest, AS_KEY(run->digest));
        if (earlier && !is_in_common && !find_input(group, run, &is_in_common, error))
            return false;
        if (!earlier)
            g_hash_table_insert(by_digest, AS_KEY(run->digest), run);
        else if (is_in_common && !run->original)
            run->original = earlier;
    }
    return true;
}

static bool match_inputs(const Group *group, GError **error)
{
    g_autoptr(GHashTable) by_digest = g_hash_table_new(NULL, NULL);
    for (Run *first = first_run(group), *end = NULL; first < end_of_runs(group); first = end) {
        end = end_of_input(group, first);
        if (first->digest && !match_input(group, by_digest, first, end, error))
            return false;
    }
    return true;
}

typedef struct {
    PhDigest *digest;
    GHashTable *by_row;
} Digesting;

static bool digest_run(const PhRun *stored, const PhRunKey *key, void *data,
                       G_GNUC_UNUSED GError **error)
{
    const Digesting *digesting = data;
    Run *run = g_hash_table_lookup(digesting->by_row, AS_KEY(key->row));
    if (run)
        run->contents = ph_digest_contents(digesting->digest, stored);
    return true;
}

static bool digest_contents(const Group *group, GError **error)
{
    g_autoptr(PhDigest) digest = ph_digest_new();
    g_autoptr(GHashTable) by_row = g_hash_table_new(NULL, NULL);
    for (Run *run = first_run(group); run < end_of_runs(group); run++)
        g_hash_table_insert(by_row, AS_KEY(run->row), run);
    for (size_t i = 0; i < group->batch_count; i++)
        if (!ph_read_batch(group->store, &group->batches[i].stored, PH_READ_IN_ORDER, digest_run,
                           &(Digesting){digest, by_row}, error))
            return false;
    return true;
}

/* Where the files of such a batch ended is not known, so any part of it may have been one. */
static bool has_many_files(const Batch *batch)
{
    return batch->stored.origin.files && strstr(batch->stored.origin.files, ", ");
}

/* `by_contents` leads to the first run of an unknown input with those contents. */
static void match_unknown_input(GHashTable *by_contents, Run *first, const Run *end)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL); /* contents to the last match */
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    size_t unfinished_batches = 0;
    guint in_common = 0;
    for (Run *run = first; run < end && !run->original; run++) {
        const Run *last = g_hash_table_lookup(taken, AS_KEY(run->contents));
        Run *match =
            last ? last->next_equal : g_hash_table_lookup(by_contents, AS_KEY(run->contents));
        if (!match)
            break;
        g_hash_table_insert(taken, AS_KEY(run->contents), match);
        g_ptr_array_add(matches, match);
        if (!has_many_files(match->batch)) {
            unfinished_batches += match->batch->matched++ == 0;
            unfinished_batches -= match->batch->matched == match->batch->run_count;
        }
        if (unfinished_batches == 0 || run + 1 == end)
            in_common = matches->len;
    }
    for (guint i = 0; i < matches->len; i++) {
        Run *match = matches->pdata[i];
        match->batch->matched = 0;
        if (i < in_common)
            first[i].original = match;
    }
}

static bool match_unknown_inputs(const Group *group, GError **error)
{
    bool has_kind[2] = {false, false};
    for (const Run *run = first_run(group); run < end_of_runs(group); run++)
        has_kind[run->digest != 0] |= !run->original;
    if (!has_kind[0] || !has_kind[1])
        return true;
    if (!digest_contents(group, error))
        return false;
    g_autoptr(GHashTable) by_contents = g_hash_table_new(NULL, NULL);
    for (Run *run = end_of_runs(group); run-- > first_run(group);) {
        if (!run->digest && !run->original) {
            run->next_equal = g_hash_table_lookup(by_contents, AS_KEY(run->contents));
            g_hash_table_insert(by_contents, AS_KEY(run->contents), run);
        }
    }
    for (Run *first = first_run(group), *end = NULL; first < end_of_runs(group); first = end) {
        end = end_of_input(group, first);
        int64_t runs = 0;
        if (first->digest && !find_input(group, end - 1, &runs, error))
            return false;
        /* An input that has lost its start before must not lose more. */
        if (runs == end - first)
            match_unknown_input(by_contents, first, end);
    }
    return true;
}

/* An export has no profiles, and a spreadsheet may have filtered a run's rows. */
static bool complete(const Group *group, const Run *run, const Run *original, GError **error)
{
    PhStore *store = group->store;
    const PhParameter *rows = WITH(INTEGER(run->row), INTEGER(original->row));
    if (!run->digest || !original->digest) {
        if (!ph_sql_run(store,
                        "UPDATE measurement SET run_id = ?2 WHERE run_id = ?1 AND NOT EXISTS"
                        " (SELECT 1 FROM metric CROSS JOIN metric AS named USING (name)"
                        "  CROSS JOIN measurement AS kept ON kept.run_id = ?2"
                        "  AND kept.metric_id = named.id WHERE metric.id = measurement.metric_id)",
                        rows, error))
            return false;
        original->batch->has_gained |= ph_sql_changes(store) > 0;
    }
    int64_t adds_profile = false;
    if (!ph_sql_integer(store,
                        "SELECT 1 FROM cost WHERE run_id = ?1"
                        " AND NOT EXISTS (SELECT 1 FROM cost WHERE run_id = ?2)",
                        rows, &adds_profile, error))
        return false;
    original->batch->has_gained |= adds_profile != 0;
    return ph_sql_run(store,
                      adds_profile ? "UPDATE cost SET run_id = ?2 WHERE run_id = ?1"
                                   : "DELETE FROM cost WHERE run_id = ?1",
                      rows, error);
}

/* A run from an export learns its input from a copy, so that retries of that are recognised. */
static bool adopt_digest(const Group *group, const Run *run, Run *original, GError **error)
{
    if (!run->digest || original->digest || run->uid != original->uid)
        return true;
    original->digest = run->digest;
    original->batch->has_gained = true;
    return ph_sql_run(group->store, "UPDATE run SET digest = ? WHERE id = ?",
                      WITH(INTEGER(run->digest), INTEGER(original->row)), error);
}

/* What the databases that held the run had decided about it; or NULL. */
static const PhExclusion *exclusion_of(const Group *group, const Run *run)
{
    const PhAdded *added = group->added;
    const PhStoredBatch *batch = &run->batch->stored;
    return ph_newer_exclusion(
        batch->row <= added->last_old_batch ? ph_own_exclusion(group->store, run->uid, batch->uid)
                                            : NULL,
        added->exclusions ? g_hash_table_lookup(added->exclusions, AS_KEY(run->row)) : NULL);
}

static bool keep_exclusion(const Group *group, const Run *run, const Run *original, GError **error)
{
    const PhStoredBatch *batch = &run->batch->stored;
    const PhExclusion *exclusion = exclusion_of(group, run);
    const bool names_original =
        exclusion && (exclusion->is_of_batch ? batch->uid == original->batch->stored.uid
                                             : run->uid == original->uid);
    if (exclusion && !names_original &&
        !ph_exclude_retry(group->store, batch->commit, run->uid, run->digest, exclusion, error))
        return false;
    return !run->digest || original->digest ||
           ph_inherit_without_digest(group->store, run->digest, original->uid, error);
}

static bool drop_run(const Group *group, const Run *run, GError **error)
{
    Run *original = run->original;
    while (original->original)
        original = original->original;
    PhWritten *written = &group->added->written;
    const PhParameter *row = WITH(INTEGER(run->row));
    if (!complete(group, run, original, error) || !adopt_digest(group, run, original, error) ||
        !keep_exclusion(group, run, original, error) ||
        !ph_sql_run(group->store, "DELETE FROM measurement WHERE run_id = ?", row, error))
        return false;
    written->values -= MIN(written->values, ph_sql_changes(group->store));
    written->runs -= written->runs > 0;
    /* Rows of one run that a spreadsheet sorted apart are no retry. */
    written->known_runs += run->digest || run->batch != original->batch;
    run->batch->has_lost = true;
    return ph_sql_run(group->store, "DELETE FROM run WHERE id = ?", row, error);
}

/* Copies of one batch, which an export or `remove` can leave with different runs, become one. */
static bool join_batches(const Group *group, GError **error)
{
    g_autoptr(GHashTable) by_uid = g_hash_table_new(NULL, NULL);
    for (Batch *batch = group->batches; batch < group->batches + group->batch_count; batch++) {
        const PhStoredBatch *stored = &batch->stored;
        const PhStoredBatch *earlier = g_hash_table_lookup(by_uid, AS_KEY(stored->uid));
        if (!earlier)
            g_hash_table_insert(by_uid, AS_KEY(stored->uid), (void *)stored);
        else if (!ph_sql_run(group->store, "UPDATE run SET batch_id = ? WHERE batch_id = ?",
                             WITH(INTEGER(earlier->row), INTEGER(stored->row)), error) ||
                 (ph_sql_changes(group->store) > 0 &&
                  !ph_touch_batch(group->store, earlier->row, true, error)))
            return false;
        if ((earlier || batch->has_lost || batch->has_gained) &&
            !ph_touch_batch(group->store, stored->row, batch->has_gained, error))
            return false;
    }
    return true;
}

static bool drop_in_group(Group *group, GError **error)
{
    const PhAdded *added = group->added;
    bool is_affected = added->exclusions != NULL; /* a merge may add only the end of an input */
    for (size_t i = 0; i < group->batch_count; i++)
        is_affected |= group->batches[i].stored.row > added->last_old_batch;
    if (!is_affected || (group->batch_count == 1 && !added->has_many_inputs))
        return true;
    g_autoptr(GArray) runs = group->runs = g_array_new(FALSE, FALSE, sizeof(Run));
    for (size_t i = 0; i < group->batch_count; i++)
        if (!load_runs(group, &group->batches[i], error))
            return false;
    if (runs->len == 0)
        return true;
    match_uids(group);
    if (!match_inputs(group, error) || !match_unknown_inputs(group, error))
        return false;
    for (const Run *run = first_run(group); run < end_of_runs(group); run++)
        if (run->original && !drop_run(group, run, error))
            return false;
    return join_batches(group, error);
}

static bool drop_at_commit(PhStore *store, PhAdded *added, int64_t commit, bool follows_renames,
                           GError **error)
{
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(Batch));
    g_auto(PhQuery) query =
        ph_query(store,
                 SELECT_BATCHES " WHERE commit_id = ? AND experiment IS NULL"
                                " ORDER BY iif(?, current, machine.name), ingested, uid, batch.id",
                 WITH(INTEGER(commit), INTEGER(follows_renames)));
    while (ph_query_next(&query)) {
        Batch batch = {ph_column_batch(&query)};
        batch.machine = batch.stored.machine;
        if (follows_renames)
            batch.machine = ph_current_name(&store->machine_renames, batch.machine,
                                            batch.stored.origin.ingested);
        g_array_append_val(array, batch);
    }
    if (!ph_query_finish(&query, error))
        return false;
    Batch *batches = (Batch *)(void *)array->data;
    for (guint first = 0, end = 0; first < array->len; first = end) {
        while (end < array->len && g_str_equal(batches[end].machine, batches[first].machine))
            end++;
        if (!drop_in_group(&(Group){store, added, commit, batches + first, end - first}, error))
            return false;
    }
    return true;
}

bool ph_drop_retries(PhStore *store, PhAdded *added, GError **error)
{
    /*
     * Machines are taken by their names as ingested, so that it does not matter which renames are
     * known yet. But an export has the current names, so those come second.
     */
    const bool has_renames = store->machine_renames.log->len > 0;
    GHashTableIter commits;
    g_hash_table_iter_init(&commits, added->commits);
    for (void *commit = NULL; g_hash_table_iter_next(&commits, &commit, NULL);)
        if (!drop_at_commit(store, added, FROM_KEY(commit), false, error) ||
            (has_renames && !drop_at_commit(store, added, FROM_KEY(commit), true, error)))
            return false;
    return ph_refresh_batches(store, error) && ph_inherit_exclusions(store, error);
}
