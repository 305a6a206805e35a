/*
 * Taking in other databases: files for `merge`, and packs for `pull`. All that is not plainly
 * stored already is copied, and then the retries among it are dropped.
 */
#include "internal.h"

#include <sys/stat.h>

struct PhMerge {
    PhCopy copy;
    PhShared *shared; /* NULL for files */
    bool has_passed_over_removed;
};

PhMerge *ph_merge_new(PhStore *store, PhShared *shared, GError **error)
{
    g_autoptr(PhMerge) merge = g_new0(PhMerge, 1);
    merge->shared = shared;
    return ph_copy_begin(&merge->copy, store, error) ? g_steal_pointer(&merge) : NULL;
}

void ph_merge_free(PhMerge *merge)
{
    ph_copy_clear(&merge->copy);
    g_free(merge);
}

/* The database's copy of the batch, if that has the same runs and is no later. */
static bool find_equal_batch(PhStore *store, const PhStoredBatch *batch, int64_t *row,
                             GError **error)
{
    return ph_sql_integer(store,
                          "SELECT batch.id"
                          " FROM commits CROSS JOIN machine CROSS JOIN batch"
                          " ON commit_id = commits.id AND machine_id = machine.id"
                          " WHERE commits.name = ? AND machine.name = ? AND uid = ?"
                          " AND (experiment IS NOT NULL OR fingerprint = ? AND ingested <= ?)",
                          WITH(TEXT(batch->commit), TEXT(batch->machine), INTEGER(batch->uid),
                               INTEGER(batch->fingerprint), INTEGER(batch->origin.ingested)),
                          row, error);
}

/* The source's exclusions hold for the equal copy, which this merge may yet drop as a retry. */
static bool pass_over(PhCopy *copy, const PhStore *source, const PhStoredBatch *batch,
                      int64_t equal_row, GError **error)
{
    if (!ph_run_queue_flush(copy->queue, error))
        return false;
    const bool has_exclusions =
        ph_has_run_exclusions(source) || ph_exclusion(source, 0, batch->uid);
    g_auto(PhQuery) runs = ph_query(copy->store,
                                    has_exclusions ? "SELECT 1, id, uid FROM run WHERE batch_id = ?"
                                                   : "SELECT count(*) FROM run WHERE batch_id = ?",
                                    WITH(INTEGER(equal_row)));
    while (ph_query_next(&runs)) {
        copy->added.written.known_runs += (size_t)ph_column_integer(&runs, 0);
        if (has_exclusions)
            ph_copy_exclusion(copy,
                              ph_own_exclusion(source, ph_column_integer(&runs, 2), batch->uid),
                              ph_column_integer(&runs, 1));
    }
    return ph_query_finish(&runs, error);
}

static bool merge_batch(PhMerge *merge, PhStore *source, const PhStoredBatch *batch, GError **error)
{
    PhStore *store = merge->copy.store;
    int64_t was_removed = false;
    int64_t equal = 0;
    if (!find_equal_batch(store, batch, &equal, error) ||
        (merge->shared && !ph_sql_integer(store, "SELECT 1 FROM removed WHERE batch_uid = ?",
                                          WITH(INTEGER(batch->uid)), &was_removed, error)))
        return false;
    merge->has_passed_over_removed |= was_removed != 0;
    if (equal)
        return pass_over(&merge->copy, source, batch, equal, error);
    return was_removed ||
           (ph_store_verify(source, error) && ph_copy_batch(&merge->copy, source, batch, error));
}

bool ph_merge_add(PhMerge *merge, PhStore *source, bool is_pack, GError **error)
{
    if (!ph_store_begin_read(source, error))
        return false;
    for (PhCopiedTable table = 0; table < PH_TABLE_COUNT; table++) {
        g_auto(PhQuery) row = ph_query_table(source, table);
        while (ph_query_next(&row)) {
            if (!ph_copy_row(&merge->copy, table, &row, error))
                return false;
            if (is_pack)
                ph_shared_add_row(merge->shared, &row);
        }
        if (!ph_query_finish(&row, error))
            return false;
    }
    g_auto(PhQuery) batches = ph_query(source, SELECT_BATCHES, NULL);
    while (ph_query_next(&batches)) {
        const PhStoredBatch batch = ph_column_batch(&batches);
        if (!merge_batch(merge, source, &batch, error))
            return false;
        if (is_pack)
            ph_shared_add_batch(merge->shared, &batch);
    }
    return ph_query_finish(&batches, error);
}

bool ph_merge_finish(PhMerge *merge, PhWritten *written, GError **error)
{
    PhStore *store = merge->copy.store;
    /* Until the retries are dropped, the cache of exclusions must hold this database's own. */
    if (!ph_run_queue_flush(merge->copy.queue, error) || !ph_load_renames(store, error) ||
        !ph_apply_renames(store, error) || !ph_drop_retries(store, &merge->copy.added, error))
        return false;
    *written = merge->copy.added.written;
    return ph_load_exclusions(store, error) &&
           (!merge->has_passed_over_removed || ph_forget_unmeasured(store, error));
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
    g_autoptr(PhMerge) merge = ph_merge_new(store, NULL, error);
    for (; merge && *paths; paths++) {
        /* A glob may take in the database itself, where reading would wait for our own lock. */
        if (is_same_file(*paths, store->path))
            continue;
        g_autoptr(PhStore) source = ph_store_open(*paths, PH_OPEN_READ, error);
        if (!source || !ph_merge_add(merge, source, false, error))
            return false;
    }
    return merge && ph_merge_finish(merge, written, error);
}
