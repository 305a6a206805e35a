/* Giving each run its commit, branch and machine, and storing it. */
#include "perfhist/ingest.h"

#include "perfhist/commits.h"
#include "perfhist/multimap.h"
#include "perfhist/text.h"

/* A shorter name with a date is a label, such as a build number, even if a git id starts so. */
#define SHORTEST_ABBREVIATION 7

/* What a commit's name in the input stands for. */
typedef struct {
    const char *id;
    bool in_git;
    int64_t earliest_date;    /* that has been stored for it */
    const char *usual_branch; /* for runs that name none */
    const char *last_branch;
} Commit;

struct PhIngest {
    const PhRequest *request;
    const PhIngestDefaults *defaults;
    PhArena *arena;
    PhGraph *graph;
    PhWriter *writer;
    GHashTable *commits;      /* by the name given */
    GHashTable *ids;          /* the set of their ids */
    GPtrArray *git_ids;       /* those that git knows */
    GHashTable *branches;     /* a name to the ids of the commits measured on it */
    GHashTable *benchmarks;   /* a set */
    GHashTable *machines;     /* a set */
    GHashTable *checked_cpus; /* a set of machines */
    bool is_finished;
    GHashTable *unitless; /* the set of stored metrics that have never had a unit */
};

PhIngest *ph_ingest_begin(const PhRequest *request, const PhIngestDefaults *defaults,
                          GError **error)
{
    if (!ph_store_begin_write(request->store, error))
        return NULL;
    g_autoptr(PhArena) arena = ph_arena_new();
    PhGraph *graph = ph_graph_new(request, arena, error);
    g_autoptr(GPtrArray) unitless =
        graph ? ph_store_names(request->store, PH_NAMES_UNITLESS_METRICS, error) : NULL;
    if (!unitless)
        return NULL;
    PhIngest *ingest = g_new(PhIngest, 1);
    *ingest = (PhIngest){
        .request = request,
        .defaults = defaults,
        .arena = g_steal_pointer(&arena),
        .graph = graph,
        .writer = ph_writer_new(request->store, defaults->job),
        .commits = g_hash_table_new(g_str_hash, g_str_equal),
        .ids = g_hash_table_new(g_str_hash, g_str_equal),
        .git_ids = g_ptr_array_new(),
        .branches = ph_multimap_new(g_str_hash, g_str_equal),
        .benchmarks = g_hash_table_new(g_str_hash, g_str_equal),
        .machines = g_hash_table_new(g_str_hash, g_str_equal),
        .checked_cpus = g_hash_table_new(g_str_hash, g_str_equal),
        .unitless = g_hash_table_new(g_str_hash, g_str_equal),
    };
    for (guint i = 0; i < unitless->len; i++)
        g_hash_table_add(ingest->unitless,
                         (void *)ph_arena_copy(ingest->arena, unitless->pdata[i]));
    return ingest;
}

void ph_ingest_free(PhIngest *ingest)
{
    if (!ingest->is_finished)
        ph_store_rollback(ingest->request->store);
    ph_writer_free(ingest->writer);
    g_hash_table_unref(ingest->commits);
    g_hash_table_unref(ingest->ids);
    g_ptr_array_unref(ingest->git_ids);
    g_hash_table_unref(ingest->branches);
    g_hash_table_unref(ingest->benchmarks);
    g_hash_table_unref(ingest->machines);
    g_hash_table_unref(ingest->checked_cpus);
    g_hash_table_unref(ingest->unitless);
    ph_arena_free(ingest->arena);
    g_free(ingest);
}

void ph_ingest_start_input(PhIngest *ingest, const char *name)
{
    ph_writer_start_input(ingest->writer, name);
}

/* Whether the name was new to the set. */
static bool add_name(PhIngest *ingest, GHashTable *set, const char *name)
{
    return !g_hash_table_contains(set, name) &&
           g_hash_table_add(set, (void *)ph_arena_copy(ingest->arena, name));
}

static bool ask_git(PhIngest *ingest, const char *name, bool is_dated, Commit *commit,
                    GError **error)
{
    char *id = NULL;
    if (ingest->request->git && !ph_git_resolve(ingest->request->git, name, &id, error))
        return false;
    ph_arena_take(ingest->arena, id);
    const bool may_be_chance =
        id && is_dated && strlen(name) < SHORTEST_ABBREVIATION && g_str_has_prefix(id, name);
    commit->in_git = id && !may_be_chance;
    commit->id = commit->in_git ? id : NULL;
    return true;
}

/* A stored commit that git does not know, or has dropped, by its id or the start of it. */
static bool ask_store(PhStore *store, const char *name, Commit *commit, GError **error)
{
    if (!ph_text_is_hex(name, SHORTEST_ABBREVIATION))
        return true;
    g_autoptr(GPtrArray) ids = ph_store_commits_with_prefix(store, name, error);
    g_autofree char *shortened = ids && ids->len == 1 ? ph_text_short_commit(ids->pdata[0]) : NULL;
    if (shortened && !g_str_equal(shortened, ids->pdata[0]))
        commit->id = ids->pdata[0];
    return ids != NULL;
}

static bool refuse_revision(const PhIngest *ingest, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = ph_store_names(ingest->request->store, PH_NAMES_BRANCHES, error);
    if (!names)
        return false;
    g_ptr_array_add(names, (void *)"HEAD");
    g_autofree char *suggestion = ph_text_suggestion(name, names);
    return ph_fail(error, PH_ERROR_NOT_FOUND,
                   "git knows no commit '%s', and a plain label needs a --date%s", name,
                   suggestion);
}

static bool identify(PhIngest *ingest, const char *name, bool is_dated, Commit *commit,
                     GError **error)
{
    const PhRequest *request = ingest->request;
    PhStoredCommit stored;
    if (!ph_store_get_commit(request->store, name, &stored, error))
        return false;
    const bool is_stored_label = stored.id && !ph_text_is_hex(name, SHORTEST_ABBREVIATION);
    if (!is_stored_label && !ask_git(ingest, name, is_dated, commit, error))
        return false;
    commit->id = commit->id ? commit->id : stored.id;
    if (!commit->id && !ask_store(request->store, name, commit, error))
        return false;
    if (commit->id)
        return true;
    if (g_str_equal(name, "HEAD"))
        return ph_fail(error, PH_ERROR_USAGE, "%s; say with --commit what was measured",
                       request->git ? "the repository has no commits" : "not in a git repository");
    if (request->git && !is_dated)
        return refuse_revision(ingest, name, error);
    commit->id = ph_arena_copy(ingest->arena, name);
    return true;
}

static bool warn_if_dirty(const PhIngest *ingest, const Commit *commit, GError **error)
{
    g_autofree char *head = NULL;
    if (!ph_git_resolve(ingest->request->git, "HEAD", &head, error))
        return false;
    if (g_strcmp0(head, commit->id) == 0 && ph_git_is_dirty(ingest->request->git))
        ph_warn(ingest->request->warnings,
                "tracked files have uncommitted changes, so these results may not be HEAD's; "
                "commit first, or try the file with `perfhist compare HEAD FILE`");
    return true;
}

/* A label is as old as its earliest run; without a date, as old as its first ingest. */
static bool date_commit(PhIngest *ingest, const PhRun *run, Commit *commit, GError **error)
{
    PhStore *store = ingest->request->store;
    const int64_t date = run->sort_date == PH_NO_DATE ? run->date : run->sort_date;
    const bool is_stored = commit->earliest_date != INT64_MAX;
    if (is_stored && (date == PH_NO_DATE || date >= commit->earliest_date))
        return true;
    PhStoredCommit record;
    if (!ph_store_get_commit(store, commit->id, &record, error))
        return false;
    const int64_t moment = ph_store_moment(store);
    const int64_t fallback = record.id ? record.date : moment / G_USEC_PER_SEC;
    commit->earliest_date = date == PH_NO_DATE ? fallback : date;
    record = (PhStoredCommit){commit->id, NULL, run->subject, commit->earliest_date, moment};
    return ph_store_put_commit(store, &record, error);
}

/* Git is asked only about the one commit that the user named, never about each of an import. */
static bool check_commit(PhIngest *ingest, const PhRun *run, const char *name, Commit *commit,
                         GError **error)
{
    const char *stated = ingest->request->branch;
    commit->usual_branch = stated ? stated : ph_assumed_branch(ingest->graph);
    return !commit->in_git || run->commit ||
           (warn_if_dirty(ingest, commit, error) &&
            (stated || run->branch ||
             ph_branch_of(ingest->graph, name, commit->id, &commit->usual_branch, error)));
}

static Commit *commit_of(PhIngest *ingest, const PhRun *run, GError **error)
{
    const char *name = run->commit ? run->commit : ingest->defaults->commit;
    name = name ? name : "HEAD";
    Commit *commit = g_hash_table_lookup(ingest->commits, name);
    if (!commit) {
        commit = ph_arena_alloc(ingest->arena, Commit, 1);
        commit->earliest_date = INT64_MAX;
        if (!identify(ingest, name, run->date != PH_NO_DATE, commit, error) ||
            !check_commit(ingest, run, name, commit, error))
            return NULL;
        g_hash_table_insert(ingest->commits, (void *)ph_arena_copy(ingest->arena, name), commit);
        if (g_hash_table_add(ingest->ids, (void *)commit->id) && commit->in_git)
            g_ptr_array_add(ingest->git_ids, (void *)commit->id);
    }
    return date_commit(ingest, run, commit, error) ? commit : NULL;
}

static bool check_cpu(PhIngest *ingest, const PhRun *run, GError **error)
{
    if (!run->cpu || !add_name(ingest, ingest->checked_cpus, run->machine))
        return true;
    const char *last = NULL;
    if (!ph_store_other_cpu(ingest->request->store, run->machine, run->cpu, &last, error))
        return false;
    if (last)
        ph_warn(
            ingest->request->warnings,
            "machine '%s' had the CPU '%s' and now has '%s'; results are compared only within a "
            "CPU model, so unless these are runners of one pool, give each its own --machine",
            run->machine, last, run->cpu);
    return true;
}

/* A forgotten or mistyped --machine would start a history of its own in silence. */
static bool warn_if_new(const PhIngest *ingest, const char *machine, GError **error)
{
    PhStore *store = ingest->request->store;
    g_autoptr(GPtrArray) known = ph_store_names(store, PH_NAMES_MACHINES, error);
    if (known && known->len > 0 &&
        !ph_names_contain(known, ph_store_current_machine(store, machine)))
        ph_warn(ingest->request->warnings,
                "machine '%s' is new to this database, and is not compared with '%s'%s; to go on "
                "with a history, name its --machine",
                machine, (const char *)known->pdata[0], known->len > 1 ? " or the others" : "");
    return known != NULL;
}

/* Values in different units are never compared. */
static void warn_of_new_units(const PhIngest *ingest, const PhRun *run)
{
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        if (*value->unit && g_hash_table_remove(ingest->unitless, value->metric))
            ph_warn(ingest->request->warnings,
                    "'%s' was stored without a unit and is now in %s, so it starts a new series; "
                    "to go on with the old one, give a table --column '%s=count'",
                    value->metric, value->unit, value->metric);
    }
}

static const char *first_given(const char *a, const char *b)
{
    return a && *a ? a : b;
}

static bool note_branch(PhIngest *ingest, Commit *commit, const char *branch, GError **error)
{
    if (g_strcmp0(commit->last_branch, branch) == 0)
        return true;
    void *name = NULL;
    void *ids = NULL;
    if (!g_hash_table_lookup_extended(ingest->branches, branch, &name, &ids)) {
        name = (void *)ph_arena_copy(ingest->arena, branch);
        ids = g_ptr_array_new();
        g_hash_table_insert(ingest->branches, name, ids);
    }
    commit->last_branch = name;
    g_ptr_array_add(ids, (void *)commit->id);
    return ph_store_put_on_branch(ingest->request->store, branch, commit->id, error);
}

bool ph_ingest_add(PhIngest *ingest, const PhRun *run, GError **error)
{
    const PhRequest *request = ingest->request;
    PhRun placed = *run;
    placed.machine = first_given(run->machine, first_given(request->machine, PH_DEFAULT_MACHINE));
    /* A run that states its own commit is an import, which this host did not measure. */
    placed.cpu = first_given(run->cpu, run->commit ? request->cpu : ingest->defaults->cpu);
    placed.date = run->date == PH_NO_DATE ? ingest->defaults->date : run->date;
    Commit *commit = commit_of(ingest, &placed, error);
    if (!commit)
        return false;
    placed.commit = commit->id;
    placed.branch = first_given(run->branch, commit->usual_branch);
    if (add_name(ingest, ingest->machines, placed.machine) && !run->machine &&
        !warn_if_new(ingest, placed.machine, error))
        return false;
    add_name(ingest, ingest->benchmarks, placed.benchmark);
    warn_of_new_units(ingest, run);
    return note_branch(ingest, commit, placed.branch, error) && check_cpu(ingest, &placed, error) &&
           ph_writer_add(ingest->writer, &placed, error);
}

static bool advance_tips(PhIngest *ingest, GError **error)
{
    GHashTableIter branches;
    g_hash_table_iter_init(&branches, ingest->branches);
    for (void *name = NULL, *ids = NULL; g_hash_table_iter_next(&branches, &name, &ids);)
        if (!ph_advance_tip(ingest->graph, name, ids, error))
            return false;
    return true;
}

static PhNameCount count_names(GHashTable *names)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    void *name = NULL;
    if (g_hash_table_size(names) == 1)
        g_hash_table_iter_next(&each, &name, NULL);
    return (PhNameCount){g_hash_table_size(names), name};
}

bool ph_ingest_finish(PhIngest *ingest, PhIngested *result, GError **error)
{
    *result = (PhIngested){
        .benchmarks = count_names(ingest->benchmarks),
        .commits = count_names(ingest->ids),
        .machines = count_names(ingest->machines),
    };
    ingest->is_finished =
        ph_writer_finish(ingest->writer, &result->written, error) &&
        (ingest->git_ids->len == 0 || ph_record_ancestry(ingest->graph, ingest->git_ids, error)) &&
        advance_tips(ingest, error) && ph_store_end(ingest->request->store, error);
    return ingest->is_finished;
}
