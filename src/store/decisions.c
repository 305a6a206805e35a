/* Triage: accepted findings, excluded runs and renames. The newest decision on a target wins. */
#include "internal.h"

static const char *const kind_names[] = {
    [PH_DECISION_ACCEPT] = "accept",
    [PH_DECISION_EXCLUDE] = "exclude",
    [PH_DECISION_RENAME_BENCHMARK] = "rename-benchmark",
    [PH_DECISION_RENAME_MACHINE] = "rename-machine",
};

typedef struct {
    int64_t decided;
    const char *reason; /* NULL once undone */
} Exclusion;

#define SELECT_DECISIONS                                                                           \
    "SELECT target, outcome, machine, benchmark, family, commit_name, metric, old_level,"          \
    " new_level, decided, uid FROM decision WHERE kind = ?1"

enum { DECIDED_COLUMN = 9, UID_COLUMN };

static PhDecision column_decision(const PhQuery *query, PhDecisionKind kind)
{
    return (PhDecision){kind,
                        ph_column_text(query, 0),
                        ph_column_optional(query, 1),
                        ph_column_text(query, 2),
                        ph_column_text(query, 3),
                        ph_column_text(query, 4),
                        ph_column_text(query, 5),
                        ph_column_text(query, 6),
                        ph_column_real(query, 7),
                        ph_column_real(query, 8)};
}

static bool put_decision(PhStore *store, const PhDecision *decision, int64_t decided, int64_t uid,
                         GError **error)
{
    return ph_sql_run(store,
                      "REPLACE INTO decision SELECT ?1, ?2, ?3, ?4, ?5, nullif(?6, ''),"
                      " nullif(?7, ''), nullif(?8, ''), nullif(?9, ''), nullif(?10, ''), ?11, ?12"
                      " WHERE NOT EXISTS (SELECT 1 FROM decision"
                      "  WHERE kind = ?1 AND target = ?2 AND (decided, uid) >= (?3, ?4))",
                      WITH(TEXT(kind_names[decision->kind]), TEXT(decision->target),
                           INTEGER(decided), INTEGER(uid), TEXT(decision->outcome),
                           TEXT(decision->machine), TEXT(decision->benchmark),
                           TEXT(decision->family), TEXT(decision->commit), TEXT(decision->metric),
                           REAL(decision->before), REAL(decision->after)),
                      error);
}

bool ph_record_decision(PhStore *store, const PhDecision *decision, GError **error)
{
    /* It overrules the last one even where that came from a machine whose clock is ahead. */
    int64_t last = 0;
    if (!ph_sql_integer(store, "SELECT decided FROM decision WHERE kind = ? AND target = ?",
                        WITH(TEXT(kind_names[decision->kind]), TEXT(decision->target)), &last,
                        error))
        return false;
    const int64_t now = ph_store_moment(store);
    int64_t uid = 0;
    sqlite3_randomness(sizeof uid, &uid);
    return put_decision(store, decision, last < now ? now : last + (last < INT64_MAX), uid, error);
}

static GArray *read_decisions(PhStore *store, PhDecisionKind kind, GError **error)
{
    g_autoptr(GArray) decisions = g_array_new(FALSE, FALSE, sizeof(PhDecision));
    g_auto(PhQuery) query =
        ph_query(store, SELECT_DECISIONS " AND outcome IS NOT NULL ORDER BY decided, uid",
                 WITH(TEXT(kind_names[kind])));
    while (ph_query_next(&query)) {
        const PhDecision decision = column_decision(&query, kind);
        g_array_append_val(decisions, decision);
    }
    return ph_query_finish(&query, error) ? g_steal_pointer(&decisions) : NULL;
}

const char *ph_current_name(GHashTable *renames, const char *name)
{
    for (const char *next = NULL; (next = g_hash_table_lookup(renames, name));)
        name = next;
    return name;
}

const char *ph_store_current_machine(const PhStore *store, const char *name)
{
    return ph_current_name(store->machine_renames, name);
}

bool ph_store_rename_overlap(PhStore *store, const PhDecision *rename, int64_t *commits,
                             GError **error)
{
    return ph_sql_integer(
        store,
        "SELECT count(DISTINCT commit_id) FROM (SELECT commit_id FROM"
        " (SELECT run.commit_id, iif(?3, machine.current, benchmark.current) AS renamed,"
        "   iif(?3, benchmark.current, machine.current) AS other"
        "  FROM run CROSS JOIN benchmark ON benchmark.id = benchmark_id"
        "  CROSS JOIN batch ON batch.id = batch_id CROSS JOIN machine ON machine.id = machine_id)"
        " WHERE renamed IN (?1, ?2) GROUP BY commit_id, other HAVING min(renamed) != max(renamed))",
        WITH(TEXT(rename->target), TEXT(rename->outcome),
             INTEGER(rename->kind == PH_DECISION_RENAME_MACHINE)),
        commits, error);
}

GArray *ph_store_decisions(PhStore *store, PhDecisionKind kind, GError **error)
{
    GArray *decisions = read_decisions(store, kind, error);
    for (guint i = 0; decisions && i < decisions->len; i++) {
        PhDecision *decision = &g_array_index(decisions, PhDecision, i);
        decision->benchmark = ph_current_name(store->benchmark_renames, decision->benchmark);
        decision->machine = ph_current_name(store->machine_renames, decision->machine);
    }
    return decisions;
}

/* Newest first, so that renaming back overrules the rename that it undoes. */
static bool load_renames(PhStore *store, PhDecisionKind kind, GHashTable *renames, GError **error)
{
    g_hash_table_remove_all(renames);
    g_autoptr(GArray) decisions = read_decisions(store, kind, error);
    for (guint i = decisions ? decisions->len : 0; i-- > 0;) {
        const PhDecision *rename = &g_array_index(decisions, PhDecision, i);
        if (!g_hash_table_contains(renames, rename->target) &&
            !g_str_equal(ph_current_name(renames, rename->outcome), rename->target))
            g_hash_table_insert(renames, (void *)rename->target, (void *)rename->outcome);
    }
    return decisions != NULL;
}

static bool load_exclusions(PhStore *store, GError **error)
{
    g_hash_table_remove_all(store->run_exclusions);
    g_hash_table_remove_all(store->batch_exclusions);
    g_auto(PhQuery) query =
        ph_query(store, SELECT_DECISIONS, WITH(TEXT(kind_names[PH_DECISION_EXCLUDE])));
    while (ph_query_next(&query)) {
        const char *id = ph_column_text(&query, 0);
        const Exclusion exclusion = {ph_column_integer(&query, DECIDED_COLUMN),
                                     ph_column_optional(&query, 1)};
        int64_t uid = 0;
        const bool is_run = ph_id_parse(id, PH_RUN_MARK, &uid);
        if (is_run || ph_id_parse(id, PH_BATCH_MARK, &uid))
            g_hash_table_insert(is_run ? store->run_exclusions : store->batch_exclusions,
                                GSIZE_TO_POINTER(uid), g_memdup2(&exclusion, sizeof exclusion));
    }
    return ph_query_finish(&query, error);
}

bool ph_load_decisions(PhStore *store, GError **error)
{
    return load_exclusions(store, error) &&
           load_renames(store, PH_DECISION_RENAME_BENCHMARK, store->benchmark_renames, error) &&
           load_renames(store, PH_DECISION_RENAME_MACHINE, store->machine_renames, error);
}

const char *ph_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid)
{
    const Exclusion *run = g_hash_table_lookup(store->run_exclusions, GSIZE_TO_POINTER(run_uid));
    const Exclusion *batch =
        g_hash_table_lookup(store->batch_exclusions, GSIZE_TO_POINTER(batch_uid));
    const Exclusion *newest = run && (!batch || run->decided > batch->decided) ? run : batch;
    return newest ? newest->reason : NULL;
}

/* `update` gives the name ?1 the current name ?2. Renames that were undone count too. */
static bool apply_renames(PhStore *store, PhDecisionKind kind, GHashTable *renames,
                          const char *update, GError **error)
{
    g_auto(PhQuery) query = ph_query(store, SELECT_DECISIONS, WITH(TEXT(kind_names[kind])));
    while (ph_query_next(&query)) {
        const char *name = ph_column_text(&query, 0);
        if (!ph_sql_run(store, update, WITH(TEXT(name), TEXT(ph_current_name(renames, name))),
                        error))
            return false;
    }
    return ph_query_finish(&query, error);
}

/* Brings the caches, and the current name of every benchmark and machine, up to date. */
static bool apply_decisions(PhStore *store, GError **error)
{
    return ph_load_decisions(store, error) &&
           apply_renames(store, PH_DECISION_RENAME_BENCHMARK, store->benchmark_renames,
                         "UPDATE benchmark SET current = ?2 WHERE name = ?1 AND current != ?2",
                         error) &&
           apply_renames(store, PH_DECISION_RENAME_MACHINE, store->machine_renames,
                         "UPDATE machine SET current = ?2 WHERE name = ?1 AND current != ?2",
                         error);
}

bool ph_store_decide(PhStore *store, const PhDecision *decisions, size_t count, GError **error)
{
    if (!ph_store_begin_write(store, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!ph_record_decision(store, &decisions[i], error))
            return false;
    return apply_decisions(store, error) && ph_store_end(store, error);
}

bool ph_merge_decisions(PhStore *store, PhStore *source, GError **error)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kind_names); kind++) {
        g_auto(PhQuery) query = ph_query(source, SELECT_DECISIONS, WITH(TEXT(kind_names[kind])));
        while (ph_query_next(&query)) {
            const PhDecision decision = column_decision(&query, (PhDecisionKind)kind);
            if (!put_decision(store, &decision, ph_column_integer(&query, DECIDED_COLUMN),
                              ph_column_integer(&query, UID_COLUMN), error))
                return false;
        }
        if (!ph_query_finish(&query, error))
            return false;
    }
    return apply_decisions(store, error);
}
