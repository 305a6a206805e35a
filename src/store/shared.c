/* What a git remote is known to hold: a set of digests, of rows and of git's commits. */
#include "internal.h"

struct PhShared {
    PhStore *store;
    PhDigest *digest;
    int64_t remote;
    GHashTable *digests;
    GArray *unsaved; /* int64_t */
    bool was_forgotten;
};

PhShared *ph_shared_load(PhStore *store, const char *remote, GError **error)
{
    g_autoptr(PhShared) shared = g_new(PhShared, 1);
    *shared = (PhShared){store, ph_digest_new(), .digests = g_hash_table_new(NULL, NULL),
                         .unsaved = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    shared->remote = ph_digest_text(shared->digest, remote);
    g_auto(PhQuery) query = ph_query(store, "SELECT digest FROM shared WHERE remote = ?",
                                     WITH(INTEGER(shared->remote)));
    while (ph_query_next(&query))
        g_hash_table_add(shared->digests, AS_KEY(ph_column_integer(&query, 0)));
    return ph_query_finish(&query, error) ? g_steal_pointer(&shared) : NULL;
}

void ph_shared_free(PhShared *shared)
{
    ph_digest_free(shared->digest);
    g_hash_table_unref(shared->digests);
    g_array_unref(shared->unsaved);
    g_free(shared);
}

static bool add_digest(PhShared *shared, int64_t digest)
{
    const bool is_new = g_hash_table_add(shared->digests, AS_KEY(digest));
    if (is_new)
        g_array_append_val(shared->unsaved, digest);
    return is_new;
}

bool ph_shared_add_row(PhShared *shared, const PhQuery *row)
{
    int64_t digest = 0;
    for (int i = 0; i < sqlite3_column_count(row->statement); i++) {
        /* A level's whole part will do, as its decision has a uid of its own. */
        const int64_t cell =
            sqlite3_column_type(row->statement, i) == SQLITE_TEXT
                ? ph_digest_text(shared->digest,
                                 (const char *)sqlite3_column_text(row->statement, i))
                : ph_column_integer(row, i);
        digest = ph_digest_chain(digest + 1, cell);
    }
    return add_digest(shared, digest);
}

/*
 * Another ingest of the same files has the same uid, but may be earlier or hold more. A copy that
 * has only lost runs, as retries or to `remove`, has nothing to tell the remote.
 */
bool ph_shared_add_batch(PhShared *shared, const PhStoredBatch *batch)
{
    /* An export that was edited can give one uid to batches of two machines. */
    const int64_t id = ph_digest_chain(batch->uid, ph_digest_text(shared->digest, batch->machine));
    return add_digest(shared,
                      ph_digest_chain(ph_digest_chain(id, batch->origin.ingested), batch->gains));
}

bool ph_shared_has(PhShared *shared, const char *id)
{
    return g_hash_table_contains(shared->digests, AS_KEY(ph_digest_text(shared->digest, id)));
}

void ph_shared_add(PhShared *shared, const char *id)
{
    add_digest(shared, ph_digest_text(shared->digest, id));
}

void ph_shared_forget(PhShared *shared)
{
    g_assert(shared->unsaved->len == 0);
    g_hash_table_remove_all(shared->digests);
    shared->was_forgotten = true;
}

bool ph_shared_save(PhShared *shared, GError **error)
{
    if (shared->was_forgotten && !ph_sql_run(shared->store, "DELETE FROM shared WHERE remote = ?",
                                             WITH(INTEGER(shared->remote)), error))
        return false;
    for (guint i = 0; i < shared->unsaved->len; i++)
        if (!ph_sql_run(
                shared->store, "INSERT OR IGNORE INTO shared (remote, digest) VALUES (?, ?)",
                WITH(INTEGER(shared->remote), INTEGER(g_array_index(shared->unsaved, int64_t, i))),
                error))
            return false;
    return true;
}
