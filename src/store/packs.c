/*
 * Packing what a remote lacks into small databases. A pack holds the commits that its other rows
 * refer to, so packs can be merged in any order. It holds no commit but those that the chosen
 * machine measured and their ancestors, so that no private branch gives itself away.
 */
#include "internal.h"

/* About 20 MiB. It bounds the memory of both sides, as a batch is never split. */
#define MOST_PACK_PAGES (20 * 1024 * 1024 / PH_PACK_PAGE_BYTES)

typedef struct {
    PhStore *store;
    PhShared *shared;
    const char *machine; /* its current name, or NULL */
    bool has_all_machines;
    GHashTable *measured, *ancestry; /* sets of commits' names; the second includes the first */
    PhPackFunc func;
    void *data;
    PhPacked *packed;
    PhStore *pack; /* being filled, or NULL */
    PhCopy copy;
} Packer;

static void packer_clear(Packer *packer)
{
    ph_copy_clear(&packer->copy);
    g_clear_pointer(&packer->pack, ph_store_free);
    g_hash_table_unref(packer->measured);
    g_hash_table_unref(packer->ancestry);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Packer, packer_clear)

static bool open_pack(Packer *packer, GError **error)
{
    if (packer->pack)
        return true;
    packer->pack = ph_store_new_pack(error);
    return packer->pack && ph_store_begin_write(packer->pack, error) &&
           ph_copy_begin(&packer->copy, packer->pack, error);
}

/* Whoever pulls must parse and check every index of every pack, and reads by only one of them. */
static bool drop_indexes(PhStore *pack, GError **error)
{
    g_auto(PhQuery) query =
        ph_query(pack,
                 "SELECT group_concat('DROP INDEX ' || name, ';') FROM sqlite_schema"
                 " WHERE type = 'index' AND sql IS NOT NULL AND name != 'run_by_batch'",
                 NULL);
    const char *script = ph_query_next(&query) ? ph_column_text(&query, 0) : "";
    return ph_query_finish(&query, error) && ph_sql_script(pack, script, error);
}

static bool close_pack(Packer *packer, GError **error)
{
    g_autoptr(PhStore) pack = g_steal_pointer(&packer->pack);
    packer->packed->runs += packer->copy.added.written.runs;
    packer->packed->packs++;
    if (!ph_run_queue_flush(packer->copy.queue, error) || !drop_indexes(pack, error) ||
        !ph_store_end(pack, error))
        return false;
    ph_copy_clear(&packer->copy);
    g_autoptr(GBytes) bytes = ph_pack_bytes(pack, error);
    return bytes && packer->func(bytes, packer->data, error);
}

static bool pack_commit(Packer *packer, const char *name, GError **error)
{
    PhStoredCommit commit;
    return ph_store_get_commit(packer->store, name, &commit, error) &&
           (!commit.id || ph_store_put_commit(packer->pack, &commit, error));
}

static bool is_chosen(const Packer *packer, const char *machine, int64_t moment)
{
    return packer->has_all_machines ||
           g_strcmp0(packer->machine,
                     ph_current_name(&packer->store->machine_renames, machine, moment)) == 0;
}

static bool pack_batch(Packer *packer, const PhStoredBatch *batch, GError **error)
{
    int64_t pages = 0;
    return open_pack(packer, error) && pack_commit(packer, batch->commit, error) &&
           ph_copy_batch(&packer->copy, packer->store, batch, error) &&
           ph_sql_integer(packer->pack, "PRAGMA page_count", NULL, &pages, error) &&
           (pages < MOST_PACK_PAGES || close_pack(packer, error));
}

static bool pack_batches(Packer *packer, GError **error)
{
    g_auto(PhQuery) query = ph_query(packer->store, SELECT_BATCHES, NULL);
    while (ph_query_next(&query)) {
        const PhStoredBatch batch = ph_column_batch(&query);
        if (!is_chosen(packer, batch.machine, batch.origin.ingested))
            continue;
        g_hash_table_add(packer->measured, (void *)batch.commit);
        if (ph_shared_add_batch(packer->shared, &batch) && !pack_batch(packer, &batch, error))
            return false;
    }
    return ph_query_finish(&query, error);
}

static bool find_ancestry(Packer *packer, GError **error)
{
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    g_auto(PhQuery) query = ph_query(packer->store, "SELECT name, parent FROM commits", NULL);
    while (ph_query_next(&query))
        g_hash_table_insert(parents, (void *)ph_column_text(&query, 0),
                            (void *)ph_column_optional(&query, 1));
    GHashTableIter measured;
    g_hash_table_iter_init(&measured, packer->measured);
    for (void *commit = NULL; g_hash_table_iter_next(&measured, &commit, NULL);)
        while (commit && g_hash_table_add(packer->ancestry, commit))
            commit = g_hash_table_lookup(parents, commit);
    return ph_query_finish(&query, error);
}

static bool is_wanted(const Packer *packer, PhCopiedTable table, const PhQuery *row)
{
    switch (table) {
    case PH_TABLE_COMMITS:
        return g_hash_table_contains(packer->ancestry, ph_column_text(row, 0));
    case PH_TABLE_TAGS:
        return ph_column_is_null(row, 0)
                   ? g_hash_table_size(packer->measured) > 0
                   : g_hash_table_contains(packer->ancestry, ph_column_text(row, 0));
    case PH_TABLE_BRANCHES:
    case PH_TABLE_INPUTS:
        return g_hash_table_contains(packer->measured, ph_column_text(row, 0));
    case PH_TABLE_BUILDS:
        return is_chosen(packer, ph_column_text(row, 1), ph_column_integer(row, 2));
    default:
        return true;
    }
}

static bool pack_table(Packer *packer, PhCopiedTable table, GError **error)
{
    const bool needs_commit = table == PH_TABLE_BRANCHES || table == PH_TABLE_INPUTS;
    g_auto(PhQuery) row = ph_query_table(packer->store, table);
    while (ph_query_next(&row)) {
        if (!is_wanted(packer, table, &row) || !ph_shared_add_row(packer->shared, &row))
            continue;
        packer->packed->decisions += table == PH_TABLE_DECISIONS;
        if (!open_pack(packer, error) ||
            (needs_commit && !pack_commit(packer, ph_column_text(&row, 0), error)) ||
            !ph_copy_row(&packer->copy, table, &row, error))
            return false;
    }
    return ph_query_finish(&row, error);
}

bool ph_store_pack(PhStore *store, PhShared *shared, const PhPackSelection *selection,
                   PhPackFunc func, void *data, PhPacked *packed, GError **error)
{
    *packed = (PhPacked){0};
    /* The store gives equal text one address, so the sets compare addresses. */
    g_auto(Packer) packer = {
        .store = store,
        .shared = shared,
        .machine = selection->machine ? ph_store_current_machine(store, selection->machine) : NULL,
        .has_all_machines = selection->is_whole && !selection->machine,
        .measured = g_hash_table_new(NULL, NULL),
        .ancestry = g_hash_table_new(NULL, NULL),
        .func = func,
        .data = data,
        .packed = packed,
    };
    if ((selection->is_whole && !(ph_store_verify(store, error) && open_pack(&packer, error))) ||
        !pack_batches(&packer, error) || !find_ancestry(&packer, error))
        return false;
    for (PhCopiedTable table = 0; table < PH_TABLE_COUNT; table++)
        if (!pack_table(&packer, table, error))
            return false;
    return !packer.pack || close_pack(&packer, error);
}
