/*
 * Copying rows and batches from one database to another, for a merge, a push or a pull. Every rule
 * is symmetric, so the order of copies does not matter.
 */
#include "internal.h"

#define MOST_COLUMNS 16

/* The columns of `select` are the parameters of `put`. */
static const struct {
    const char *select, *put;
} tables[PH_TABLE_COUNT] = {
    [PH_TABLE_COMMITS] = {"SELECT " COMMIT_COLUMNS " FROM commits", ph_put_commit_sql},
    [PH_TABLE_TAGS] =
        {"SELECT commit_name, name, recorded FROM tag",
         "INSERT INTO tag (commit_name, name, recorded) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE"
         " SET commit_name = ?1, recorded = ?3"
         " WHERE (?3, ifnull(?1, '')) > (recorded, ifnull(commit_name, ''))"},
    [PH_TABLE_BRANCHES] =
        {"SELECT name, branch FROM commit_branch CROSS JOIN commits ON id = commit_id",
         "INSERT OR IGNORE INTO commit_branch (commit_id, branch) SELECT id, ?2 FROM commits"
         " WHERE name = ?1"},
    [PH_TABLE_INPUTS] = {"SELECT name, digest, runs, ingested, contents FROM input"
                         " CROSS JOIN commits ON id = commit_id",
                         ph_put_input_sql},
    [PH_TABLE_BUILDS] = {"SELECT " BUILD_COLUMNS " FROM build", ph_put_build_sql},
    [PH_TABLE_DECISIONS] = {"SELECT " DECISION_COLUMNS " FROM decision WHERE NOT " IS_INHERITED,
                            ph_put_decision_sql},
};

bool ph_copy_begin(PhCopy *copy, PhStore *store, GError **error)
{
    *copy = (PhCopy){
        .store = store,
        .rows = ph_row_ids_new(store),
        .added = {.commits = g_hash_table_new(NULL, NULL),
                  .exclusions = g_hash_table_new_full(NULL, NULL, NULL, g_free)},
    };
    copy->queue = ph_run_queue_new(copy->rows);
    return ph_last_batch_row(store, &copy->added.last_old_batch, error);
}

void ph_copy_clear(PhCopy *copy)
{
    g_clear_pointer(&copy->queue, g_free);
    g_clear_pointer(&copy->rows, ph_row_ids_free);
    g_clear_pointer(&copy->added.commits, g_hash_table_unref);
    g_clear_pointer(&copy->added.exclusions, g_hash_table_unref);
}

PhQuery ph_query_table(PhStore *source, PhCopiedTable table)
{
    return ph_query(source, tables[table].select, NULL);
}

static bool note_commit(PhCopy *copy, const char *name, GError **error)
{
    int64_t commit = 0;
    if (!ph_commit_row(copy->rows, name, &commit, error))
        return false;
    g_hash_table_add(copy->added.commits, AS_KEY(commit));
    return true;
}

static bool put_row(PhStore *store, const char *put, const PhQuery *row, GError **error)
{
    PhParameter columns[MOST_COLUMNS + 1] = {0};
    for (int i = 0; i < sqlite3_column_count(row->statement); i++)
        columns[i] = COLUMN(row, i);
    return ph_sql_run(store, put, columns, error);
}

bool ph_copy_row(PhCopy *copy, PhCopiedTable table, const PhQuery *row, GError **error)
{
    if (!put_row(copy->store, tables[table].put, row, error))
        return false;
    if (ph_sql_changes(copy->store) == 0)
        return true;
    /* Any of a branch's commits serves as its tip, until the caller chooses. */
    if (table == PH_TABLE_BRANCHES)
        return ph_store_put_tip(copy->store, ph_column_text(row, 1), ph_column_text(row, 0), error);
    return table != PH_TABLE_INPUTS || note_commit(copy, ph_column_text(row, 0), error);
}

void ph_copy_exclusion(PhCopy *copy, const PhExclusion *exclusion, int64_t run_row)
{
    const PhExclusion *known = g_hash_table_lookup(copy->added.exclusions, AS_KEY(run_row));
    if (ph_newer_exclusion(exclusion, known) == known)
        return;
    PhExclusion *kept = g_memdup2(exclusion, sizeof *exclusion);
    if (kept->reason)
        kept->reason = g_string_chunk_insert_const(copy->store->strings, kept->reason);
    g_hash_table_insert(copy->added.exclusions, AS_KEY(run_row), kept);
}

typedef struct {
    PhCopy *copy;
    const PhStore *source;
    const PhStoredBatch *batch; /* the new one */
} Destination;

static bool copy_run(const PhRun *run, const PhRunKey *key, void *data, GError **error)
{
    const Destination *to = data;
    PhAdded *added = &to->copy->added;
    PhRunKey new_key = *key;
    new_key.batch = to->batch->row;
    if (!ph_run_queue_add(to->copy->queue, run, &new_key, error))
        return false;
    added->written.runs++;
    added->written.values += run->values->len;
    ph_copy_exclusion(to->copy, ph_own_exclusion(to->source, key->uid, to->batch->uid),
                      new_key.row);
    return true;
}

static bool copy_experiment(PhCopy *copy, PhStore *source, int64_t uid, GError **error)
{
    g_auto(PhQuery) row = ph_query(
        source, "SELECT " EXPERIMENT_COLUMNS " FROM experiment WHERE uid = ?", WITH(INTEGER(uid)));
    return ph_query_next(&row) ? put_row(copy->store, ph_put_experiment_sql, &row, error)
                               : ph_query_fail_missing(&row, "an experiment is missing", error);
}

bool ph_copy_batch(PhCopy *copy, PhStore *source, const PhStoredBatch *batch, GError **error)
{
    PhStoredBatch new_batch = *batch;
    return note_commit(copy, batch->commit, error) &&
           (!batch->experiment || copy_experiment(copy, source, batch->experiment, error)) &&
           ph_insert_batch(copy->rows, &new_batch, error) &&
           ph_read_batch(source, batch, PH_READ_VALUES, copy_run,
                         &(Destination){copy, source, &new_batch}, error);
}
