/*
 * Batches' rows. Two copies of a batch with equal fingerprints hold the same runs, so a merge can
 * pass over one without reading it. Whatever changes a batch's runs must touch the batch.
 */
#include "internal.h"

PhStoredBatch ph_column_batch(const PhQuery *query)
{
    return (PhStoredBatch){
        .uid = ph_column_integer(query, 0),
        .commit = ph_column_text(query, 1),
        .machine = ph_column_text(query, 2),
        .branch = ph_column_text(query, 3),
        .cpu = ph_column_optional(query, 4),
        .origin = {ph_column_integer(query, 5), ph_column_optional(query, 6),
                   ph_column_optional(query, 7)},
        .date = ph_column_is_null(query, 8) ? PH_NO_DATE : ph_column_integer(query, 8),
        .fingerprint = ph_column_integer(query, 9),
        .experiment = ph_column_integer(query, 10),
        .side = ph_column_integer(query, 11),
        .unsupported = ph_column_optional(query, 12),
        .gains = ph_column_integer(query, 13),
        .row = ph_column_integer(query, 14),
    };
}

bool ph_insert_batch(PhRowIds *ids, PhStoredBatch *batch, GError **error)
{
    const PhOrigin *origin = &batch->origin;
    int64_t commit = 0;
    int64_t machine = 0;
    if (!ph_commit_row(ids, batch->commit, &commit, error) ||
        !ph_machine_row(ids, batch->machine, origin->ingested, &machine, error) ||
        !ph_sql_run(
            ids->store,
            "INSERT OR FAIL INTO batch (commit_id, machine_id, uid, branch, cpu, ingested,"
            " files, job, date, fingerprint, experiment, side, unsupported)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), ?, ?)",
            WITH(INTEGER(commit), INTEGER(machine), INTEGER(batch->uid), TEXT(batch->branch),
                 TEXT(batch->cpu), INTEGER(origin->ingested), TEXT(origin->files),
                 TEXT(origin->job), batch->date == PH_NO_DATE ? NO_VALUE : INTEGER(batch->date),
                 INTEGER(batch->fingerprint), INTEGER(batch->experiment),
                 batch->experiment ? INTEGER(batch->side) : NO_VALUE, TEXT(batch->unsupported)),
            error))
        return false;
    batch->row = sqlite3_last_insert_rowid(ids->store->db);
    return true;
}

bool ph_store_unsupported(PhStore *store, const char *machine, char **events, GError **error)
{
    g_auto(PhQuery) query =
        ph_query(store,
                 "SELECT unsupported FROM batch WHERE machine_id IN (SELECT id FROM machine"
                 " WHERE current = ?) AND unsupported IS NOT NULL ORDER BY ingested DESC LIMIT 1",
                 WITH(TEXT(machine)));
    *events = ph_query_next(&query) ? g_strdup(ph_column_text(&query, 0)) : NULL;
    return ph_query_finish(&query, error);
}

bool ph_last_batch_row(PhStore *store, int64_t *row, GError **error)
{
    return ph_sql_integer(store, "SELECT max(id) FROM batch", NULL, row, error);
}

bool ph_touch_batch(PhStore *store, int64_t row, bool has_gained, GError **error)
{
    return ph_sql_run(store, "UPDATE batch SET fingerprint = NULL, gains = gains + ? WHERE id = ?",
                      WITH(INTEGER(has_gained), INTEGER(row)), error);
}

bool ph_refresh_batches(PhStore *store, GError **error)
{
    /* The masks keep the sum from overflowing. */
    return ph_sql_run(store,
                      "DELETE FROM batch WHERE fingerprint IS NULL"
                      " AND NOT EXISTS (SELECT 1 FROM run WHERE batch_id = batch.id)",
                      NULL, error) &&
           ph_sql_run(store,
                      "UPDATE batch SET (date, fingerprint) = (SELECT min(run.date),"
                      "  1 + sum((run.uid & 0xffffff) * (1 + (position & 0xff)"
                      "   + (digest IS NOT NULL)"
                      "   + (SELECT count(*) & 0xfff FROM measurement WHERE run_id = run.id)"
                      "   + EXISTS (SELECT 1 FROM cost WHERE run_id = run.id)))"
                      "  FROM run WHERE batch_id = batch.id) WHERE fingerprint IS NULL",
                      NULL, error);
}
