/* Commits as nodes: read from the store as needed, and filled in from git. */
#include "internal.h"

#include "perfhist/multimap.h"
#include "perfhist/text.h"

/*
 * Ancestors older than every result are of no use, and a large project has very many. Dates can
 * be wrong, so the walk gives up only after this many such commits in a row.
 */
#define OLD_COMMITS_IN_A_ROW 1000

/* An imported history may have abbreviated ids. Digits alone are a date or a build's number. */
#define SHORTEST_IMPORTED_ID 7

static void graph_free(void *data)
{
    PhGraph *graph = data;
    g_hash_table_unref(graph->nodes);
    g_hash_table_unref(graph->chains);
    g_clear_pointer(&graph->tags, g_hash_table_unref);
    g_hash_table_unref(graph->tags_at);
    g_ptr_array_unref(graph->imported);
    g_free(graph);
}

static void add_git_tag(void *name, void *id, void *data)
{
    PhGraph *graph = data;
    g_hash_table_insert(graph->tags, (void *)ph_arena_copy(graph->arena, name),
                        (void *)ph_arena_copy(graph->arena, id));
}

static void index_tag(void *name, void *id, void *tags_at)
{
    g_ptr_array_add(ph_multimap_values(tags_at, id), name);
}

static bool load_tags(PhGraph *graph, GError **error)
{
    graph->tags = ph_store_tags(graph->request->store, error);
    if (!graph->tags)
        return false;
    if (graph->request->git) {
        g_autoptr(GHashTable) tags = ph_git_tags(graph->request->git, error);
        if (!tags)
            return false;
        g_hash_table_foreach(tags, add_git_tag, graph);
    }
    g_hash_table_foreach(graph->tags, index_tag, graph->tags_at);
    return true;
}

static bool choose_main_branch(PhGraph *graph, GError **error)
{
    g_autoptr(GPtrArray) stored = ph_store_names(graph->request->store, PH_NAMES_BRANCHES, error);
    if (!stored)
        return false;
    if (graph->request->main_branch)
        graph->main_branch = graph->request->main_branch;
    else if (stored->len == 1)
        graph->main_branch = stored->pdata[0];
    else if (ph_names_contain(stored, PH_OLD_DEFAULT_BRANCH) &&
             !ph_names_contain(stored, PH_DEFAULT_BRANCH))
        graph->main_branch = PH_OLD_DEFAULT_BRANCH;
    else
        graph->main_branch = PH_DEFAULT_BRANCH;
    return true;
}

PhGraph *ph_graph_new(const PhRequest *request, PhArena *arena, GError **error)
{
    PhGraph *graph = ph_arena_own(arena, g_new(PhGraph, 1), graph_free);
    *graph = (PhGraph){
        .request = request,
        .arena = arena,
        .nodes = g_hash_table_new(g_str_hash, g_str_equal),
        .chains = g_hash_table_new(NULL, NULL),
        .tags_at = ph_multimap_new(g_str_hash, g_str_equal),
        .imported = g_ptr_array_new(),
    };
    return load_tags(graph, error) && choose_main_branch(graph, error) ? graph : NULL;
}

static void describe(PhGraph *graph, PhNode *node, const PhStoredCommit *record)
{
    node->record = *record;
    node->commit = (PhCommit){
        .id = record->id,
        .short_id = ph_arena_take(graph->arena, ph_text_short_commit(record->id)),
        .subject = record->subject,
        .author = record->author,
        .date = record->date,
        .linkable = record->in_git || (ph_text_is_hex(record->id, SHORTEST_IMPORTED_ID) &&
                                       strpbrk(record->id, "abcdef")),
    };
    GPtrArray *tags = g_hash_table_lookup(graph->tags_at, record->id);
    if (tags) {
        ph_names_sort(tags);
        node->commit.tags = (const char *const *)tags->pdata;
        node->commit.tag_count = tags->len;
    }
}

PhNode *ph_graph_node_of(PhGraph *graph, const PhStoredCommit *record)
{
    PhNode *node = g_hash_table_lookup(graph->nodes, record->id);
    if (!node) {
        node = ph_arena_alloc(graph->arena, PhNode, 1);
        describe(graph, node, record);
        g_hash_table_insert(graph->nodes, (void *)record->id, node);
    }
    return node;
}

bool ph_graph_find(PhGraph *graph, const char *id, PhNode **node, GError **error)
{
    *node = g_hash_table_lookup(graph->nodes, id);
    PhStoredCommit record = {0};
    if (!*node && !ph_store_get_commit(graph->request->store, id, &record, error))
        return false;
    if (record.id)
        *node = ph_graph_node_of(graph, &record);
    return true;
}

const GPtrArray *ph_graph_machines(PhGraph *graph, PhNode *node, GError **error)
{
    if (!node->machines)
        node->machines = ph_arena_own(
            graph->arena, ph_store_machines_at(graph->request->store, node->commit.id, error),
            (GDestroyNotify)g_ptr_array_unref);
    return node->machines;
}

/* The state of one walk of git's history. */
typedef struct {
    PhGraph *graph;
    GHashTable *asked_for; /* ids that git has yet to reach */
    GHashTable *wanted;    /* those, and parents that are not known */
    GPtrArray *merges;     /* the ids of those that it has imported */
    GHashTable *unread;    /* the set of the parents of all that it has imported, less those */
    bool is_shallow;
    int64_t oldest_useful_date;
    size_t old_in_a_row;
    bool met_a_root;
    GError *error;
} Import;

static bool is_described(Import *import, const char *id)
{
    PhNode *node = NULL;
    return !import->error && ph_graph_find(import->graph, id, &node, &import->error) && node &&
           node->record.is_complete;
}

static void add_from_git(Import *import, const PhGitCommit *commit)
{
    PhGraph *graph = import->graph;
    const PhNode *stored = g_hash_table_lookup(graph->nodes, commit->id);
    const PhStoredCommit record = {
        .id = ph_arena_copy(graph->arena, commit->id),
        .parent = ph_arena_copy(graph->arena, commit->parent),
        .subject = ph_arena_copy(graph->arena, commit->subject),
        .date = commit->date,
        .arrival = stored ? stored->record.arrival : ph_store_moment(graph->request->store),
        .in_git = true,
        .author = ph_arena_copy(graph->arena, commit->author),
        .acceptances = stored && stored->record.acceptances && import->is_shallow
                           ? stored->record.acceptances
                           : ph_arena_copy(graph->arena, commit->acceptances),
        .is_complete = commit->parent_count < 2 || !import->is_shallow,
    };
    graph->new_commits += !stored || !stored->record.in_git;
    if (commit->parent_count > 1)
        g_ptr_array_add(import->merges, (void *)record.id);
    g_hash_table_remove(import->unread, record.id);
    if (record.parent)
        g_hash_table_add(import->unread, (void *)record.parent);
    PhNode *node = ph_graph_node_of(graph, &record);
    if (stored)
        describe(graph, node, &record);
    g_ptr_array_add(graph->imported, node);
    if (!record.parent)
        import->met_a_root = true;
    else if (!is_described(import, record.parent))
        g_hash_table_add(import->wanted, (void *)record.parent);
}

static bool import_commit(const PhGitCommit *commit, void *data)
{
    Import *import = data;
    g_hash_table_remove(import->wanted, commit->id);
    if (g_hash_table_remove(import->asked_for, commit->id))
        import->oldest_useful_date = MIN(import->oldest_useful_date, commit->date);
    if (!is_described(import, commit->id))
        add_from_git(import, commit);
    import->old_in_a_row = commit->date < import->oldest_useful_date ? import->old_in_a_row + 1 : 0;
    const bool far_enough =
        g_hash_table_size(import->asked_for) == 0 && import->old_in_a_row > OLD_COMMITS_IN_A_ROW;
    return !import->error && !far_enough && g_hash_table_size(import->wanted) > 0;
}

/* Adds the lines that a merge's list lacks; it may have some of them from another clone. */
static void add_acceptances(PhArena *arena, PhStoredCommit *merge, const char *brought_in)
{
    GString *all = g_string_new(merge->acceptances);
    g_auto(GStrv) known = g_strsplit(all->str, "\n", -1);
    g_auto(GStrv) lines = g_strsplit(brought_in, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!g_strv_contains((const char *const *)known, *line))
            g_string_append_printf(all, "%s%s", all->len > 0 ? "\n" : "", *line);
    merge->acceptances = ph_arena_take(arena, g_string_free(all, FALSE));
}

static bool import_merged_acceptances(const Import *import, GError **error)
{
    PhGraph *graph = import->graph;
    /* If one chain was walked, as after a nightly run, the commits before it are known. */
    g_autofree void **ends = g_hash_table_get_keys_as_array(import->unread, NULL);
    const char *base = g_hash_table_size(import->unread) == 1 && !import->met_a_root ? *ends : NULL;
    g_autoptr(GHashTable) merged =
        ph_git_merged_acceptances(graph->request->git, import->merges, base, error);
    for (guint i = 0; merged && i < import->merges->len; i++) {
        PhNode *merge = g_hash_table_lookup(graph->nodes, import->merges->pdata[i]);
        const char *brought_in = g_hash_table_lookup(merged, merge->record.id);
        if (brought_in)
            add_acceptances(graph->arena, &merge->record, brought_in);
    }
    return merged != NULL;
}

bool ph_graph_import(PhGraph *graph, const GPtrArray *ids, bool *joined, GError **error)
{
    g_autoptr(GHashTable) asked_for = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    g_autoptr(GPtrArray) merges = g_ptr_array_new();
    g_autoptr(GHashTable) unread = g_hash_table_new(g_str_hash, g_str_equal);
    Import import = {graph,  asked_for,
                     wanted, merges,
                     unread, graph->request->git && ph_git_is_shallow(graph->request->git)};
    if (!ph_store_oldest_date(graph->request->store, &import.oldest_useful_date, error))
        return false;
    for (guint i = 0; i < ids->len; i++) {
        if (!is_described(&import, ids->pdata[i]) && g_hash_table_add(wanted, ids->pdata[i])) {
            g_hash_table_add(asked_for, ids->pdata[i]);
            g_ptr_array_add(unknown, ids->pdata[i]);
        }
    }
    if (!import.error && unknown->len > 0 &&
        !ph_git_walk(graph->request->git, unknown, import_commit, &import, error))
        return false;
    if (import.error) {
        g_propagate_error(error, import.error);
        return false;
    }
    *joined = !import.met_a_root && g_hash_table_size(wanted) == 0;
    return merges->len == 0 || import_merged_acceptances(&import, error);
}

bool ph_graph_import_held(PhGraph *graph, const GPtrArray *names, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        char *id = NULL;
        if (ph_text_is_full_id(names->pdata[i]) &&
            !ph_git_resolve(graph->request->git, names->pdata[i], &id, error))
            return false;
        if (id)
            g_ptr_array_add(ids, id);
    }
    bool joined = false;
    return ph_graph_import(graph, ids, &joined, error);
}

bool ph_graph_fill_gaps(PhGraph *graph, const char *since, GError **error)
{
    g_autoptr(GPtrArray) parents = ph_store_missing_parents(graph->request->store, since, error);
    return parents && ph_graph_import_held(graph, parents, error);
}
