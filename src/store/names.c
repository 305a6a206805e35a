/* The queries whose answer is a list of names. */
#include "internal.h"

static const char *const queries[] = {
    [PH_NAMES_BENCHMARKS] = "SELECT DISTINCT current FROM benchmark ORDER BY 1",
    [PH_NAMES_MACHINES] = "SELECT DISTINCT current FROM machine ORDER BY 1",
    [PH_NAMES_METRICS] = "SELECT DISTINCT name FROM metric ORDER BY 1",
    [PH_NAMES_BRANCHES] = "SELECT name FROM branch ORDER BY 1",
    [PH_NAMES_LABELS] = "SELECT name FROM commits WHERE NOT in_git",
    [PH_NAMES_MISSING_PARENTS] =
        "SELECT parent FROM commits AS child"
        " WHERE date >= coalesce((SELECT date FROM commits WHERE name = ?), (" OLDEST_MEASURED_DATE
        "))"
        " AND parent IS NOT NULL"
        " AND NOT EXISTS (SELECT 1 FROM commits WHERE name = child.parent AND in_git) GROUP BY "
        "parent",
    /* 'g' sorts after every hexadecimal digit. */
    [PH_NAMES_WITH_PREFIX] =
        "SELECT name FROM commits WHERE name >= ?1 AND name < ?1 || 'g' LIMIT 2",
    [PH_NAMES_TIP_OF] =
        "SELECT commits.name FROM branch CROSS JOIN commits ON id = tip WHERE branch.name = ?",
    [PH_NAMES_COMMITS_ON] = "SELECT name FROM commit_branch CROSS JOIN commits ON id = commit_id"
                            " WHERE branch = ?",
    [PH_NAMES_BRANCHES_AT] =
        "SELECT branch FROM commits CROSS JOIN commit_branch ON commit_id = id WHERE name = ?",
    [PH_NAMES_MACHINES_AT] =
        "SELECT current FROM commits CROSS JOIN batch ON batch.commit_id = commits.id"
        " CROSS JOIN machine ON machine.id = machine_id WHERE commits.name = ?"
        " AND (NOT EXISTS (SELECT 1 FROM decision WHERE kind = 'exclude')"
        "  OR EXISTS (SELECT 1 FROM run WHERE run.commit_id = commits.id AND batch_id = batch.id"
        "   AND exclusion(run.uid, batch.uid) IS NULL)) GROUP BY machine_id",
    [PH_NAMES_NEWEST_WITH] =
        "SELECT commits.name FROM commits WHERE EXISTS (SELECT 1 FROM benchmark"
        " CROSS JOIN run ON commit_id = commits.id AND benchmark_id = benchmark.id"
        " WHERE current = ?) ORDER BY date DESC, arrival DESC LIMIT 1",
    [PH_NAMES_LAST_CPU_OF] =
        "SELECT cpu FROM batch WHERE machine_id = (SELECT id FROM machine WHERE name = ?)"
        " AND cpu IS NOT NULL ORDER BY ingested DESC LIMIT 1",
    [PH_NAMES_RUNS_AND_BATCHES] =
        "SELECT DISTINCT id FROM (SELECT printf('b%016x', uid) AS id FROM batch UNION ALL"
        " SELECT printf('r%016x', uid) FROM run) WHERE substr(id, 1, length(?1)) = ?1 LIMIT 2",
};

GPtrArray *ph_store_names(PhStore *store, PhNames which, const char *argument, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_auto(PhQuery) query = ph_query(store, queries[which], WITH(TEXT(argument)));
    while (ph_query_next(&query))
        g_ptr_array_add(names, (void *)ph_column_text(&query, 0));
    return ph_query_finish(&query, error) ? g_steal_pointer(&names) : NULL;
}
