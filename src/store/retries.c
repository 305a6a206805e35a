/*
 * Dropping the runs that repeat earlier ones. An ingest and a merge both add all that they are
 * given and then come here, which is why merging equals ingesting in turn.
 *
 * Only runs of one commit and machine are compared, in the order in which they were ingested:
 *
 * 1. Runs with one uid are one run, and the earliest batch keeps it.
 * 2. An input that equals or extends an earlier one, or is the start of one, loses the runs that
 *    they have in common. Inputs that start alike and then differ lose nothing.
 * 3. An input loses a start that repeats runs whose own inputs are unknown; see converted.c.
 */
#include "retries.h"

const char ph_put_input_sql[] =
    "INSERT INTO input (commit_id, digest, runs, ingested, contents) SELECT id, ?2, ?3, ?4, ?5"
    " FROM commits WHERE name = ?1 ON CONFLICT DO UPDATE"
    " SET runs = min(runs, ?3), ingested = min(ingested, ?4), contents = ifnull(contents, ?5)"
    " WHERE ?3 < runs OR ?4 < ingested OR contents IS NULL AND ?5 IS NOT NULL";

static bool load_runs(Group *group, Batch *batch, GError **error)
{
    g_auto(PhQuery) query =
        ph_query(group->store,
                 "SELECT run.id, uid, digest, current FROM run"
                 " CROSS JOIN benchmark ON benchmark.id = benchmark_id WHERE batch_id = ?"
                 " ORDER BY (uid | digest) & ~(uid & digest), position",
                 WITH(INTEGER(batch->stored.row)));
    while (ph_query_next(&query)) {
        const Run run = {batch, ph_column_integer(&query, 0), ph_column_integer(&query, 1),
                         ph_column_integer(&query, 2), ph_column_text(&query, 3)};
        g_array_append_val(group->runs, run);
    }
    return ph_query_finish(&query, error);
}

/*
 * Batches of format 1 that start alike have one uid, and once they are joined their moments are
 * lost. So a merge gives a converted run to the batch with the lesser uid, as release 0.1.0 does.
 */
static bool outranks(const Group *group, const Run *run, const Run *earlier)
{
    return is_merge(group->added) && !run->digest && !earlier->digest &&
           run->batch->stored.uid < earlier->batch->stored.uid;
}

static void match_uids(const Group *group)
{
    for (Run *run = first_run(group); run < end_of_runs(group); run++) {
        Run *earlier = g_hash_table_lookup(group->by_uid, AS_KEY(run->uid));
        if (earlier && earlier->benchmark != run->benchmark)
            continue;
        if (earlier && outranks(group, run, earlier))
            earlier->original = run;
        else
            run->original = earlier;
        if (!run->original)
            g_hash_table_insert(group->by_uid, AS_KEY(run->uid), run);
    }
}

static bool match_input(const Group *group, GHashTable *by_digest, Run *first, Run *end,
                        GError **error)
{
    int64_t is_in_common = false;
    for (Run *run = end; run-- > first;) {
        Run *earlier = g_hash_table_lookup(by_digest, AS_KEY(run->digest));
        if (earlier && !is_in_common && !find_input(group, run, run->digest, &is_in_common, error))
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
    return !exclusion || names_original ||
           ph_exclude_retry(group->store, batch->commit, run->uid, run->digest, exclusion, error);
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

/* Had the converted run come first, this run's excluded retries might have been dropped for it. */
static bool pass_to_converted_runs(const Group *group, GError **error)
{
    for (const Run *run = first_run(group); run < end_of_runs(group); run++)
        if (run->converted &&
            !ph_inherit_without_digest(group->store, run->digest, run->converted->uid, error))
            return false;
    return true;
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
    bool is_affected = is_merge(added); /* a merge may add only the end of an input */
    for (size_t i = 0; i < group->batch_count; i++)
        is_affected |= is_added(added, &group->batches[i]);
    if (!is_affected || (group->batch_count == 1 && !added->has_many_inputs))
        return true;
    g_autoptr(GArray) runs = group->runs = g_array_new(FALSE, FALSE, sizeof(Run));
    for (size_t i = 0; i < group->batch_count; i++)
        if (!load_runs(group, &group->batches[i], error))
            return false;
    if (runs->len == 0)
        return true;
    g_autoptr(GHashTable) by_uid = g_hash_table_new(NULL, NULL);
    group->by_uid = by_uid;
    match_uids(group);
    if (!match_inputs(group, error) || !ph_match_converted_runs(group, error))
        return false;
    for (const Run *run = first_run(group); run < end_of_runs(group); run++)
        if (run->original && !drop_run(group, run, error))
            return false;
    return pass_to_converted_runs(group, error) && join_batches(group, error);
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
