/* Triage: accepted findings, excluded runs and renames. The newest decision on a target wins. */
#include "internal.h"

static const char *const kind_names[] = {
    [PH_DECISION_ACCEPT] = "accept",
    [PH_DECISION_EXCLUDE] = "exclude",
    [PH_DECISION_RENAME_BENCHMARK] = "rename-benchmark",
    [PH_DECISION_RENAME_MACHINE] = "rename-machine",
};

const char ph_put_decision_sql[] =
    "REPLACE INTO decision (" DECISION_COLUMNS ") SELECT ?1, ?2, ?3, ?4, ?5, ?6, nullif(?7, ''),"
    " nullif(?8, ''), nullif(?9, ''), nullif(?10, ''), nullif(?11, ''), ?12, ?13, nullif(?14, '')"
    " WHERE NOT EXISTS (SELECT 1 FROM decision"
    "  WHERE kind = ?1 AND target = ?2 AND serial = ?3 AND (decided, uid) >= (?4, ?5))";

static bool is_rename(PhDecisionKind kind)
{
    return kind == PH_DECISION_RENAME_BENCHMARK || kind == PH_DECISION_RENAME_MACHINE;
}

bool ph_record_decision(PhStore *store, const PhDecision *decision, GError **error)
{
    /* It comes after the last one even where that came from a machine whose clock is ahead. */
    int64_t last = 0;
    if (!ph_sql_integer(store,
                        is_rename(decision->kind)
                            ? "SELECT max(decided) FROM decision WHERE kind = ?"
                            : "SELECT max(decided) FROM decision WHERE kind = ? AND target = ?",
                        WITH(TEXT(kind_names[decision->kind]), TEXT(decision->target)), &last,
                        error))
        return false;
    const int64_t now = ph_store_moment(store);
    int64_t uid = 0;
    sqlite3_randomness(sizeof uid, &uid);
    const int64_t decided = last < now ? now : last + (last < INT64_MAX);
    return ph_sql_run(store, ph_put_decision_sql,
                      WITH(TEXT(kind_names[decision->kind]), TEXT(decision->target),
                           INTEGER(is_rename(decision->kind) ? uid : 0), INTEGER(decided),
                           INTEGER(uid), TEXT(decision->outcome), TEXT(decision->machine),
                           TEXT(decision->benchmark), TEXT(decision->family),
                           TEXT(decision->commit), TEXT(decision->metric), REAL(decision->before),
                           REAL(decision->after), TEXT(decision->previous)),
                      error);
}

GArray *ph_store_decisions(PhStore *store, PhDecisionKind kind, GError **error)
{
    g_autoptr(GArray) decisions = g_array_new(FALSE, FALSE, sizeof(PhDecision));
    g_auto(PhQuery) query = ph_query(
        store,
        "SELECT target, outcome, current_name(1, machine, decided),"
        " current_name(0, benchmark, decided), family, commit_name, metric, old_level, new_level,"
        " previous_name, decided, machine, benchmark FROM decision"
        " WHERE kind = ? AND outcome IS NOT NULL"
        " AND (serial = 0 OR is_in_force(target, uid)) ORDER BY decided, uid",
        WITH(TEXT(kind_names[kind])));
    while (ph_query_next(&query)) {
        const PhDecision decision = {kind,
                                     ph_column_text(&query, 0),
                                     ph_column_text(&query, 1),
                                     ph_column_text(&query, 2),
                                     ph_column_text(&query, 3),
                                     ph_column_text(&query, 4),
                                     ph_column_text(&query, 5),
                                     ph_column_text(&query, 6),
                                     ph_column_real(&query, 7),
                                     ph_column_real(&query, 8),
                                     ph_column_optional(&query, 9),
                                     ph_column_integer(&query, 10),
                                     ph_column_text(&query, 11),
                                     ph_column_text(&query, 12)};
        g_array_append_val(decisions, decision);
    }
    return ph_query_finish(&query, error) ? g_steal_pointer(&decisions) : NULL;
}
