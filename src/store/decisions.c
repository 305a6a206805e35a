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

bool ph_store_decide(PhStore *store, const PhDecision *decisions, size_t count, GError **error)
{
    if (!ph_store_begin_write(store, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!ph_record_decision(store, &decisions[i], error))
            return false;
    return ph_apply_renames(store, error) && ph_store_end(store, error);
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

static const char *follow(GHashTable *renames, const char *name)
{
    for (const char *next = NULL; (next = g_hash_table_lookup(renames, name));)
        name = next;
    return name;
}

/* Old names to new. Newest first, so that renaming back overrules the rename that it undoes. */
static GHashTable *read_renames(PhStore *store, PhDecisionKind kind, GError **error)
{
    g_autoptr(GArray) decisions = read_decisions(store, kind, error);
    if (!decisions)
        return NULL;
    GHashTable *renames = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = decisions->len; i-- > 0;) {
        const PhDecision *rename = &g_array_index(decisions, PhDecision, i);
        if (!g_hash_table_contains(renames, rename->target) &&
            !g_str_equal(follow(renames, rename->outcome), rename->target))
            g_hash_table_insert(renames, (void *)rename->target, (void *)rename->outcome);
    }
    return renames;
}

GArray *ph_store_decisions(PhStore *store, PhDecisionKind kind, GError **error)
{
    g_autoptr(GHashTable) benchmarks = read_renames(store, PH_DECISION_RENAME_BENCHMARK, error);
    g_autoptr(GHashTable) machines =
        benchmarks ? read_renames(store, PH_DECISION_RENAME_MACHINE, error) : NULL;
    GArray *decisions = machines ? read_decisions(store, kind, error) : NULL;
    for (guint i = 0; decisions && i < decisions->len; i++) {
        PhDecision *decision = &g_array_index(decisions, PhDecision, i);
        decision->benchmark = follow(benchmarks, decision->benchmark);
        decision->machine = follow(machines, decision->machine);
    }
    return decisions;
}

/* `update` gives the name ?1 the current name ?2. */
static bool apply_renames(PhStore *store, PhDecisionKind kind, const char *update, GError **error)
{
    g_autoptr(GHashTable) renames = read_renames(store, kind, error);
    if (!renames)
        return false;
    g_auto(PhQuery) query = ph_query(store, SELECT_DECISIONS, WITH(TEXT(kind_names[kind])));
    while (ph_query_next(&query)) {
        const char *name = ph_column_text(&query, 0);
        if (!ph_sql_run(store, update, WITH(TEXT(name), TEXT(follow(renames, name))), error))
            return false;
    }
    return ph_query_finish(&query, error);
}

bool ph_apply_renames(PhStore *store, GError **error)
{
    return apply_renames(store, PH_DECISION_RENAME_BENCHMARK,
                         "UPDATE benchmark SET current = ?2 WHERE name = ?1 AND current != ?2",
                         error) &&
           apply_renames(store, PH_DECISION_RENAME_MACHINE,
                         "UPDATE machine SET current = ?2 WHERE name = ?1 AND current != ?2",
                         error);
}

bool ph_load_exclusions(PhStore *store, GError **error)
{
    g_hash_table_remove_all(store->exclusions);
    g_auto(PhQuery) query =
        ph_query(store, SELECT_DECISIONS, WITH(TEXT(kind_names[PH_DECISION_EXCLUDE])));
    while (ph_query_next(&query)) {
        Exclusion *exclusion = g_new(Exclusion, 1);
        *exclusion =
            (Exclusion){ph_column_integer(&query, DECIDED_COLUMN), ph_column_optional(&query, 1)};
        g_hash_table_insert(store->exclusions, (void *)ph_column_text(&query, 0), exclusion);
    }
    return ph_query_finish(&query, error);
}

const char *ph_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid)
{
    if (g_hash_table_size(store->exclusions) == 0)
        return NULL;
    const PhPortableId run_id = ph_id_format(PH_RUN_MARK, run_uid);
    const PhPortableId batch_id = ph_id_format(PH_BATCH_MARK, batch_uid);
    const Exclusion *run = g_hash_table_lookup(store->exclusions, run_id.text);
    const Exclusion *batch = g_hash_table_lookup(store->exclusions, batch_id.text);
    const Exclusion *newest = run && (!batch || run->decided > batch->decided) ? run : batch;
    return newest ? newest->reason : NULL;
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
    return true;
}
