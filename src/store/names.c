/* The queries whose answer is a name, or a list of names. */
#include "internal.h"

/* Each name is listed once. */
static GPtrArray *list(PhStore *store, const char *sql, const char *argument, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(PhQuery) query = ph_query(store, sql, WITH(TEXT(argument)));
    while (ph_query_next(&query)) {
        void *name = (void *)ph_column_text(&query, 0);
        if (g_hash_table_add(seen, name))
            g_ptr_array_add(names, name);
    }
    return ph_query_finish(&query, error) ? g_steal_pointer(&names) : NULL;
}

static bool first(PhStore *store, const char *sql, const char *argument, const char **name,
                  GError **error)
{
    g_auto(PhQuery) query = ph_query(store, sql, WITH(TEXT(argument)));
    *name = ph_query_next(&query) ? ph_column_text(&query, 0) : NULL;
    return ph_query_finish(&query, error);
}

GPtrArray *ph_store_names(PhStore *store, PhNames which, GError **error)
{
    static const char *const queries[] = {
        [PH_NAMES_BENCHMARKS] = "SELECT current FROM benchmark ORDER BY 1",
        [PH_NAMES_MACHINES] = "SELECT current FROM machine ORDER BY 1",
        [PH_NAMES_METRICS] = "SELECT name FROM metric ORDER BY 1",
        [PH_NAMES_UNITLESS_METRICS] =
            "SELECT name FROM metric GROUP BY 1 HAVING max(unit) = '' ORDER BY 1",
        [PH_NAMES_BRANCHES] = "SELECT name FROM branch ORDER BY 1",
        [PH_NAMES_LABELS] = "SELECT name FROM commits WHERE NOT in_git ORDER BY 1",
    };
    return list(store, queries[which], NULL, error);
}

GPtrArray *ph_store_commits_on(PhStore *store, const char *branch, GError **error)
{
    return list(store,
                "SELECT name FROM commit_branch CROSS JOIN commits ON id = commit_id"
                " WHERE branch = ?",
                branch, error);
}

GPtrArray *ph_store_branches_at(PhStore *store, const char *commit, GError **error)
{
    return list(store,
                "SELECT branch FROM commits CROSS JOIN commit_branch ON commit_id = id"
                " WHERE name = ?",
                commit, error);
}

GPtrArray *ph_store_commits_with_prefix(PhStore *store, const char *prefix, GError **error)
{
    /* 'g' sorts after every hexadecimal digit. */
    return list(store, "SELECT name FROM commits WHERE name >= ?1 AND name < ?1 || 'g' LIMIT 2",
                prefix, error);
}

GPtrArray *ph_store_missing_parents(PhStore *store, const char *since, GError **error)
{
    return list(store,
                "SELECT parent FROM commits AS child WHERE parent IS NOT NULL AND date >="
                " coalesce((SELECT date FROM commits WHERE name = ?), (" OLDEST_MEASURED_DATE "))"
                " AND NOT EXISTS (SELECT 1 FROM commits WHERE name = child.parent AND in_git)"
                " GROUP BY parent",
                since, error);
}

GPtrArray *ph_store_incomplete_commits(PhStore *store, GError **error)
{
    return list(store, "SELECT name FROM commits WHERE NOT is_complete", NULL, error);
}

/* Every commit of a chain is asked about, and DISTINCT would set up a temporary index for each. */
GPtrArray *ph_store_machines_at(PhStore *store, const char *commit, GError **error)
{
    return list(store,
                "SELECT current FROM commits CROSS JOIN batch ON commit_id = commits.id"
                " CROSS JOIN machine ON machine.id = machine_id"
                " WHERE commits.name = ? AND experiment IS NULL"
                " AND (NOT EXISTS (SELECT 1 FROM decision WHERE kind = 'exclude')"
                "  OR EXISTS (SELECT 1 FROM run WHERE batch_id = batch.id"
                "   AND exclusion(run.uid, batch.uid) IS NULL))",
                commit, error);
}

bool ph_store_tip(PhStore *store, const char *branch, const char **id, GError **error)
{
    return first(store,
                 "SELECT commits.name FROM branch CROSS JOIN commits ON id = tip"
                 " WHERE branch.name = ?",
                 branch, id, error);
}

bool ph_store_newest_with(PhStore *store, const char *benchmark, const char **id, GError **error)
{
    return first(store,
                 "SELECT commits.name FROM commits WHERE EXISTS (SELECT 1 FROM batch"
                 " CROSS JOIN benchmark CROSS JOIN run ON batch_id = batch.id"
                 " AND benchmark_id = benchmark.id"
                 " WHERE commit_id = commits.id AND experiment IS NULL AND current = ?)"
                 " ORDER BY date DESC, arrival DESC LIMIT 1",
                 benchmark, id, error);
}

bool ph_store_other_cpu(PhStore *store, const char *machine, const char *cpu, const char **other,
                        GError **error)
{
    g_auto(PhQuery) query =
        ph_query(store,
                 "SELECT cpu FROM batch WHERE machine_id = (SELECT id FROM machine WHERE name = ?)"
                 " AND cpu IS NOT NULL ORDER BY ingested DESC",
                 WITH(TEXT(machine)));
    *other = NULL;
    while (ph_query_next(&query)) {
        if (g_str_equal(ph_column_text(&query, 0), cpu)) {
            *other = NULL;
            break;
        }
        *other = *other ? *other : ph_column_text(&query, 0);
    }
    return ph_query_finish(&query, error);
}

/* `completions` maps each prefix to what is known of it so far; `lengths` has a bit for each. */
static void complete_id(PhStore *store, GHashTable *completions, uint32_t lengths,
                        const PhPortableId *id)
{
    PhPortableId start = *id;
    for (size_t length = sizeof start.text - 1; length > 0; length--) {
        start.text[length] = '\0';
        void *prefix = NULL;
        void *known = NULL;
        if (lengths >> length & 1 &&
            g_hash_table_lookup_extended(completions, start.text, &prefix, &known)) {
            const char *found = !known || g_str_equal(known, id->text) ? id->text : "";
            g_hash_table_insert(completions, prefix,
                                g_string_chunk_insert_const(store->strings, found));
        }
    }
}

GPtrArray *ph_store_complete_ids(PhStore *store, const char *const *prefixes, GError **error)
{
    g_autoptr(GHashTable) completions = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t lengths = 0;
    bool names_a_run = false;
    for (const char *const *prefix = prefixes; *prefix; prefix++) {
        g_hash_table_insert(completions, (void *)*prefix, NULL);
        lengths |= 1U << MIN(strlen(*prefix), sizeof(PhPortableId));
        names_a_run |= **prefix == PH_RUN_MARK;
    }
    g_auto(PhQuery) query =
        ph_query(store, "SELECT 0, uid FROM batch UNION ALL SELECT 1, uid FROM run WHERE ?",
                 WITH(INTEGER(names_a_run)));
    while (ph_query_next(&query)) {
        const PhPortableId id =
            ph_id_format(ph_column_integer(&query, 0) ? PH_RUN_MARK : PH_BATCH_MARK,
                         ph_column_integer(&query, 1));
        complete_id(store, completions, lengths, &id);
    }
    if (!ph_query_finish(&query, error))
        return NULL;
    GPtrArray *ids = g_ptr_array_new();
    for (; *prefixes; prefixes++)
        g_ptr_array_add(ids, g_hash_table_lookup(completions, *prefixes));
    return ids;
}
