/*
 * Recognising retries of runs that were converted from format 1 or from an export. Their inputs are
 * unknown, so only their contents can be compared.
 *
 * An input loses its first runs if they all equal converted ones, and an input or a converted batch
 * ended at the last of them. More runs and more inputs can only lengthen that start, so the order
 * of merges does not matter. But a merge moves runs between batches and drops such starts, so the
 * table `input` remembers where the batches ended and what the starts held.
 */
#include "retries.h"

typedef struct {
    const Group *group;
    PhDigest *digest;
    GHashTable *by_row;
    GHashTable *counts;         /* contents to the number of converted runs that have them */
    GHashTable *converted_runs; /* by their contents, chained with their ordinal among equal runs */
    GHashTable *contents;       /* by digest, also of runs that were dropped for converted ones */
    bool has_cut_input;         /* some input loses its start but not its end */
} Index;

/* How often the key was counted before. */
static int64_t count(GHashTable *counts, int64_t key)
{
    const int64_t before = FROM_KEY(g_hash_table_lookup(counts, AS_KEY(key)));
    g_hash_table_insert(counts, AS_KEY(key), AS_KEY(before + 1));
    return before;
}

static bool index_run(const PhRun *stored, const PhRunKey *key, void *data,
                      G_GNUC_UNUSED GError **error)
{
    const Index *index = data;
    Run *run = g_hash_table_lookup(index->by_row, AS_KEY(key->row));
    if (!run)
        return true;
    run->contents = ph_digest_contents(index->digest, stored);
    if (run->digest) {
        g_hash_table_insert(index->contents, AS_KEY(run->digest), AS_KEY(run->contents));
    } else if (!run->original) {
        /* Merges reorder equal runs, but a uid from format 1 tells which is which. */
        const int64_t ordinal = count(index->counts, run->contents);
        Run *converted = g_hash_table_lookup(
            index->group->by_uid, AS_KEY(ph_digest_format_1_uid(index->digest, stored, ordinal)));
        g_hash_table_insert(index->converted_runs, AS_KEY(ph_digest_chain(run->contents, ordinal)),
                            converted && !converted->digest ? converted : run);
    }
    return true;
}

static bool fill_index(Index *index, GError **error)
{
    const Group *group = index->group;
    for (Run *run = first_run(group); run < end_of_runs(group); run++)
        g_hash_table_insert(index->by_row, AS_KEY(run->row), run);
    for (size_t i = 0; i < group->batch_count; i++)
        if (!ph_read_batch(group->store, &group->batches[i].stored, PH_READ_IN_ORDER, index_run,
                           index, error))
            return false;
    g_auto(PhQuery) query =
        ph_query(group->store,
                 "SELECT digest, contents FROM input WHERE commit_id = ? AND contents NOT NULL",
                 WITH(INTEGER(group->commit)));
    while (ph_query_next(&query))
        g_hash_table_insert(index->contents, AS_KEY(ph_column_integer(&query, 0)),
                            AS_KEY(ph_column_integer(&query, 1)));
    return ph_query_finish(&query, error);
}

static Run *next_converted_run(const Index *index, GHashTable *counts, int64_t contents)
{
    return g_hash_table_lookup(index->converted_runs,
                               AS_KEY(ph_digest_chain(contents, count(counts, contents))));
}

/* Whether the `lost` runs that came before `first` in its input all equal converted ones. */
static bool match_lost_start(const Index *index, GHashTable *counts, const Run *first, int64_t lost)
{
    int64_t digest = first->digest;
    for (int64_t contents = first->contents; lost > 0; lost--) {
        digest = ph_digest_unchain(digest, contents);
        contents = FROM_KEY(g_hash_table_lookup(index->contents, AS_KEY(digest)));
        if (!next_converted_run(index, counts, contents))
            return false;
    }
    return true;
}

/* Whether an input, or a converted batch of at most `length` runs, ended with this run. */
static bool is_an_end(const Group *group, const Run *run, int64_t length, bool *is_end,
                      GError **error)
{
    int64_t runs = 0;
    int64_t converted_runs = 0;
    if (!find_input(group, run, run->digest, &runs, error) ||
        !find_input(group, run, run->converted->uid, &converted_runs, error))
        return false;
    /* Where each of a batch's several files ended is not known, so any run may have been last. */
    const char *files = run->converted->batch->stored.origin.files;
    *is_end =
        runs || (converted_runs && converted_runs <= length) || (files && strstr(files, ", "));
    return true;
}

/* A converted run is kept for its id, but an ingest never drops a run that was stored before. */
static void mark_retry(const PhAdded *added, Run *run)
{
    if (is_merge(added) || is_added(added, run->batch))
        run->original = run->converted;
    else if (is_added(added, run->converted->batch) && !run->converted->original)
        run->converted->original = run;
}

static bool match_start(Index *index, Run *first, Run *end, GError **error)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    int64_t runs = 0;
    if (!find_input(index->group, end - 1, end[-1].digest, &runs, error))
        return false;
    if (runs < end - first || !match_lost_start(index, counts, first, runs - (end - first)))
        return true;
    Run *run = first;
    while (run < end && (run->converted = next_converted_run(index, counts, run->contents)))
        run++;
    bool is_retry = false;
    while (run-- > first) {
        if (!is_retry && !is_an_end(index->group, run, runs - (end - 1 - run), &is_retry, error))
            return false;
        if (is_retry && !run->original)
            mark_retry(index->group->added, run);
    }
    index->has_cut_input |= (is_retry || runs > end - first) && !end[-1].original;
    return true;
}

/* A later merge may bring converted runs for the rest of a cut input, which needs its start. */
static bool record_lost_starts(const Group *group, GError **error)
{
    for (const Run *run = first_run(group); run < end_of_runs(group); run++)
        if (run->converted && run->original == run->converted &&
            !ph_sql_run(group->store, ph_put_input_sql,
                        WITH(TEXT(run->batch->stored.commit), INTEGER(run->digest),
                             INTEGER(INT64_MAX), INTEGER(INT64_MAX), INTEGER(run->contents)),
                        error))
            return false;
    return true;
}

bool ph_match_converted_runs(const Group *group, GError **error)
{
    bool has_kind[2] = {false, false};
    for (const Run *run = first_run(group); run < end_of_runs(group); run++)
        has_kind[run->digest != 0] |= !run->original;
    if (!has_kind[0] || !has_kind[1])
        return true;
    g_autoptr(PhDigest) digest = ph_digest_new();
    g_autoptr(GHashTable) by_row = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) converted_runs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) contents = g_hash_table_new(NULL, NULL);
    Index index = {group, digest, by_row, counts, converted_runs, contents};
    if (!fill_index(&index, error))
        return false;
    for (Run *first = first_run(group), *end = NULL; first < end_of_runs(group); first = end) {
        end = end_of_input(group, first);
        if (first->digest && !match_start(&index, first, end, error))
            return false;
    }
    return !index.has_cut_input || record_lost_starts(group, error);
}
