/* Copying another database in. Every rule is symmetric, so the order of merges does not matter. */
#include "internal.h"

#include <sys/stat.h>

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
                        " SET commit_name = ?2, recorded = ?3"
                        " WHERE (?3, ?2) > (recorded, commit_name)",
                        WITH(TEXT(ph_column_text(&query, 0)), TEXT(ph_column_text(&query, 1)),
                             INTEGER(ph_column_integer(&query, 2))),
                        error))
            return false;
    return ph_query_finish(&query, error);
}

/* Any of a branch's commits serves as its tip, until the caller chooses. */
static bool merge_branches(PhStore *store, PhStore *source, GError **error)
{
    g_auto(PhQuery) query = ph_query(
        source, "SELECT branch, name FROM commit_branch JOIN commits ON id = commit_id", NULL);
    while (ph_query_next(&query)) {
        const char *branch = ph_column_text(&query, 0);
        const char *commit = ph_column_text(&query, 1);
        if (!ph_store_put_on_branch(store, branch, commit, error) ||
            !ph_store_put_tip(store, branch, commit, error))
            return false;
    }
    return ph_query_finish(&query, error);
}

static bool copy_run(const PhRun *run, const PhOrigin *origin, void *writer, GError **error)
{
    return ph_writer_copy(writer, run, origin, error);
}

static bool merge_source(PhStore *store, PhStore *source, PhWritten *written, GError **error)
{
    const PhReadFlags everything =
        PH_READ_PROFILES | PH_READ_EXCLUDED | PH_READ_IN_ORDER | PH_READ_AS_INGESTED;
    g_autoptr(PhWriter) writer = ph_writer_new(store, NULL);
    return ph_store_begin_read(source, error) && ph_store_verify(source, error) &&
           merge_commits(store, source, error) && merge_tags(store, source, error) &&
           merge_branches(store, source, error) && ph_merge_decisions(store, source, error) &&
           ph_store_read_runs(source, &(PhFilter){0}, everything, copy_run, writer, error) &&
           ph_writer_finish(writer, written, error);
}

static bool is_same_file(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && file.st_dev == other.st_dev &&
           file.st_ino == other.st_ino;
}

bool ph_store_merge(PhStore *store, const char *const *paths, PhWritten *written, GError **error)
{
    *written = (PhWritten){0};
    for (; *paths; paths++) {
        /* A glob may take in the database itself, where reading would wait for our own lock. */
        if (is_same_file(*paths, store->path))
            continue;
        g_autoptr(PhStore) source = ph_store_open(*paths, PH_OPEN_READ, error);
        PhWritten copied;
        if (!source || !merge_source(store, source, &copied, error))
            return false;
        written->runs += copied.runs;
        written->values += copied.values;
        written->known_runs += copied.known_runs;
    }
    return written->known_runs == 0 || ph_delete_empty_batches(store, error);
}
