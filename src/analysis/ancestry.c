#include "ancestry.h"

#include "tips.h"

#include "perfhist/ingest.h"
#include "perfhist/text.h"

#define SHORTEST_FULL_ID 40

static bool store_learnt(PhGraph *graph, guint first, GError **error)
{
    for (guint i = first; i < graph->learnt->len; i++)
        if (!ph_store_put_commit(graph->request->store,
                                 &((const PhNode *)graph->learnt->pdata[i])->record, error))
            return false;
    return true;
}

static bool learn_and_store(PhGraph *graph, const GPtrArray *ids, bool *joined, GError **error)
{
    const guint first = graph->learnt->len;
    return ph_graph_learn(graph, ids, joined, error) && store_learnt(graph, first, error);
}

/* Learns those of the named commits that this clone holds. */
static bool learn_named(PhGraph *graph, PhNames which, const char *argument, GError **error)
{
    g_autoptr(GPtrArray) names = ph_store_names(graph->request->store, which, argument, error);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; names && i < names->len; i++) {
        char *id = NULL;
        if (ph_text_is_hex(names->pdata[i], SHORTEST_FULL_ID) &&
            !ph_git_resolve(graph->request->git, names->pdata[i], &id, error))
            return false;
        if (id)
            g_ptr_array_add(ids, id);
    }
    bool joined = false;
    return names && learn_and_store(graph, ids, &joined, error);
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

static const char *oldest_learnt(const PhGraph *graph)
{
    const PhNode *oldest = NULL;
    for (guint i = 0; i < graph->learnt->len; i++) {
        const PhNode *node = graph->learnt->pdata[i];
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
    return learn_and_store(graph, ids, &joined, error) &&
           (joined || learn_named(graph, PH_NAMES_MISSING_PARENTS, oldest_learnt(graph), error)) &&
           store_tags(graph, error);
}

static bool sync_graph(PhGraph *graph, GError **error)
{
    const PhRequest *request = graph->request;
    g_autofree char *head = NULL;
    if (!ph_git_resolve(request->git, request->branch ? request->branch : "HEAD", &head, error))
        return false;
    if (!head && request->branch)
        return ph_fail(error, PH_ERROR_NOT_FOUND, "git knows no branch '%s'", request->branch);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    if (head)
        g_ptr_array_add(ids, head);
    return learn_named(graph, PH_NAMES_LABELS, NULL, error) &&
           learn_named(graph, PH_NAMES_MISSING_PARENTS, NULL, error) &&
           ph_record_ancestry(graph, ids, error) && ph_review_tips(graph, error);
}

bool ph_sync(const PhRequest *request, PhSynced *synced, GError **error)
{
    if (!request->git)
        return ph_fail(error, PH_ERROR_USAGE, "sync reads from git: run it inside a clone");
    g_autoptr(PhArena) arena = ph_arena_new();
    if (!ph_store_begin_write(request->store, error))
        return false;
    PhGraph *graph = ph_graph_new(request, arena, error);
    if (!graph || !sync_graph(graph, error))
        return false;
    g_autoptr(GPtrArray) gaps =
        ph_store_names(request->store, PH_NAMES_MISSING_PARENTS, NULL, error);
    if (!gaps)
        return false;
    *synced = (PhSynced){graph->learnt->len, gaps->len};
    return ph_store_end(request->store, error);
}

bool ph_merge(const PhRequest *request, const char *const *paths, PhWritten *written,
              GError **error)
{
    if (!ph_store_begin_write(request->store, error) ||
        !ph_store_merge(request->store, paths, written, error))
        return false;
    g_autoptr(PhArena) arena = ph_arena_new();
    PhGraph *graph = ph_graph_new(request, arena, error);
    return graph && ph_review_tips(graph, error) && ph_store_end(request->store, error);
}
