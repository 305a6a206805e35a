/* Commits, tags and branches. */
#include "internal.h"

/* Of two subjects, the first in the alphabet is kept, so that merges agree in any order. */
bool ph_store_put_commit(PhStore *store, const PhStoredCommit *commit, GError **error)
{
    return ph_sql_run(store,
                      "INSERT INTO commits (name, in_git, parent, date, arrival, subject)"
                      " VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET"
                      " in_git = max(in_git, ?2), parent = iif(?2, ?3, parent),"
                      " date = iif(?2, ?4, iif(in_git, date, min(date, ?4))),"
                      " arrival = min(arrival, ?5),"
                      " subject = iif(?2, ?6, iif(in_git, subject,"
                      "  coalesce(min(subject, ?6), subject, ?6)))",
                      WITH(TEXT(commit->id), INTEGER(commit->in_git), TEXT(commit->parent),
                           INTEGER(commit->date), INTEGER(commit->arrival), TEXT(commit->subject)),
                      error);
}

PhStoredCommit ph_column_commit(const PhQuery *query)
{
    return (PhStoredCommit){ph_column_text(query, 0),     ph_column_optional(query, 1),
                            ph_column_optional(query, 2), ph_column_integer(query, 3),
                            ph_column_integer(query, 4),  ph_column_integer(query, 5) != 0};
}

static bool find_commit(PhStore *store, const char *sql, const PhParameter *parameters,
                        PhStoredCommit *commit, GError **error)
{
    g_auto(PhQuery) query = ph_query(store, sql, parameters);
    *commit = ph_query_next(&query) ? ph_column_commit(&query) : (PhStoredCommit){0};
    return ph_query_finish(&query, error);
}

bool ph_store_get_commit(PhStore *store, const char *id, PhStoredCommit *commit, GError **error)
{
    return find_commit(store, SELECT_COMMITS " WHERE name = ?", WITH(TEXT(id)), commit, error);
}

bool ph_store_commit_before(PhStore *store, const char *branch, const PhStoredCommit *commit,
                            PhStoredCommit *before, GError **error)
{
    return find_commit(
        store,
        SELECT_COMMITS " WHERE (date, arrival) < (?1, ?2) AND EXISTS"
                       " (SELECT 1 FROM commit_branch WHERE commit_id = id AND branch = ?3)"
                       " ORDER BY date DESC, arrival DESC LIMIT 1",
        WITH(INTEGER(commit->date), INTEGER(commit->arrival), TEXT(branch)), before, error);
}

bool ph_store_oldest_date(PhStore *store, int64_t *date, GError **error)
{
    *date = INT64_MAX;
    return ph_sql_integer(store, OLDEST_MEASURED_DATE, NULL, date, error);
}

bool ph_store_put_tag(PhStore *store, const char *name, const char *id, GError **error)
{
    return ph_sql_run(store,
                      "INSERT INTO tag SELECT ?1, name, ?3 FROM commits WHERE name = ?2"
                      " ON CONFLICT DO UPDATE SET commit_name = ?2, recorded = ?3"
                      " WHERE commit_name != ?2",
                      WITH(TEXT(name), TEXT(id), INTEGER(ph_store_moment(store))), error);
}

GHashTable *ph_store_tags(PhStore *store, GError **error)
{
    g_autoptr(GHashTable) tags = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(PhQuery) query = ph_query(store, "SELECT name, commit_name FROM tag", NULL);
    while (ph_query_next(&query))
        g_hash_table_insert(tags, (void *)ph_column_text(&query, 0),
                            (void *)ph_column_text(&query, 1));
    return ph_query_finish(&query, error) ? g_steal_pointer(&tags) : NULL;
}

bool ph_store_put_tip(PhStore *store, const char *branch, const char *id, GError **error)
{
    return ph_sql_run(store, "REPLACE INTO branch SELECT ?1, id FROM commits WHERE name = ?2",
                      WITH(TEXT(branch), TEXT(id)), error);
}

bool ph_store_put_on_branch(PhStore *store, const char *branch, const char *id, GError **error)
{
    return ph_sql_run(
        store, "INSERT OR IGNORE INTO commit_branch SELECT id, ?1 FROM commits WHERE name = ?2",
        WITH(TEXT(branch), TEXT(id)), error);
}
