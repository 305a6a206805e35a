/* Deleting runs, and whatever only they used. */
#include "internal.h"

bool ph_store_extent(PhStore *store, const PhFilter *filter, PhExtent *extent, GError **error)
{
    g_auto(PhQuery) query = ph_query_filtered(
        store,
        "SELECT count(*), count(DISTINCT commits.id),"
        " count(DISTINCT benchmark.current), count(DISTINCT machine.current)" FILTERED_RUNS,
        filter, 0);
    if (ph_query_next(&query))
        *extent =
            (PhExtent){(size_t)ph_column_integer(&query, 0), (size_t)ph_column_integer(&query, 1),
                       (size_t)ph_column_integer(&query, 2), (size_t)ph_column_integer(&query, 3)};
    return ph_query_finish(&query, error);
}

bool ph_delete_empty_batches(PhStore *store, GError **error)
{
    return ph_sql_script(store, "DELETE FROM batch WHERE id NOT IN (SELECT batch_id FROM run)",
                         error);
}

/* Git's commits stay, as they are the ancestry of the rest. */
static const char delete_unused[] =
    "DELETE FROM benchmark WHERE id NOT IN (SELECT benchmark_id FROM run);"
    "DELETE FROM machine WHERE id NOT IN (SELECT machine_id FROM batch);"
    "DELETE FROM metric"
    " WHERE id NOT IN (SELECT metric_id FROM measurement UNION SELECT metric_id FROM cost);"
    "DELETE FROM place WHERE id NOT IN (SELECT place_id FROM cost);"
    "DELETE FROM commit_branch WHERE commit_id NOT IN (SELECT commit_id FROM batch);"
    "DELETE FROM branch WHERE name NOT IN (SELECT branch FROM commit_branch);"
    "UPDATE branch SET tip = (SELECT id FROM commit_branch JOIN commits ON id = commit_id"
    "  WHERE commit_branch.branch = branch.name ORDER BY date DESC, arrival DESC LIMIT 1)"
    " WHERE tip NOT IN (SELECT commit_id FROM batch);"
    "DELETE FROM commits WHERE NOT in_git AND id NOT IN (SELECT commit_id FROM batch);";

bool ph_store_remove(PhStore *store, const PhFilter *filter, GError **error)
{
    static const char *const deletions[] = {
        "DELETE FROM measurement WHERE run_id IN (SELECT run.id" FILTERED_RUNS ")",
        "DELETE FROM cost WHERE run_id IN (SELECT run.id" FILTERED_RUNS ")",
        "DELETE FROM run WHERE id IN (SELECT run.id" FILTERED_RUNS ")",
    };
    if (!ph_store_verify(store, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(deletions); i++) {
        g_auto(PhQuery) query = ph_query_filtered(store, deletions[i], filter, 0);
        ph_query_next(&query);
        if (!ph_query_finish(&query, error))
            return false;
    }
    return ph_delete_empty_batches(store, error) && ph_sql_script(store, delete_unused, error);
}
