#include "alternation.h"

#include "perfhist/multimap.h"
#include "perfhist/text.h"

#include <math.h>

/* Enough to find 2% to 3% on a busy machine. */
#define DEFAULT_ROUNDS 200
/* With a time limit and no limit on rounds. */
#define MOST_ROUNDS 10000
/* With neither limit, a slow benchmark stops after this time and these rounds, which can tell a
   plain change. */
#define DEFAULT_TIME_LIMIT_S 600
#define DEFAULT_LEAST_ROUNDS 20
/* A look costs time in proportion to the rounds, so they grow by this part between looks. */
#define LOOK_INTERVAL_DIVISOR 50

static void clear_workload(void *data)
{
    PhAlternatedWorkload *entry = data;
    g_clear_error(&entry->failure);
    g_clear_error(&entry->absence);
}

PhAlternation *ph_alternation_new(const PhExperimentPlan *plan, const PhBuild *builds, size_t count,
                                  PhArena *arena)
{
    g_assert(count >= 2 && count <= PH_WORKTREE_COUNT);
    PhAlternation *alternation = ph_arena_alloc(arena, PhAlternation, 1);
    *alternation = (PhAlternation){
        .plan = plan,
        .arena = arena,
        .build_count = count,
        .workloads = ph_arena_own(arena, g_array_new(FALSE, FALSE, sizeof(PhAlternatedWorkload)),
                                  (GDestroyNotify)g_array_unref),
        .benchmarks = ph_arena_list(arena),
        .started = g_get_monotonic_time(),
    };
    g_array_set_clear_func(alternation->workloads, clear_workload);
    memcpy(alternation->builds, builds, count * sizeof *builds);
    return alternation;
}

void ph_alternation_add(PhAlternation *alternation, const PhWorkload *workload)
{
    g_assert(alternation->rounds == 0);
    for (guint i = 0; i < alternation->workloads->len; i++)
        if (g_array_index(alternation->workloads, PhAlternatedWorkload, i).workload == workload)
            return;
    const PhAlternatedWorkload added = {workload};
    g_array_append_val(alternation->workloads, added);
}

PhAlternated *ph_alternation_find(const PhAlternation *alternation, const char *benchmark)
{
    for (guint i = 0; i < alternation->benchmarks->len; i++) {
        PhAlternated *found = alternation->benchmarks->pdata[i];
        if (g_str_equal(found->name, benchmark))
            return found;
    }
    return NULL;
}

PhRounds ph_alternation_rounds(const PhAlternation *alternation, const PhAlternated *benchmark,
                               size_t before, size_t after, size_t comparisons)
{
    const char *machine = alternation->plan->request->machine;
    return (PhRounds){benchmark->name, machine ? machine : PH_DEFAULT_MACHINE,
                      benchmark->runs[before], benchmark->runs[after], comparisons};
}

/* Limits */

/* At the pace so far. */
static double seconds_left(const PhAlternation *alternation)
{
    const PhExperimentPlan *plan = alternation->plan;
    const double spent = alternation->seconds;
    const double pace = spent / alternation->rounds;
    const double done = alternation->rounds;
    if (plan->time_limit_s > 0)
        return fmin(plan->time_limit_s - spent,
                    pace * ((plan->rounds ? plan->rounds : MOST_ROUNDS) - done));
    if (plan->rounds > 0)
        return pace * (plan->rounds - done);
    return fmin(pace * (DEFAULT_ROUNDS - done),
                fmax(DEFAULT_TIME_LIMIT_S - spent, pace * (DEFAULT_LEAST_ROUNDS - done)));
}

/* Exact counts are taken once, so only a timed workload has further rounds. */
static bool needs_round(const PhAlternation *alternation, const PhWorkload *workload)
{
    for (guint i = 0; i < alternation->benchmarks->len; i++) {
        const PhAlternated *benchmark = alternation->benchmarks->pdata[i];
        if (benchmark->workload == workload && !benchmark->is_decided)
            return ph_workload_is_timed(workload);
    }
    return alternation->rounds == 0;
}

bool ph_alternation_is_open(const PhAlternation *alternation)
{
    if (alternation->rounds > 0 && seconds_left(alternation) <= 0)
        return false;
    for (guint i = 0; i < alternation->workloads->len; i++)
        if (needs_round(alternation,
                        g_array_index(alternation->workloads, PhAlternatedWorkload, i).workload))
            return true;
    return false;
}

void ph_alternation_show(const PhAlternation *alternation, const char *benchmark,
                         const PhTestedMetric *metric)
{
    if (!alternation->plan->events.show_round || !metric)
        return;
    const PhInterval *interval = &metric->comparison.interval;
    const PhText so_far = isfinite(interval->high_pct)
                              ? ph_text_interval(interval->low_pct, interval->high_pct)
                              : (PhText){"too early to tell"};
    g_autofree char *status = g_strdup_printf("round %u: %s %s %s", alternation->rounds, benchmark,
                                              metric->comparison.metric, so_far.text);
    alternation->plan->events.show_round(status, fmax(seconds_left(alternation), 0));
}

/* Rounds */

static PhAlternated *add_benchmark(PhAlternation *alternation, const PhWorkload *workload,
                                   const char *name)
{
    PhArena *arena = alternation->arena;
    PhAlternated *benchmark = ph_arena_alloc(arena, PhAlternated, 1);
    *benchmark = (PhAlternated){ph_arena_copy(arena, name), workload};
    for (size_t i = 0; i < alternation->build_count; i++)
        benchmark->runs[i] = ph_arena_own(arena, ph_runs_new(), (GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(alternation->benchmarks, benchmark);
    return benchmark;
}

/* What one execution gave: each benchmark's name to its runs. */
static GHashTable *group_by_benchmark(const GPtrArray *runs)
{
    GHashTable *groups = ph_multimap_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        PhRun *run = runs->pdata[i];
        g_ptr_array_add(ph_multimap_values(groups, run->benchmark), run);
    }
    return groups;
}

/* The repeats within one execution are correlated, so they count as one run: their median. */
static PhRun *one_run(const PhAlternated *benchmark, const GPtrArray *repeats)
{
    PhRun *run = repeats->len == 1 ? ph_run_copy(repeats->pdata[0]) : ph_typical_run(repeats, NULL);
    run->benchmark = ph_run_keep(run, benchmark->name);
    return run;
}

/*
 * A round in which a build lacks a benchmark has no pair, and is left out. But the first is kept,
 * to show that the benchmark was added or removed.
 */
static void keep_round(PhAlternation *alternation, const PhWorkload *workload,
                       GPtrArray *const *results)
{
    const size_t builds = alternation->build_count;
    GHashTable *groups[PH_WORKTREE_COUNT];
    for (size_t b = 0; b < builds; b++) {
        groups[b] = group_by_benchmark(results[b]);
        for (guint i = 0; alternation->rounds == 0 && i < results[b]->len; i++) {
            const char *name = ((const PhRun *)results[b]->pdata[i])->benchmark;
            if (!ph_alternation_find(alternation, name))
                add_benchmark(alternation, workload, name);
        }
    }
    for (guint i = 0; i < alternation->benchmarks->len; i++) {
        PhAlternated *benchmark = alternation->benchmarks->pdata[i];
        if (benchmark->workload != workload || benchmark->is_decided)
            continue;
        size_t present = 0;
        for (size_t b = 0; b < builds; b++)
            present += g_hash_table_contains(groups[b], benchmark->name);
        for (size_t b = 0; b < builds && (present == builds || alternation->rounds == 0); b++) {
            const GPtrArray *repeats = g_hash_table_lookup(groups[b], benchmark->name);
            if (repeats)
                g_ptr_array_add(benchmark->runs[b], one_run(benchmark, repeats));
        }
        benchmark->is_decided = present < builds && alternation->rounds == 0;
    }
    for (size_t b = 0; b < builds; b++)
        g_hash_table_unref(groups[b]);
}

/* An execution that hangs must not outlast the experiment's own limit. */
static PhWorkload within_time_limit(const PhExperimentPlan *plan, PhWorkload workload)
{
    const double timeout_s =
        workload.timeout_s > 0 ? workload.timeout_s : plan->settings->timeout_s;
    if (plan->time_limit_s > 0 && plan->time_limit_s < timeout_s)
        workload.timeout_s = plan->time_limit_s;
    return workload;
}

/* Sets the workload's failure if any execution goes wrong. */
static void run_round(PhAlternation *alternation, PhAlternatedWorkload *entry,
                      PhMeasureFunc measure)
{
    const size_t builds = alternation->build_count;
    const bool is_first_execution =
        alternation->rounds == 0 &&
        (measure == ph_measure_time || !ph_workload_is_timed(entry->workload));
    const bool may_be_new = alternation->allows_new && is_first_execution;
    const PhWorkload workload = within_time_limit(alternation->plan, *entry->workload);
    size_t order[PH_WORKTREE_COUNT] = {0};
    GPtrArray *results[PH_WORKTREE_COUNT] = {0};
    for (size_t b = 0; b < builds; b++) {
        const gint32 place = g_random_int_range(0, (gint32)b + 1);
        order[b] = order[place];
        order[place] = b;
        results[b] = ph_runs_new();
    }
    for (size_t i = 0; i < builds && !entry->failure; i++) {
        entry->failed_build = order[i];
        measure(alternation->plan->runner, alternation->builds[order[i]].worktree, &workload,
                results[order[i]], &entry->failure);
        if (order[i] == 0 && may_be_new &&
            g_error_matches(entry->failure, PH_ERROR, PH_ERROR_COMMAND))
            entry->absence = g_steal_pointer(&entry->failure);
    }
    if (!entry->failure)
        keep_round(alternation, entry->workload, results);
    for (size_t b = 0; b < builds; b++)
        g_ptr_array_unref(results[b]);
}

static void remove_benchmarks(PhAlternation *alternation, const PhWorkload *workload)
{
    for (guint i = alternation->benchmarks->len; i-- > 0;)
        if (((const PhAlternated *)alternation->benchmarks->pdata[i])->workload == workload)
            g_ptr_array_remove_index(alternation->benchmarks, i);
}

/* There is no warm-up: a cold first round is as likely to slow either side, and counts as one. */
static bool run_workload(PhAlternation *alternation, PhAlternatedWorkload *entry, GError **error)
{
    if (ph_workload_is_timed(entry->workload))
        run_round(alternation, entry, ph_measure_time);
    if (!entry->failure && !entry->absence && alternation->rounds == 0 &&
        ph_workload_is_simulated(entry->workload))
        run_round(alternation, entry, ph_measure_counts);
    if (!entry->failure)
        return true;
    remove_benchmarks(alternation, entry->workload);
    if (g_error_matches(entry->failure, PH_ERROR, PH_ERROR_COMMAND))
        return true;
    g_propagate_error(error, g_steal_pointer(&entry->failure));
    return false;
}

bool ph_alternation_advance(PhAlternation *alternation, GError **error)
{
    const unsigned look = alternation->rounds + 1 + alternation->rounds / LOOK_INTERVAL_DIVISOR;
    while (alternation->rounds < look && ph_alternation_is_open(alternation)) {
        for (guint i = 0; i < alternation->workloads->len; i++) {
            PhAlternatedWorkload *entry =
                &g_array_index(alternation->workloads, PhAlternatedWorkload, i);
            if (needs_round(alternation, entry->workload) &&
                !run_workload(alternation, entry, error))
                return false;
        }
        alternation->rounds++;
        alternation->seconds =
            (double)(g_get_monotonic_time() - alternation->started) / G_USEC_PER_SEC;
    }
    return true;
}
