/* From the names that users type to commits. */
#include "internal.h"

#include "perfhist/text.h"

#define SHORTEST_PREFIX 4 /* as in git */
#define REMOTE_PREFIX "origin/"

typedef bool (*Finder)(PhGraph *graph, const char *name, PhNode **node, GError **error);

/* A stored label such as 1234 is not taken for the start of some git id. */
static bool find_label(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    /* Of a full id, git may know more. */
    return ph_text_is_full_id(name) || ph_graph_find(graph, name, node, error);
}

static bool ask_git(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    g_autofree char *id = NULL;
    if (graph->request->git && !ph_git_resolve(graph->request->git, name, &id, error))
        return false;
    if (!id)
        return true;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, id);
    bool joined = false;
    return ph_graph_import(graph, ids, &joined, error) && ph_graph_find(graph, id, node, error);
}

/* CI checks out one branch, and has the others only as the remote's. */
bool ph_find_commit_in_git(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    g_autofree char *remote = g_strconcat(REMOTE_PREFIX, name, NULL);
    return ask_git(graph, name, node, error) &&
           (*node || g_str_equal(name, "HEAD") || ask_git(graph, remote, node, error));
}

static bool find_stored_tag(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    const char *id = g_hash_table_lookup(graph->tags, name);
    return !id || ph_graph_find(graph, id, node, error);
}

static bool find_tip(PhGraph *graph, const char *branch, PhNode **node, GError **error)
{
    const char *id = NULL;
    return ph_store_tip(graph->request->store, branch, &id, error) &&
           (!id || ph_graph_find(graph, id, node, error));
}

bool ph_find_stored_head(PhGraph *graph, const char **branch, PhNode **node, GError **error)
{
    const PhRequest *request = graph->request;
    *node = NULL;
    *branch = request->branch ? request->branch : request->current_branch;
    if (*branch && !find_tip(graph, *branch, node, error))
        return false;
    if (*node || request->branch)
        return true;
    *branch = graph->main_branch;
    return find_tip(graph, *branch, node, error);
}

static bool find_stored_branch(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    if (g_str_equal(name, "HEAD"))
        return ph_find_stored_head(graph, &name, node, error);
    if (g_str_has_prefix(name, REMOTE_PREFIX))
        name += strlen(REMOTE_PREFIX);
    return find_tip(graph, name, node, error);
}

static bool find_by_prefix(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    if (!ph_text_is_hex(name, SHORTEST_PREFIX))
        return true;
    g_autoptr(GPtrArray) ids = ph_store_commits_with_prefix(graph->request->store, name, error);
    if (ids && ids->len > 1)
        return ph_fail(error, PH_ERROR_NOT_FOUND,
                       "several commits start with '%s'; give more digits of the id", name);
    return ids && (ids->len == 0 || ph_graph_find(graph, ids->pdata[0], node, error));
}

/* NAME^, NAME~ and NAME~N along the stored chain, where git cannot follow them. */
static bool find_ancestor(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    size_t length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    if (length < 2 || (name[length - 1] != '~' && name[length - 1] != '^'))
        return true;
    const guint64 steps = name[length] ? g_ascii_strtoull(name + length, NULL, 10) : 1;
    if (name[length - 1] == '^' && steps > 1)
        return true; /* the store keeps first parents only */
    g_autofree char *start = g_strndup(name, length - 1);
    return ph_find_commit(graph, start, node, error) &&
           (!*node || ph_chain_at(ph_chain_of(graph, *node), steps, node, error));
}

bool ph_find_commit(PhGraph *graph, const char *name, PhNode **node, GError **error)
{
    static const Finder finders[] = {find_label,         ph_find_commit_in_git, find_stored_tag,
                                     find_stored_branch, find_by_prefix,        find_ancestor};
    *node = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(finders) && !*node; i++)
        if (!finders[i](graph, name, node, error))
            return false;
    return true;
}

static void add_key(void *key, G_GNUC_UNUSED void *value, void *names)
{
    g_ptr_array_add(names, key);
}

bool ph_refuse_revision(PhGraph *graph, const char *name, bool or_benchmark, GError **error)
{
    const PhRequest *request = graph->request;
    g_autoptr(GPtrArray) names = ph_store_names(request->store, PH_NAMES_BRANCHES, error);
    GPtrArray *labels = names ? ph_store_names(request->store, PH_NAMES_LABELS, error) : NULL;
    if (!labels)
        return false;
    g_ptr_array_extend_and_steal(names, labels);
    g_hash_table_foreach(graph->tags, add_key, names);
    g_ptr_array_add(names, (void *)"HEAD");
    GPtrArray *benchmarks = or_benchmark
                                ? ph_store_names(request->store, PH_NAMES_BENCHMARKS, error)
                                : g_ptr_array_new();
    if (!benchmarks)
        return false;
    g_ptr_array_extend_and_steal(names, benchmarks);
    g_autofree char *suggestion = ph_text_suggestion(name, names);
    return ph_fail(error, PH_ERROR_NOT_FOUND, "unknown revision%s '%s'%s",
                   or_benchmark ? " or benchmark" : "", name,
                   *suggestion ? suggestion : "; fetch it, or see `perfhist list commits`");
}

const char *ph_resolve_commit(const PhRequest *request, const char *name, PhArena *arena,
                              GError **error)
{
    PhGraph *graph =
        ph_store_begin_read(request->store, error) ? ph_graph_new(request, arena, error) : NULL;
    PhNode *node = NULL;
    if (!graph || !ph_find_commit(graph, name, &node, error))
        return NULL;
    if (!node) {
        ph_refuse_revision(graph, name, false, error);
        return NULL;
    }
    return ph_store_end(request->store, error) ? node->commit.id : NULL;
}
