/* What measuring leaves beside the history: experiments, and the outcomes of builds. */
#include "internal.h"

const char ph_put_experiment_sql[] =
    "INSERT OR IGNORE INTO experiment (" EXPERIMENT_COLUMNS ") VALUES (?, ?, ?, ?)";

static bool put_side(PhRowIds *ids, const PhStoredExperiment *experiment, int side, GError **error)
{
    PhStoredBatch batch = {
        .uid = ph_digest_chain(experiment->id, side),
        .commit = side ? experiment->after : experiment->before,
        .machine = experiment->machine,
        .branch = "",
        .cpu = experiment->cpu,
        .origin = {experiment->moment},
        .date = PH_NO_DATE,
        .experiment = experiment->id,
        .side = side,
    };
    if (!ph_insert_batch(ids, &batch, error))
        return false;
    g_autofree PhRunQueue *queue = ph_run_queue_new(ids);
    for (guint i = 0; i < experiment->runs[side]->len; i++) {
        PhRunKey key = {.batch = batch.row,
                        .ingested = experiment->moment,
                        .uid = ph_digest_chain(batch.uid, i),
                        .position = i};
        if (!ph_run_queue_add(queue, experiment->runs[side]->pdata[i], &key, error))
            return false;
    }
    return ph_run_queue_flush(queue, error);
}

bool ph_store_put_experiment(PhStore *store, PhStoredExperiment *experiment, GError **error)
{
    sqlite3_randomness(sizeof experiment->id, &experiment->id);
    experiment->moment = ph_store_moment(store);
    g_autoptr(PhRowIds) ids = ph_row_ids_new(store);
    return ph_sql_run(store, ph_put_experiment_sql,
                      WITH(INTEGER(experiment->id), TEXT(experiment->outer_before),
                           TEXT(experiment->outer_after), INTEGER(experiment->comparisons)),
                      error) &&
           put_side(ids, experiment, 0, error) && put_side(ids, experiment, 1, error) &&
           ph_refresh_batches(store, error);
}

GArray *ph_store_experiments(PhStore *store, GError **error)
{
    g_autoptr(GArray) experiments = g_array_new(FALSE, FALSE, sizeof(PhStoredExperiment));
    g_auto(PhQuery) query = ph_query(
        store,
        "SELECT experiment.uid, older.ingested,"
        " (SELECT name FROM commits WHERE id = older.commit_id),"
        " (SELECT name FROM commits WHERE id = newer.commit_id), outer_before, outer_after,"
        " (SELECT current FROM machine WHERE id = older.machine_id), older.cpu, comparisons"
        " FROM experiment"
        " CROSS JOIN batch AS older ON older.experiment = experiment.uid AND older.side = 0"
        " CROSS JOIN batch AS newer ON newer.experiment = experiment.uid AND newer.side = 1"
        " WHERE coalesce(exclusion(0, older.uid), exclusion(0, newer.uid)) IS NULL ORDER BY 2, 1",
        NULL);
    while (ph_query_next(&query)) {
        const PhStoredExperiment experiment = {
            ph_column_integer(&query, 0),
            ph_column_integer(&query, 1),
            ph_column_text(&query, 2),
            ph_column_text(&query, 3),
            ph_column_optional(&query, 4),
            ph_column_optional(&query, 5),
            ph_column_text(&query, 6),
            ph_column_optional(&query, 7),
            (size_t)MAX(0, ph_column_integer(&query, 8)),
        };
        g_array_append_val(experiments, experiment);
    }
    return ph_query_finish(&query, error) ? g_steal_pointer(&experiments) : NULL;
}

typedef struct {
    const PhStore *store;
    GPtrArray *runs;
} SideRuns;

static bool keep_run(const PhRun *run, const PhRunKey *key, void *data,
                     G_GNUC_UNUSED GError **error)
{
    const SideRuns *side = data;
    PhRun renamed = *run;
    renamed.benchmark =
        ph_current_name(&side->store->benchmark_renames, run->benchmark, key->ingested);
    renamed.machine = ph_current_name(&side->store->machine_renames, run->machine, key->ingested);
    g_ptr_array_add(side->runs, ph_run_copy(&renamed));
    return true;
}

bool ph_store_experiment_runs(PhStore *store, PhStoredExperiment *experiment, GError **error)
{
    g_autoptr(GPtrArray) older = ph_runs_new();
    g_autoptr(GPtrArray) newer = ph_runs_new();
    g_auto(PhQuery) query =
        ph_query(store, SELECT_BATCHES " WHERE experiment = ?", WITH(INTEGER(experiment->id)));
    while (ph_query_next(&query)) {
        const PhStoredBatch batch = ph_column_batch(&query);
        SideRuns side = {store, batch.side ? newer : older};
        if (!ph_read_batch(store, &batch, PH_READ_IN_ORDER, keep_run, &side, error))
            return false;
    }
    if (!ph_query_finish(&query, error))
        return false;
    experiment->runs[0] = g_steal_pointer(&older);
    experiment->runs[1] = g_steal_pointer(&newer);
    return true;
}

const char ph_put_build_sql[] =
    "INSERT INTO build (" BUILD_COLUMNS ") VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
    " SET recorded = ?3, artifacts = ?4, command = ?5, failure = ?6 WHERE ?3 > recorded";

bool ph_store_put_build(PhStore *store, const PhStoredBuild *build, GError **error)
{
    return ph_sql_run(store, ph_put_build_sql,
                      WITH(TEXT(build->commit), TEXT(build->machine),
                           INTEGER(ph_store_moment(store)), TEXT(build->id), TEXT(build->command),
                           TEXT(build->failure)),
                      error);
}

GArray *ph_store_builds(PhStore *store, const char *machine, GError **error)
{
    g_autoptr(GArray) builds = g_array_new(FALSE, FALSE, sizeof(PhStoredBuild));
    /* Beside max(), SQLite takes the other columns from the row that has the maximum. */
    g_auto(PhQuery) query =
        ph_query(store,
                 "SELECT commit_name, current_name(1, machine, recorded) AS current, artifacts,"
                 " command, failure, max(recorded) FROM build WHERE ?1 IS NULL OR current = ?1"
                 " GROUP BY 1, 2",
                 WITH(TEXT(machine ? ph_store_current_machine(store, machine) : NULL)));
    while (ph_query_next(&query)) {
        const PhStoredBuild build = {ph_column_text(&query, 0), ph_column_text(&query, 1),
                                     ph_column_optional(&query, 2), ph_column_optional(&query, 3),
                                     ph_column_optional(&query, 4)};
        g_array_append_val(builds, build);
    }
    return ph_query_finish(&query, error) ? g_steal_pointer(&builds) : NULL;
}
