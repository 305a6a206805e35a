/* Filling in what git knows of the stored commits. */
#include "perfhist/ingest.h"

#include "perfhist/commits.h"

/* A clone that holds a commit but not its tag shows that the tag was deleted. */
static bool forget_deleted_tags(const PhRequest *request, GError **error)
{
    g_autoptr(GHashTable) stored = ph_store_tags(request->store, error);
    if (!stored || g_hash_table_size(stored) == 0 || !ph_git_follows_tags(request->git))
        return stored != NULL;
    g_autoptr(GHashTable) present = ph_git_tags(request->git, error);
    GHashTableIter tags;
    g_hash_table_iter_init(&tags, stored);
    for (void *name = NULL, *id = NULL; present && g_hash_table_iter_next(&tags, &name, &id);) {
        g_autofree char *held = NULL;
        if (!g_hash_table_contains(present, name) &&
            (!ph_git_resolve(request->git, id, &held, error) ||
             (held && !ph_store_put_tag(request->store, name, NULL, error))))
            return false;
    }
    return present != NULL;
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
    g_autoptr(GPtrArray) incomplete = ph_store_incomplete_commits(request->store, error);
    return incomplete && ph_graph_import_held(graph, incomplete, error) &&
           ph_record_imported(graph, error) && ph_graph_fill_gaps(graph, NULL, error) &&
           ph_record_ancestry(graph, ids, error) && ph_review_tips(graph, error);
}

bool ph_sync(const PhRequest *request, PhSynced *synced, GError **error)
{
    if (!request->git)
        return ph_fail(error, PH_ERROR_USAGE, "sync reads from git: run it inside a clone");
    g_autoptr(PhArena) arena = ph_arena_new();
    if (!ph_store_begin_write(request->store, error) || !forget_deleted_tags(request, error))
        return false;
    PhGraph *graph = ph_graph_new(request, arena, error);
    if (!graph || !sync_graph(graph, error))
        return false;
    g_autoptr(GPtrArray) gaps = ph_store_missing_parents(request->store, NULL, error);
    if (!gaps)
        return false;
    *synced = (PhSynced){graph->new_commits, gaps->len};
    return ph_store_end(request->store, error);
}

bool ph_ingest_commits(const PhRequest *request, const GPtrArray *ids, GError **error)
{
    g_autoptr(PhArena) arena = ph_arena_new();
    if (!ph_store_begin_write(request->store, error))
        return false;
    PhGraph *graph = ph_graph_new(request, arena, error);
    return graph && ph_record_ancestry(graph, ids, error) && ph_store_end(request->store, error);
}
