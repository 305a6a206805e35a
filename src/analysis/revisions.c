#include "revisions.h"

#include "perfhist/text.h"

#define SHORTEST_PREFIX 4 /* as in git */
#define REMOTE_PREFIX "origin/"

typedef bool (*Finder)(PhSession *session, const char *name, PhNode **node, GError **error);

/* A stored label such as 1234 is not taken for the start of some git id. */
static bool find_label(PhSession *session, const char *name, PhNode **node, GError **error)
{
    if (!ph_graph_find(session->graph, name, node, error))
        return false;
    g_autofree char *shortened = ph_text_short_commit(name);
    if (!g_str_equal(shortened, name))
        *node = NULL; /* a full id, of which git may know more */
    return true;
}

static bool find_in_git(PhSession *session, const char *name, PhNode **node, GError **error)
{
    g_autofree char *id = NULL;
    if (session->request->git && !ph_git_resolve(session->request->git, name, &id, error))
        return false;
    if (!id)
        return true;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, id);
    bool joined = false;
    return ph_graph_learn(session->graph, ids, &joined, error) &&
           ph_graph_find(session->graph, id, node, error);
}

/* CI checks out one branch, and has the others only as the remote's. */
static bool find_remote_branch(PhSession *session, const char *name, PhNode **node, GError **error)
{
    g_autofree char *remote = g_strconcat(REMOTE_PREFIX, name, NULL);
    return find_in_git(session, remote, node, error);
}

static bool find_stored_tag(PhSession *session, const char *name, PhNode **node, GError **error)
{
    const char *id = g_hash_table_lookup(session->graph->tags, name);
    return !id || ph_graph_find(session->graph, id, node, error);
}

static bool find_only(PhSession *session, PhNames which, const char *name, PhNode **node,
                      GError **error)
{
    g_autoptr(GPtrArray) ids = ph_store_names(session->request->store, which, name, error);
    if (ids && ids->len > 1)
        return ph_fail(error, PH_ERROR_NOT_FOUND,
                       "several commits start with '%s'; give more of it", name);
    return ids && (ids->len == 0 || ph_graph_find(session->graph, ids->pdata[0], node, error));
}

static const char *followed_branch(const PhSession *session)
{
    return session->request->branch ? session->request->branch : session->graph->main_branch;
}

static bool find_stored_branch(PhSession *session, const char *name, PhNode **node, GError **error)
{
    if (g_str_equal(name, "HEAD"))
        name = followed_branch(session);
    else if (g_str_has_prefix(name, REMOTE_PREFIX))
        name += strlen(REMOTE_PREFIX);
    return find_only(session, PH_NAMES_TIP_OF, name, node, error);
}

static bool find_by_prefix(PhSession *session, const char *name, PhNode **node, GError **error)
{
    return !ph_text_is_hex(name, SHORTEST_PREFIX) ||
           find_only(session, PH_NAMES_WITH_PREFIX, name, node, error);
}

/* NAME^, NAME~ and NAME~N along the stored line, where git cannot follow them. */
static bool find_ancestor(PhSession *session, const char *name, PhNode **node, GError **error)
{
    size_t length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    if (length < 2 || !strchr("~^", name[length - 1]))
        return true;
    const guint64 steps = name[length] ? g_ascii_strtoull(name + length, NULL, 10) : 1;
    if (name[length - 1] == '^' && steps > 1)
        return true; /* the store keeps first parents only */
    g_autofree char *start = g_strndup(name, length - 1);
    return ph_revision_find(session, start, node, error) &&
           (!*node || ph_line_at(ph_session_line(session, *node), steps, node, error));
}

bool ph_revision_find(PhSession *session, const char *name, PhNode **node, GError **error)
{
    static const Finder finders[] = {find_label,      find_in_git,        find_remote_branch,
                                     find_stored_tag, find_stored_branch, find_by_prefix,
                                     find_ancestor};
    *node = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(finders) && !*node; i++)
        if (!finders[i](session, name, node, error))
            return false;
    return true;
}

static void add_key(void *key, G_GNUC_UNUSED void *value, void *names)
{
    g_ptr_array_add(names, key);
}

bool ph_revision_refuse(PhSession *session, const char *name, GError **error)
{
    const PhRequest *request = session->request;
    g_autoptr(GPtrArray) names = ph_store_names(request->store, PH_NAMES_BRANCHES, NULL, error);
    GPtrArray *labels = names ? ph_store_names(request->store, PH_NAMES_LABELS, NULL, error) : NULL;
    if (!labels)
        return false;
    g_ptr_array_extend_and_steal(names, labels);
    g_hash_table_foreach(session->graph->tags, add_key, names);
    g_ptr_array_add(names, (void *)"HEAD");
    g_autofree char *suggestion = ph_text_suggestion(name, names);
    return ph_fail(error, PH_ERROR_NOT_FOUND, "unknown revision '%s'%s", name,
                   *suggestion ? suggestion : "; `perfhist list commits` shows the measured ones");
}

bool ph_anchor_at(PhSession *session, const char *name, PhNode *tip, PhAnchor *anchor,
                  GError **error)
{
    *anchor = (PhAnchor){name, ph_session_line(session, tip)};
    return ph_line_find_measured(anchor->line, session->request->machine, &anchor->place,
                                 &anchor->node, error);
}

static bool refuse_branch(const PhSession *session, GError **error)
{
    g_autoptr(GPtrArray) branches =
        ph_store_names(session->request->store, PH_NAMES_BRANCHES, NULL, error);
    if (!branches)
        return false;
    if (branches->len == 0)
        return ph_fail(error, PH_ERROR_NOT_FOUND, "no results are stored yet; see perfhist ingest");
    g_ptr_array_add(branches, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)branches->pdata);
    return ph_fail(error, PH_ERROR_NOT_FOUND, "no results on branch '%s'; --branch can be %s",
                   followed_branch(session), list);
}

/* Git's branch where it holds results, else the stored tip, as for labels or an import. */
static bool anchor_followed_branch(PhSession *session, PhAnchor *anchor, GError **error)
{
    const PhRequest *request = session->request;
    const char *name = request->branch ? request->branch : "HEAD";
    PhNode *tip = NULL;
    *anchor = (PhAnchor){0};
    if (!find_in_git(session, name, &tip, error) ||
        (!tip && request->branch && !find_remote_branch(session, name, &tip, error)) ||
        (tip && !ph_anchor_at(session, name, tip, anchor, error)))
        return false;
    if (anchor->node && (anchor->node->record.in_git || anchor->node->commit.linkable))
        return true;

    const char *branch = followed_branch(session);
    const bool git_has_branch = tip != NULL;
    tip = NULL;
    if (!request->branch && request->current_branch) {
        if (!find_only(session, PH_NAMES_TIP_OF, request->current_branch, &tip, error))
            return false;
        branch = tip ? request->current_branch : branch;
    }
    if (!tip && !find_only(session, PH_NAMES_TIP_OF, branch, &tip, error))
        return false;
    if (!tip)
        return refuse_branch(session, error);
    /* Labels and imports are this branch's results by another name. Another branch's are not. */
    if (git_has_branch && tip->record.in_git)
        session->unjudged =
            ph_arena_printf(session->arena, "%s has no results at or before it", name);
    if (git_has_branch)
        ph_session_note(session,
                        "No commit of %s in this repository has results, so this follows the "
                        "stored results of %s.",
                        name, branch);
    return ph_anchor_at(session, branch, tip, anchor, error);
}

bool ph_anchor_named(PhSession *session, const char *name, PhAnchor *anchor, GError **error)
{
    if (!name || !*name)
        return anchor_followed_branch(session, anchor, error);
    PhNode *tip = NULL;
    if (!ph_revision_find(session, name, &tip, error))
        return false;
    return tip ? ph_anchor_at(session, name, tip, anchor, error)
               : ph_revision_refuse(session, name, error);
}

bool ph_anchor_require(const PhSession *session, const PhAnchor *anchor, GError **error)
{
    const char *machine = session->request->machine;
    return anchor->node ||
           ph_fail(
               error, PH_ERROR_NOT_FOUND,
               "no results at or before '%s'%s%s; `perfhist list commits` shows the measured ones",
               anchor->name, machine ? " on machine " : "", machine ? machine : "");
}

static bool note_found(G_GNUC_UNUSED const PhRun *run, G_GNUC_UNUSED const PhOrigin *origin,
                       void *found, G_GNUC_UNUSED GError **error)
{
    *(bool *)found = true;
    return true;
}

/* Goes back from the anchor to the first commit that has the benchmark. */
static bool seek_benchmark(PhSession *session, const char *benchmark, PhAnchor *anchor,
                           GError **error)
{
    const PhRequest *request = session->request;
    for (bool found = false; anchor->node; anchor->place++) {
        if (!ph_line_find_measured(anchor->line, request->machine, &anchor->place, &anchor->node,
                                   error))
            return false;
        if (!anchor->node)
            break;
        const PhFilter filter = {anchor->node->commit.id, request->machine, benchmark};
        if (!ph_store_read_runs(request->store, &filter, PH_READ_VALUES, note_found, &found, error))
            return false;
        if (found)
            return ph_anchor_at(session, benchmark, anchor->node, anchor, error);
    }
    return true;
}

bool ph_anchor_benchmark(PhSession *session, const char *benchmark, PhAnchor *anchor,
                         GError **error)
{
    *anchor = (PhAnchor){0};
    PhNode *newest = NULL;
    if (!find_only(session, PH_NAMES_NEWEST_WITH, benchmark, &newest, error))
        return false;
    if (!newest)
        return true;
    if (!anchor_followed_branch(session, anchor, error) ||
        !seek_benchmark(session, benchmark, anchor, error))
        return false;
    return anchor->node || (ph_anchor_at(session, benchmark, newest, anchor, error) &&
                            seek_benchmark(session, benchmark, anchor, error));
}

PhEnd ph_anchor_end(const PhAnchor *anchor)
{
    return (PhEnd){anchor->name, anchor->node ? &anchor->node->commit : NULL,
                   anchor->node ? anchor->place : 0};
}

bool ph_range_parse(PhArena *arena, const char *text, PhRange *range)
{
    const char *dots = strstr(text, "..");
    if (!dots)
        return false;
    const bool three = dots[2] == '.';
    *range = (PhRange){ph_arena_take(arena, g_strndup(text, (size_t)(dots - text))),
                       dots + 2 + three, three};
    return true;
}

bool ph_range_anchor(PhSession *session, const PhRange *range, PhAnchor *from, PhAnchor *to,
                     size_t *fork, GError **error)
{
    if (!ph_anchor_named(session, range->from, from, error) ||
        !ph_anchor_named(session, range->to, to, error))
        return false;
    PhNode *older = from->line->nodes->pdata[0];
    PhNode *newer = to->line->nodes->pdata[0];
    g_autofree char *base = NULL;
    if (session->request->git && older->record.in_git && newer->record.in_git)
        base = ph_git_merge_base(session->request->git, older->commit.id, newer->commit.id);
    if (!ph_line_find_fork(to->line, from->line, base, fork, error))
        return false;
    if (!range->from_merge_base)
        return true;
    PhNode *node = NULL;
    if (!(base ? find_in_git(session, base, &node, error)
               : ph_line_at(to->line, *fork, &node, error)))
        return false;
    if (!node)
        return ph_fail(error, PH_ERROR_NOT_FOUND,
                       "'%s' and '%s' share no known commit; fetch more history", from->name,
                       to->name);
    const char *name = ph_arena_printf(session->arena, "merge base with %s", from->name);
    return ph_anchor_at(session, name, node, from, error);
}

const char *ph_resolve_commit(const PhRequest *request, const char *revision, PhArena *arena,
                              GError **error)
{
    PhSession *session = ph_session_begin(request, arena, error);
    PhNode *node = NULL;
    if (!session || !ph_revision_find(session, revision, &node, error))
        return NULL;
    if (!node) {
        ph_revision_refuse(session, revision, error);
        return NULL;
    }
    return ph_session_end(session, error) ? node->commit.id : NULL;
}
