/* Copying another database in. Every rule is symmetric, so the order of merges does not matter. */
#include "internal.h"

static bool merge_commits(PhStore *store, PhStore *source, GError **error)
{
    g_auto(PhQuery) query = ph_query(source, SELECT_COMMITS, NULL);
    while (ph_query_next(&query)) {
        const PhStoredCommit commit = ph_column_commit(&query);
        if (!ph_store_put_commit(store, &commit, error))
            return false;
    }
    return ph_query_finish(&query, error);
}

static bool merge_tags(PhStore *store, PhStore *source, GError **error)
{
    g_auto(PhQuery) query = ph_query(source, "SELECT name, commit_name, recorded FROM tag", NULL);
    while (ph_query_next(&query))
        if (!ph_sql_run(store,
                        "INSERT INTO tag VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE"
                        " SET commit_name = ?2, recorded = ?3 WHERE ?3 > recorded",
                        WITH(TEXT(ph_column_text(&query, 0)), TEXT(ph_column_text(&query, 1)),
                             INTEGER(ph_column_integer(&query, 2))),
                        error))
            return false;
    return ph_query_finish(&query, error);
}

static bool merge_branches(PhStore *store, PhStore *source, GError **error)
{
    g_auto(PhQuery) query = ph_query(
        source, "SELECT branch, name FROM commit_branch JOIN commits ON id = commit_id", NULL);
    while (ph_query_next(&query))
        if (!ph_store_put_on_branch(store, ph_column_text(&query, 0), ph_column_text(&query, 1),
                                    error))
            return false;
    return ph_query_finish(&query, error) &&
           ph_sql_script(store,
                         "INSERT OR IGNORE INTO branch SELECT branch, commit_id FROM commit_branch",
                         error);
}

static bool copy_run(const PhRun *run, const PhOrigin *origin, void *writer, GError **error)
{
    return ph_writer_copy(writer, run, origin, error);
}

bool ph_store_merge(PhStore *store, PhStore *source, PhWritten *written, GError **error)
{
    const PhReadFlags everything =
        PH_READ_PROFILES | PH_READ_EXCLUDED | PH_READ_IN_ORDER | PH_READ_AS_INGESTED;
    g_autoptr(PhWriter) writer = ph_writer_new(store, NULL);
    return ph_store_verify(source, error) && merge_commits(store, source, error) &&
           merge_tags(store, source, error) && merge_branches(store, source, error) &&
           ph_merge_decisions(store, source, error) && ph_apply_renames(store, error) &&
           ph_store_read_runs(source, &(PhFilter){0}, everything, copy_run, writer, error) &&
           ph_writer_finish(writer, written, error) &&
           (written->known_runs == 0 || ph_delete_empty_batches(store, error));
}
