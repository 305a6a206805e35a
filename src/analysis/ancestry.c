#include "ancestry.h"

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
static bool learn_named(PhGraph *graph, PhNames which, GError **error)
{
    g_autoptr(GPtrArray) names = ph_store_names(graph->request->store, which, NULL, error);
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

bool ph_record_ancestry(PhGraph *graph, const GPtrArray *ids, GError **error)
{
    /* A commit that joins nothing stored may be older than all of it, with a gap between. */
    bool joined = false;
    return learn_and_store(graph, ids, &joined, error) &&
           (joined || learn_named(graph, PH_NAMES_MISSING_PARENTS, error)) &&
           store_tags(graph, error);
}

static bool to_parent(PhGraph *graph, PhNode **node, GError **error)
{
    const char *parent = *node ? (*node)->record.parent : NULL;
    *node = NULL;
    return !parent || ph_graph_find(graph, parent, node, error);
}

static bool is_dated_later(const PhStoredCommit *a, const PhStoredCommit *b)
{
    return a->date != b->date ? a->date > b->date : a->arrival > b->arrival;
}

/* By ancestry; where neither descends from the other, as after a rewrite, by date. */
static bool is_further_on(PhGraph *graph, PhNode *commit, PhNode *tip, bool *further,
                          GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    *further = is_dated_later(&commit->record, &tip->record);
    /* Both go back in step. A line ends where it meets the other, below any answer. */
    for (PhNode *ours = commit, *theirs = tip; ours || theirs;) {
        if (ours == tip || theirs == commit) {
            *further = ours == tip;
            return true;
        }
        ours = ours && g_hash_table_add(seen, ours) ? ours : NULL;
        theirs = theirs && g_hash_table_add(seen, theirs) ? theirs : NULL;
        if (!to_parent(graph, &ours, error) || !to_parent(graph, &theirs, error))
            return false;
    }
    return true;
}

bool ph_advance_tip(PhGraph *graph, const char *branch, const char *id, GError **error)
{
    PhStore *store = graph->request->store;
    g_autoptr(GPtrArray) tips = ph_store_names(store, PH_NAMES_TIP_OF, branch, error);
    PhNode *commit = NULL;
    PhNode *tip = NULL;
    if (!tips || !ph_graph_find(graph, id, &commit, error) ||
        (tips->len > 0 && !ph_graph_find(graph, tips->pdata[0], &tip, error)))
        return false;
    bool further = commit != NULL;
    if (commit && tip && !is_further_on(graph, commit, tip, &further, error))
        return false;
    return !further || ph_store_put_tip(store, branch, id, error);
}

/* Chooses every tip anew, from the commits alone, so that it does not matter how they came. */
static bool review_tips(PhGraph *graph, GError **error)
{
    PhStore *store = graph->request->store;
    g_autoptr(GPtrArray) branches = ph_store_names(store, PH_NAMES_BRANCHES, NULL, error);
    for (guint i = 0; branches && i < branches->len; i++) {
        const char *branch = branches->pdata[i];
        g_autoptr(GPtrArray) ids = ph_store_names(store, PH_NAMES_COMMITS_ON, branch, error);
        if (!ids || (ids->len > 0 && !ph_store_put_tip(store, branch, ids->pdata[0], error)))
            return false;
        for (guint j = 1; j < ids->len; j++)
            if (!ph_advance_tip(graph, branch, ids->pdata[j], error))
                return false;
    }
    return branches != NULL;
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
    return learn_named(graph, PH_NAMES_LABELS, error) &&
           learn_named(graph, PH_NAMES_MISSING_PARENTS, error) &&
           ph_record_ancestry(graph, ids, error) && review_tips(graph, error);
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

static bool merge_one(const PhRequest *request, const char *path, PhWritten *total, GError **error)
{
    g_autoptr(PhStore) source = ph_store_open(path, PH_OPEN_READ, error);
    PhWritten written = {0};
    if (!source || !ph_store_begin_read(source, error) ||
        !ph_store_merge(request->store, source, &written, error))
        return false;
    total->runs += written.runs;
    total->values += written.values;
    total->known_runs += written.known_runs;
    return true;
}

bool ph_merge(const PhRequest *request, const char *const *paths, PhWritten *written,
              GError **error)
{
    *written = (PhWritten){0};
    if (!ph_store_begin_write(request->store, error))
        return false;
    for (; *paths; paths++)
        if (!merge_one(request, *paths, written, error))
            return false;
    g_autoptr(PhArena) arena = ph_arena_new();
    PhGraph *graph = ph_graph_new(request, arena, error);
    return graph && review_tips(graph, error) && ph_store_end(request->store, error);
}
