/* From a judgement to the report. */
#include "build.h"

#include "perfhist/explain.h"
#include "perfhist/multimap.h"
#include "perfhist/text.h"

PhBuilder *ph_builder_begin(const PhRequest *request, PhArena *arena, GError **error)
{
    PhBuilder *builder = ph_arena_alloc(arena, PhBuilder, 1);
    *builder = (PhBuilder){request, arena, .notes = ph_arena_list(arena)};
    builder->charts =
        ph_arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    if (request->store) {
        builder->graph =
            ph_store_begin_read(request->store, error) ? ph_graph_new(request, arena, error) : NULL;
        GArray *acceptances =
            builder->graph ? ph_store_decisions(request->store, PH_DECISION_ACCEPT, error) : NULL;
        if (!acceptances)
            return NULL;
        builder->acceptances = ph_arena_own(arena, acceptances, (GDestroyNotify)g_array_unref);
        builder->experiments = ph_experiments_load(request, arena, error);
        if (!builder->experiments)
            return NULL;
    }
    builder->judge = ph_judge_new(arena, builder->acceptances, builder->experiments);
    return builder;
}

bool ph_builder_end_read(PhBuilder *builder, GError **error)
{
    return !builder->request->store || (ph_experiments_check(builder->experiments, error) &&
                                        ph_store_end(builder->request->store, error));
}

static void note_doubt(PhBuilder *builder, const PhRevision *revision)
{
    const char *asked = builder->request->branch ? builder->request->branch : "HEAD";
    switch (revision->doubt) {
    case PH_DOUBT_OTHER_BRANCH:
        builder->unjudged =
            ph_arena_printf(builder->arena, "%s has no results at or before it", asked);
        G_GNUC_FALLTHROUGH;
    case PH_DOUBT_IMPORTED:
        ph_note(builder,
                "No commit of %s in this repository has results, so this follows the stored "
                "results of %s.",
                asked, revision->name);
        break;
    case PH_DOUBT_NO_GIT:
        builder->unjudged = "git is not installed, so HEAD is unknown; give the commit's id";
        ph_note(builder, "Git is not installed, so the newest stored commit stands in for HEAD.");
        break;
    case PH_DOUBT_MERGE_BASE:
        ph_note(builder, "This clone cannot tell the merge base, so it is taken from the stored "
                         "history, by date across any gap; fetch more history to be sure.");
        break;
    case PH_DOUBT_NONE:
        break;
    }
}

PhEnd ph_builder_end(PhBuilder *builder, const PhRevision *revision)
{
    note_doubt(builder, revision);
    return (PhEnd){revision->name, revision->node ? &revision->node->commit : NULL,
                   revision->node ? revision->depth : 0};
}

GPtrArray *ph_machines_at(PhBuilder *builder, PhNode *const *nodes, size_t count, GError **error)
{
    const char *selected = builder->request->machine;
    GPtrArray *names = ph_arena_list(builder->arena);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        const GPtrArray *here =
            nodes[i] ? ph_graph_machines(builder->graph, nodes[i], error) : NULL;
        if (nodes[i] && !here)
            return NULL;
        for (guint j = 0; here && j < here->len; j++)
            if ((!selected || g_str_equal(selected, here->pdata[j])) &&
                g_hash_table_add(seen, here->pdata[j]))
                g_ptr_array_add(names, here->pdata[j]);
    }
    ph_names_sort(names);
    return names;
}

const PhResults *ph_builder_load(PhBuilder *builder, const PhLoad *load, GError **error)
{
    PhLoad with_baseline = *load;
    with_baseline.baseline = PH_HISTORY_WINDOW;
    const PhResults *results = ph_results_load(&with_baseline, error);
    if (results && results->window->has_gaps)
        ph_note(builder, "Shallow clones left gaps in the ancestry, which are bridged by branch "
                         "and date; `perfhist sync` in a full clone fills them in.");
    return results;
}

bool ph_find_older_side(PhBuilder *builder, const PhRevision *revision, const PhLoad *newer,
                        PhResultsAt *side, GError **error)
{
    *side = (PhResultsAt){builder->results,
                          ph_window_position(builder->results->window, revision->node)};
    if (side->position != PH_NOWHERE)
        return true;
    PhLoad load = *newer;
    load.end = revision;
    load.start_depth = revision->depth;
    side->results = ph_builder_load(builder, &load, error);
    side->position = side->results ? side->results->window->length - 1 : 0;
    return side->results != NULL;
}

static size_t count_machines(const GPtrArray *pairs)
{
    g_autoptr(GHashTable) machines = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pairs->len; i++)
        g_hash_table_add(machines, (void *)((PhComparedPair *)pairs->pdata[i])->comparison.machine);
    return g_hash_table_size(machines);
}

static void apply_gate(PhBuilder *builder)
{
    PhReport *report = &builder->report;
    /* A finding that is shown alone must still say which of the machines it is on. */
    report->machine_count = report->scope == PH_SCOPE_ONE_FINDING
                                ? builder->results->datasets->len
                                : count_machines(builder->judgement.pairs);
    const PhGateQuestion question = {
        .request = builder->request,
        .from = report->kind == PH_REPORT_COMPARISON ? &report->from : NULL,
        .to = &report->to,
        .unjudged = builder->unjudged,
        .names_machines = report->machine_count > 1,
        .ignores_budgets = report->scope != PH_SCOPE_ALL,
    };
    report->gate = ph_gate(builder->arena, &question, &builder->judgement);
    ph_suggest_trailers(builder);
}

/* A report of new regressions lists only the benchmarks that fail or cannot be judged. */
static void drop_passing_pairs(GPtrArray *pairs)
{
    guint kept = 0;
    for (guint i = 0; i < pairs->len; i++) {
        const PhComparison *comparison = &((PhComparedPair *)pairs->pdata[i])->comparison;
        if (comparison->failure || comparison->unjudged)
            pairs->pdata[kept++] = pairs->pdata[i];
    }
    g_ptr_array_set_size(pairs, (int)kept);
}

/* Gives a table from each listed change to its finding. */
static GHashTable *lay_out_findings(PhArena *arena, const GPtrArray *listed, PhReport *report)
{
    GHashTable *findings = g_hash_table_new(NULL, NULL);
    report->finding_count = listed->len;
    report->findings = ph_arena_alloc(arena, PhFinding, listed->len);
    for (guint i = 0; i < listed->len; i++) {
        report->findings[i] = ((const PhChange *)listed->pdata[i])->finding;
        g_hash_table_insert(findings, listed->pdata[i], &report->findings[i]);
    }
    return findings;
}

static const PhFinding *const *findings_of(PhArena *arena, const GPtrArray *changes,
                                           GHashTable *findings)
{
    const PhFinding **list = ph_arena_alloc(arena, const PhFinding *, changes->len);
    for (guint i = 0; i < changes->len; i++)
        list[i] = g_hash_table_lookup(findings, changes->pdata[i]);
    return list;
}

static void lay_out_events(PhBuilder *builder, const GPtrArray *listed, GHashTable *findings)
{
    const GPtrArray *groups = ph_group_changes(builder->arena, listed);
    PhEvent *events = ph_arena_alloc(builder->arena, PhEvent, groups->len);
    for (guint i = 0; i < groups->len; i++) {
        const PhChangeGroup *group = groups->pdata[i];
        const PhChange *first = group->changes->pdata[0];
        const PhCommit *const *commits = first->benchmark->dataset->window->commits;
        events[i] = (PhEvent){
            .previous = group->place.first == first->place.first ? first->finding.previous
                                                                 : commits[group->place.first - 1],
            .commit = commits[group->place.last],
            .findings = findings_of(builder->arena, group->changes, findings),
            .finding_count = group->changes->len,
        };
        if (first->is_in_branch) {
            events[i].previous = first->finding.previous;
            events[i].commit = first->finding.commit;
        }
        ph_list_group_suspects(builder, group, &events[i].evidence);
    }
    g_autoptr(GError) failure = NULL;
    if (!ph_rank_event_suspects(builder->request->git, events, groups->len, &failure))
        ph_warn(builder->request->warnings, "cannot tell what the suspects changed: %s",
                failure->message);
    builder->report.events = events;
    builder->report.event_count = groups->len;
}

static void lay_out_benchmarks(PhBuilder *builder, const GPtrArray *listed, GHashTable *findings)
{
    g_autoptr(GHashTable) by_benchmark = ph_multimap_new(NULL, NULL);
    for (guint i = 0; i < listed->len; i++) {
        PhChange *change = listed->pdata[i];
        g_ptr_array_add(ph_multimap_values(by_benchmark, change->benchmark), change);
    }
    const GPtrArray *pairs = builder->judgement.pairs;
    PhComparison *rows = ph_arena_alloc(builder->arena, PhComparison, pairs->len);
    for (guint i = 0; i < pairs->len; i++) {
        const PhComparedPair *pair = pairs->pdata[i];
        const GPtrArray *changes =
            g_hash_table_lookup(by_benchmark, ph_pair_benchmark(&pair->pair));
        rows[i] = pair->comparison;
        rows[i].findings = changes ? findings_of(builder->arena, changes, findings) : NULL;
        rows[i].finding_count = changes ? changes->len : 0;
    }
    builder->report.benchmarks = rows;
    builder->report.benchmark_count = pairs->len;
}

/* A change against a file or another benchmark has no id, and shows only in its benchmark's row. */
static void lay_out(PhBuilder *builder)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; i < builder->judgement.changes->len; i++) {
        PhChange *change = builder->judgement.changes->pdata[i];
        if (change->finding.id)
            g_ptr_array_add(listed, change);
    }
    PhReport *report = &builder->report;
    g_autoptr(GHashTable) findings = lay_out_findings(builder->arena, listed, report);
    lay_out_events(builder, listed, findings);
    ph_sort_pairs(builder->judgement.pairs);
    lay_out_benchmarks(builder, listed, findings);
    report->notes = ph_lay_out_notes(builder, &report->note_count);
    const PhRequest *request = builder->request;
    report->commit_url = request->commit_url;
    report->is_partial = request->machine || request->benchmarks || request->branch ||
                         report->scope != PH_SCOPE_ALL || !builder->ends_at_branch;
}

PhReport *ph_builder_finish(PhBuilder *builder, GError **error)
{
    ph_sort_changes(builder->judgement.changes);
    apply_gate(builder);
    if (builder->report.scope == PH_SCOPE_NEW)
        drop_passing_pairs(builder->judgement.pairs);
    if (!ph_check_rules(builder->request, error) || !ph_check_trailers(builder, error) ||
        !ph_explain_judgement(builder, error) || !ph_builder_end_read(builder, error))
        return NULL;
    builder->report.summary = ph_summarise(builder->report.kind, &builder->judgement);
    ph_add_notes(builder);
    lay_out(builder);
    ph_add_histories(builder);
    ph_select(&builder->report, builder->request->shows_all);
    return &builder->report;
}
