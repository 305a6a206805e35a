/*
 * Renames of benchmarks and machines. They apply in the order in which they were decided, each to
 * whatever had the name then. Results that arrive under a name which a rename has freed follow that
 * rename, until another rename puts the name to new use.
 */
#include "internal.h"

#include "perfhist/multimap.h"

/* The SQL for one kind of name, in which ?1 is a name as ingested. */
typedef struct {
    const char *kind;
    const char *count_rows, *set_current; /* to ?2 */
    const char *add_row;                  /* with the current name ?2 */
    const char *move_results;             /* to that row, if ingested after ?3 and by ?4 */
    const char *delete_unused;
} NameTable;

static const NameTable benchmarks = {
    "rename-benchmark",
    "SELECT count(*) FROM benchmark WHERE name = ?1",
    "UPDATE benchmark SET current = ?2 WHERE name = ?1 AND current != ?2",
    "INSERT OR IGNORE INTO benchmark (name, current) VALUES (?1, ?2)",
    "UPDATE run SET benchmark_id = (SELECT id FROM benchmark WHERE name = ?1 AND current = ?2)"
    " WHERE batch_id IN (SELECT id FROM batch WHERE ingested > ?3 AND ingested <= ?4)"
    " AND benchmark_id IN (SELECT id FROM benchmark WHERE name = ?1 AND current != ?2)",
    "DELETE FROM benchmark WHERE name = ?1 AND NOT EXISTS (SELECT 1 FROM batch CROSS JOIN run"
    " ON batch_id = batch.id AND benchmark_id = benchmark.id)",
};

static const NameTable machines = {
    "rename-machine",
    "SELECT count(*) FROM machine WHERE name = ?1",
    "UPDATE machine SET current = ?2 WHERE name = ?1 AND current != ?2",
    "INSERT OR IGNORE INTO machine (name, current) VALUES (?1, ?2)",
    "UPDATE batch SET machine_id = (SELECT id FROM machine WHERE name = ?1 AND current = ?2)"
    " WHERE ingested > ?3 AND ingested <= ?4"
    " AND machine_id IN (SELECT id FROM machine WHERE name = ?1 AND current != ?2)",
    "DELETE FROM machine WHERE name = ?1 AND id NOT IN (SELECT machine_id FROM batch)",
};

void ph_renames_init(PhRenames *renames)
{
    renames->log = g_ptr_array_new_with_free_func(g_free);
    renames->events = ph_multimap_new(g_str_hash, g_str_equal);
}

void ph_renames_clear(PhRenames *renames)
{
    g_ptr_array_unref(renames->log);
    g_hash_table_unref(renames->events);
}

static bool frees(const PhRename *rename, const char *name)
{
    return g_str_equal(rename->from, name);
}

/*
 * An undoing cancels the name's newest rename. So does a second rename of a name that is free,
 * which happens when two databases rename it independently.
 */
static void replay(PhRenames *renames, PhRename *rename)
{
    GPtrArray *events = ph_multimap_values(renames->events, rename->from);
    guint end = events->len;
    while (!rename->to && end > 0 && !frees(events->pdata[end - 1], rename->from))
        end--;
    if (end > 0 && frees(events->pdata[end - 1], rename->from)) {
        PhRename *cancelled = g_ptr_array_remove_index(events, end - 1);
        g_ptr_array_remove(ph_multimap_values(renames->events, cancelled->to), cancelled);
    }
    if (rename->to) {
        g_ptr_array_add(events, rename);
        g_ptr_array_add(ph_multimap_values(renames->events, rename->to), rename);
    }
}

static bool load(PhStore *store, const NameTable *table, PhRenames *renames, GError **error)
{
    g_hash_table_remove_all(renames->events);
    g_ptr_array_set_size(renames->log, 0);
    g_auto(PhQuery) query = ph_query(store,
                                     "SELECT target, outcome, decided, uid FROM decision"
                                     " WHERE kind = ? AND outcome IS NOT target ORDER BY 3, 4",
                                     WITH(TEXT(table->kind)));
    while (ph_query_next(&query)) {
        PhRename *rename = g_new(PhRename, 1);
        *rename = (PhRename){ph_column_text(&query, 0), ph_column_optional(&query, 1),
                             ph_column_integer(&query, 2), ph_column_integer(&query, 3)};
        g_ptr_array_add(renames->log, rename);
        replay(renames, rename);
    }
    return ph_query_finish(&query, error);
}

bool ph_load_renames(PhStore *store, GError **error)
{
    return load(store, &benchmarks, &store->benchmark_renames, error) &&
           load(store, &machines, &store->machine_renames, error);
}

const char *ph_current_name(const PhRenames *renames, const char *name, int64_t moment)
{
    const GPtrArray *events =
        renames->log->len > 0 ? g_hash_table_lookup(renames->events, name) : NULL;
    if (!events)
        return name;
    /* Start at the last event before the moment, as that may have freed the name. */
    guint next = 0;
    while (next + 1 < events->len && ((const PhRename *)events->pdata[next + 1])->decided < moment)
        next++;
    for (; next < events->len; next++) {
        const PhRename *rename = events->pdata[next];
        if (frees(rename, name)) {
            name = rename->to;
            events = g_hash_table_lookup(renames->events, name);
            g_ptr_array_find((GPtrArray *)events, rename, &next);
        }
    }
    return name;
}

const char *ph_store_current_machine(const PhStore *store, const char *name)
{
    return ph_current_name(&store->machine_renames, name, PH_NOW);
}

bool ph_store_benchmark_matched(const PhStore *store, const char *benchmark, const char *glob,
                                int64_t moment)
{
    const PhRenames *renames = &store->benchmark_renames;
    g_autoptr(GPtrArray) names = g_ptr_array_new(); /* its own, and all that lead to that */
    g_ptr_array_add(names, (void *)benchmark);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_pattern_match_simple(glob, name) &&
            g_str_equal(ph_current_name(renames, name, moment), benchmark))
            return true;
        const GPtrArray *events = g_hash_table_lookup(renames->events, name);
        for (guint j = 0; events && j < events->len; j++) {
            const char *former = ((const PhRename *)events->pdata[j])->from;
            if (!g_ptr_array_find_with_equal_func(names, former, g_str_equal, NULL))
                g_ptr_array_add(names, (void *)former);
        }
    }
    return false;
}

static bool has_rename(const PhRenames *renames, const char *from, int64_t uid)
{
    const GPtrArray *events = g_hash_table_lookup(renames->events, from);
    for (guint i = 0; events && i < events->len; i++)
        if (((const PhRename *)events->pdata[i])->uid == uid)
            return true;
    return false;
}

bool ph_rename_is_in_force(const PhStore *store, const char *from, int64_t uid)
{
    return has_rename(&store->benchmark_renames, from, uid) ||
           has_rename(&store->machine_renames, from, uid);
}

/* Gives the results of each period between two of the name's renames to the row that they mean. */
static bool divide_results(PhStore *store, const NameTable *table, const PhRenames *renames,
                           const char *name, GError **error)
{
    const GPtrArray *events = g_hash_table_lookup(renames->events, name);
    int64_t start = INT64_MIN;
    for (guint i = 0; i <= events->len; i++) {
        const int64_t end =
            i < events->len ? ((const PhRename *)events->pdata[i])->decided : PH_NOW;
        const PhParameter *period = WITH(TEXT(name), TEXT(ph_current_name(renames, name, end)),
                                         INTEGER(start), INTEGER(end));
        if (!ph_sql_run(store, table->add_row, period, error) ||
            !ph_sql_run(store, table->move_results, period, error))
            return false;
        start = end;
    }
    return ph_sql_run(store, table->delete_unused, WITH(TEXT(name)), error);
}

static bool apply_to_name(PhStore *store, const NameTable *table, const PhRenames *renames,
                          const char *name, GError **error)
{
    const GPtrArray *events = g_hash_table_lookup(renames->events, name);
    const char *current = ph_current_name(renames, name, PH_NOW);
    bool has_one_meaning = true;
    for (guint i = 0; i < events->len; i++) {
        const PhRename *rename = events->pdata[i];
        has_one_meaning &= g_str_equal(ph_current_name(renames, name, rename->decided), current);
    }
    int64_t rows = 0;
    if (!ph_sql_integer(store, table->count_rows, WITH(TEXT(name)), &rows, error))
        return false;
    if (rows == 0 || (rows == 1 && has_one_meaning))
        return ph_sql_run(store, table->set_current, WITH(TEXT(name), TEXT(current)), error);
    return divide_results(store, table, renames, name, error);
}

static bool apply(PhStore *store, const NameTable *table, const PhRenames *renames, GError **error)
{
    GHashTableIter names;
    g_hash_table_iter_init(&names, renames->events);
    for (void *name = NULL; g_hash_table_iter_next(&names, &name, NULL);)
        if (!apply_to_name(store, table, renames, name, error))
            return false;
    return true;
}

bool ph_apply_renames(PhStore *store, GError **error)
{
    return apply(store, &benchmarks, &store->benchmark_renames, error) &&
           apply(store, &machines, &store->machine_renames, error);
}

bool ph_store_rename_overlap(PhStore *store, const PhDecision *rename, int64_t *commits,
                             GError **error)
{
    return ph_sql_integer(
        store,
        "SELECT count(DISTINCT commit_id) FROM (SELECT commit_id FROM"
        " (SELECT commit_id, iif(?3, machine.current, benchmark.current) AS renamed,"
        "   iif(?3, benchmark.current, machine.current) AS other"
        "  FROM run CROSS JOIN benchmark ON benchmark.id = benchmark_id"
        "  CROSS JOIN batch ON batch.id = batch_id CROSS JOIN machine ON machine.id = machine_id)"
        " WHERE renamed IN (?1, ?2) GROUP BY commit_id, other HAVING min(renamed) != max(renamed))",
        WITH(TEXT(rename->target), TEXT(rename->outcome),
             INTEGER(rename->kind == PH_DECISION_RENAME_MACHINE)),
        commits, error);
}
