/* Keeping the stored ancestry and tags up to date. */
#include "perfhist/commits.h"

bool ph_record_imported(PhGraph *graph, GError **error)
{
    for (; graph->imported_stored < graph->imported->len; graph->imported_stored++) {
        const PhNode *node = graph->imported->pdata[graph->imported_stored];
        if (!ph_store_put_commit(graph->request->store, &node->record, error))
            return false;
    }
    return true;
}

static bool store_tags(PhGraph *graph, GError **error)
{
    GHashTableIter tags;
    g_hash_table_iter_init(&tags, graph->tags);
    for (void *name = NULL, *id = NULL; g_hash_table_iter_next(&tags, &name, &id);)
        if (!ph_store_put_tag(graph->request->store, name, id, error))
            return false;
    return true;
}

static const char *oldest_imported(const PhGraph *graph)
{
    const PhNode *oldest = NULL;
    for (guint i = 0; i < graph->imported->len; i++) {
        const PhNode *node = graph->imported->pdata[i];
        oldest = !oldest || node->record.date < oldest->record.date ? node : oldest;
    }
    return oldest ? oldest->record.id : NULL;
}

bool ph_record_ancestry(PhGraph *graph, const GPtrArray *ids, GError **error)
{
    /*
     * A commit that joins nothing stored may be older than what is, with a gap between. Gaps before
     * it are left to `sync`: with shallow clones there is one for every night.
     */
    bool joined = false;
    return ph_graph_import(graph, ids, &joined, error) && ph_record_imported(graph, error) &&
           (joined || (ph_graph_fill_gaps(graph, oldest_imported(graph), error) &&
                       ph_record_imported(graph, error))) &&
           store_tags(graph, error);
}
