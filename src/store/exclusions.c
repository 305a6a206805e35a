/*
 * Which runs are excluded. An exclusion names a run or a batch, but a merge may drop that run as a
 * retry. The copy that is kept then inherits the exclusion.
 *
 * Several stored runs can equal the dropped one, and a later merge can add an earlier one. So the
 * choice among them is never merged, which would make it depend on the order. What is merged is a
 * decision of the kind 'exclude-retry' with the dropped run's digest and uid. Each write derives
 * the inherited exclusions from those anew.
 */
#include "internal.h"

void ph_exclusions_init(PhExclusions *exclusions)
{
    exclusions->of_runs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    exclusions->of_batches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    exclusions->inherited = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void ph_exclusions_clear(PhExclusions *exclusions)
{
    g_hash_table_unref(exclusions->of_runs);
    g_hash_table_unref(exclusions->of_batches);
    g_hash_table_unref(exclusions->inherited);
}

static PhExclusion column_exclusion(const PhQuery *query)
{
    return (PhExclusion){ph_column_integer(query, 0), ph_column_integer(query, 1),
                         ph_column_optional(query, 2)};
}

bool ph_load_exclusions(PhStore *store, GError **error)
{
    PhExclusions *all = &store->exclusions;
    ph_exclusions_clear(all);
    ph_exclusions_init(all);
    g_auto(PhQuery) query = ph_query(
        store, "SELECT decided, uid, outcome, target, serial FROM decision WHERE kind = 'exclude'",
        NULL);
    while (ph_query_next(&query)) {
        const char *id = ph_column_text(&query, 3);
        int64_t uid = 0;
        PhExclusion exclusion = column_exclusion(&query);
        exclusion.is_of_batch = ph_id_parse(id, PH_BATCH_MARK, &uid);
        GHashTable *of_runs = ph_column_integer(&query, 4) ? all->inherited : all->of_runs;
        if (exclusion.is_of_batch || ph_id_parse(id, PH_RUN_MARK, &uid))
            g_hash_table_insert(exclusion.is_of_batch ? all->of_batches : of_runs, AS_KEY(uid),
                                g_memdup2(&exclusion, sizeof exclusion));
    }
    return ph_query_finish(&query, error);
}

bool ph_has_run_exclusions(const PhStore *store)
{
    return g_hash_table_size(store->exclusions.of_runs) > 0 ||
           g_hash_table_size(store->exclusions.inherited) > 0;
}

const PhExclusion *ph_newer_exclusion(const PhExclusion *one, const PhExclusion *other)
{
    return one && (!other || one->decided > other->decided) ? one : other;
}

const PhExclusion *ph_own_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid)
{
    return ph_newer_exclusion(g_hash_table_lookup(store->exclusions.of_runs, AS_KEY(run_uid)),
                              g_hash_table_lookup(store->exclusions.of_batches, AS_KEY(batch_uid)));
}

const PhExclusion *ph_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid)
{
    return ph_newer_exclusion(g_hash_table_lookup(store->exclusions.inherited, AS_KEY(run_uid)),
                              ph_own_exclusion(store, run_uid, batch_uid));
}

static bool put_exclusion(PhStore *store, const char *kind, int64_t target, int64_t serial,
                          const char *commit, const PhExclusion *exclusion, GError **error)
{
    const PhPortableId id = ph_id_format(PH_RUN_MARK, target);
    return ph_sql_run(store, ph_put_decision_sql,
                      WITH(TEXT(kind), TEXT(id.text), INTEGER(serial), INTEGER(exclusion->decided),
                           INTEGER(exclusion->uid), TEXT(exclusion->reason), NO_VALUE, NO_VALUE,
                           NO_VALUE, TEXT(commit), NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE),
                      error);
}

bool ph_exclude_retry(PhStore *store, const char *commit, int64_t uid, int64_t digest,
                      const PhExclusion *exclusion, GError **error)
{
    /* A run whose input is not known is dropped only for one with its own uid. */
    return digest ? put_exclusion(store, "exclude-retry", digest, uid, commit, exclusion, error)
                  : put_exclusion(store, "exclude", uid, 0, NULL, exclusion, error);
}

bool ph_inherit_without_digest(PhStore *store, int64_t digest, int64_t run_uid, GError **error)
{
    const PhPortableId id = ph_id_format(PH_RUN_MARK, digest);
    g_auto(PhQuery) query = ph_query(
        store,
        "SELECT decided, uid, outcome FROM decision WHERE kind = 'exclude-retry' AND target = ?",
        WITH(TEXT(id.text)));
    while (ph_query_next(&query)) {
        const PhExclusion exclusion = column_exclusion(&query);
        if (!put_exclusion(store, "exclude", run_uid, 0, NULL, &exclusion, error))
            return false;
    }
    return ph_query_finish(&query, error);
}

/*
 * The run with the dropped one's uid inherits, or else the earliest with its digest. A run that was
 * ingested after the decision is a new measurement. Of several decisions, the newest comes last.
 */
static const char inherit_anew[] =
    "DELETE FROM decision WHERE " IS_INHERITED ";"
    "REPLACE INTO decision (kind, target, serial, decided, uid, outcome)"
    " SELECT 'exclude', printf('r%016x', run_uid), 1, decided, uid, outcome FROM ("
    "  SELECT run.uid AS run_uid, decided, decision.uid, outcome, row_number() OVER ("
    "   PARTITION BY target, serial ORDER BY run.uid != serial, ingested, batch.uid, position"
    "  ) AS choice"
    "  FROM commits CROSS JOIN batch ON commit_id = commits.id"
    "  CROSS JOIN run ON batch_id = batch.id"
    "  CROSS JOIN decision ON kind = 'exclude-retry' AND target = printf('r%016x', digest)"
    "  WHERE name IN (SELECT commit_name FROM decision WHERE kind = 'exclude-retry')"
    "  AND experiment IS NULL AND ingested <= decided"
    " ) WHERE choice = 1 ORDER BY decided, uid";

bool ph_inherit_exclusions(PhStore *store, GError **error)
{
    int64_t has_any = false;
    return ph_sql_integer(store, "SELECT 1 FROM decision WHERE kind = 'exclude-retry'", NULL,
                          &has_any, error) &&
           (!has_any || ph_sql_script(store, inherit_anew, error));
}
