/*
 * The series as the detector sees them. All of a machine's series of one metric are adjusted
 * together for their runners, once, whichever of them a question is about.
 *
 * Two sides may come from different datasets, as a file and a stored history do. The newer side's
 * results are then appended to the older side's, because adjusting them takes that history.
 */
#include "internal.h"

/* A batch with fewer benchmarks is taken to share its runner with others of its commit and job. */
#define WHOLE_RUN_BENCHMARKS 6

/* One dataset, or an older and a newer one whose batches are numbered after the older one's. */
typedef struct {
    PhArena *arena;
    const PhDataset *older, *newer;
    size_t batch_count;
    uint32_t *runs, *cpus; /* of each batch; CPU 0 is unknown */
    bool has_several_cpus;
    bool joins_batches;        /* some run is more than one batch */
    GHashTable *older_batches; /* their ids; only with `newer` */
} Panel;

static const PhBatch *batch_of(const Panel *panel, size_t number)
{
    const GArray *older = panel->older->batches;
    return number < older->len
               ? &g_array_index(older, PhBatch, number)
               : &g_array_index(panel->newer->batches, PhBatch, number - older->len);
}

static void number_cpus(Panel *panel)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < panel->batch_count; i++) {
        const char *cpu = batch_of(panel, i)->cpu;
        if (cpu && !g_hash_table_contains(numbers, cpu))
            g_hash_table_insert(numbers, (void *)cpu,
                                GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
        panel->cpus[i] = cpu ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, cpu)) : 0;
    }
    panel->has_several_cpus = g_hash_table_size(numbers) > 1;
}

/* A run is a batch, or the successive small batches of a job that ingests each benchmark alone. */
static void number_runs(Panel *panel, const PhDataset *dataset, uint32_t first)
{
    const PhBatch *batches = &g_array_index(dataset->batches, PhBatch, 0);
    for (uint32_t i = 0; i < dataset->batches->len; i++) {
        const bool continues =
            i > 0 && batches[i].position == batches[i - 1].position &&
            MAX(batches[i].benchmarks, batches[i - 1].benchmarks) < WHOLE_RUN_BENCHMARKS &&
            g_strcmp0(batches[i].job, batches[i - 1].job) == 0 &&
            g_strcmp0(batches[i].cpu, batches[i - 1].cpu) == 0;
        panel->joins_batches |= continues;
        panel->runs[first + i] = continues ? panel->runs[first + i - 1] : first + i;
    }
}

static Panel new_panel(PhArena *arena, const PhDataset *older, const PhDataset *newer)
{
    Panel panel = {arena, older, newer, older->batches->len + (newer ? newer->batches->len : 0)};
    panel.runs = ph_arena_alloc(arena, uint32_t, panel.batch_count);
    panel.cpus = ph_arena_alloc(arena, uint32_t, panel.batch_count);
    number_cpus(&panel);
    number_runs(&panel, older, 0);
    if (!newer)
        return panel;
    number_runs(&panel, newer, older->batches->len);
    panel.older_batches = ph_arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal),
                                       (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < older->batches->len; i++)
        if (batch_of(&panel, i)->id)
            g_hash_table_add(panel.older_batches, (void *)batch_of(&panel, i)->id);
    return panel;
}

/* A point whose CPU is unknown counts as its neighbour's. NULL if the points have only one. */
static const uint32_t *cpus_of(const Panel *panel, const uint32_t *batches, size_t count)
{
    if (!panel->has_several_cpus)
        return NULL;
    uint32_t cpu = 0;
    for (size_t i = 0; i < count && cpu == 0; i++)
        cpu = panel->cpus[batches[i]];
    uint32_t *cpus = ph_arena_alloc(panel->arena, uint32_t, count);
    bool differ = false;
    for (size_t i = 0; i < count; i++) {
        cpus[i] = cpu = panel->cpus[batches[i]] ? panel->cpus[batches[i]] : cpu;
        differ |= cpu != cpus[0];
    }
    return differ ? cpus : NULL;
}

/* How many of a newer series' last points the older dataset lacks. */
static size_t count_appended(const Panel *panel, const PhSeries *series)
{
    size_t count = 0;
    for (; count < series->positions.count; count++) {
        const char *id = ph_series_batch(series, series->positions.count - 1 - count)->id;
        if (id && g_hash_table_contains(panel->older_batches, id))
            break;
    }
    return count;
}

/* A copy of `older` with what is new in `newer` appended. Its runs are still batches. */
static PhObservations append(const Panel *panel, PhObservations older, const PhSeries *newer)
{
    const size_t appended = count_appended(panel, newer);
    const size_t count = older.count + appended;
    double *values = ph_arena_alloc(panel->arena, double, count);
    uint32_t *batches = ph_arena_alloc(panel->arena, uint32_t, count);
    memcpy(values, older.values, older.count * sizeof *values);
    memcpy(batches, older.runs, older.count * sizeof *batches);
    for (size_t i = older.count, from = newer->positions.count - appended; i < count; i++, from++) {
        values[i] = newer->values[from];
        batches[i] = panel->older->batches->len + newer->batches[from];
    }
    return (PhObservations){values, count, older.deterministic, batches};
}

static const uint32_t *runs_of(const Panel *panel, const uint32_t *batches, size_t count)
{
    if (!panel->joins_batches)
        return batches;
    uint32_t *runs = ph_arena_alloc(panel->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        runs[i] = panel->runs[batches[i]];
    return runs;
}

/* `newer` is NULL in a panel of one dataset. */
static PhObservations observe(const Panel *panel, const PhSeries *older, const PhSeries *newer)
{
    PhObservations series = {older->values, older->positions.count,
                             older->policy.traits.deterministic, older->batches};
    if (newer)
        series = append(panel, series, newer);
    series.cpus = cpus_of(panel, series.runs, series.count);
    series.runs = runs_of(panel, series.runs, series.count);
    return series;
}

/* The series of one metric, beside the PhSeries that each will be looked up by. */
typedef struct {
    GArray *observations;
    GPtrArray *keys;
} MetricGroup;

static void clear_observations(void *observations)
{
    ph_adjustment_clear(&((PhObservations *)observations)->adjusted);
}

static MetricGroup *group_of(PhArena *arena, GHashTable *groups, const char *metric)
{
    MetricGroup *group = g_hash_table_lookup(groups, metric);
    if (group)
        return group;
    group = ph_arena_alloc(arena, MetricGroup, 1);
    group->keys = ph_arena_list(arena);
    group->observations = ph_arena_own(arena, g_array_new(FALSE, FALSE, sizeof(PhObservations)),
                                       (GDestroyNotify)g_array_unref);
    g_array_set_clear_func(group->observations, clear_observations);
    g_hash_table_insert(groups, (void *)metric, group);
    return group;
}

static const PhSeries *namesake(const PhDataset *dataset, const PhSeries *series)
{
    const PhBenchmark *benchmark = ph_dataset_benchmark(dataset, series->benchmark->name);
    return benchmark ? ph_benchmark_series(benchmark, series) : NULL;
}

static void group_series(const Panel *panel, GHashTable *groups)
{
    const GPtrArray *benchmarks = (panel->newer ? panel->newer : panel->older)->benchmarks;
    for (guint i = 0; i < benchmarks->len; i++) {
        const GPtrArray *all = ((const PhBenchmark *)benchmarks->pdata[i])->series;
        for (guint j = 0; j < all->len; j++) {
            const PhSeries *series = all->pdata[j];
            const PhSeries *older = panel->newer ? namesake(panel->older, series) : series;
            if (!older || !ph_series_makes_findings(series))
                continue;
            const MetricGroup *group = group_of(panel->arena, groups, series->metric);
            const PhObservations observations = observe(panel, older, panel->newer ? series : NULL);
            g_array_append_val(group->observations, observations);
            g_ptr_array_add(group->keys, (void *)series);
        }
    }
}

/* Gives the PhObservations of each series of the newer dataset, or else of the older. */
static GHashTable *adjust_panel(PhArena *arena, const PhDataset *older, const PhDataset *newer)
{
    const Panel panel = new_panel(arena, older, newer);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    group_series(&panel, groups);
    GHashTable *by_series = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const MetricGroup *group = value;
        PhObservations *series = &g_array_index(group->observations, PhObservations, 0);
        ph_observations_adjust(series, group->keys->len, panel.batch_count);
        for (guint i = 0; i < group->keys->len; i++)
            g_hash_table_insert(by_series, group->keys->pdata[i], &series[i]);
    }
    return by_series;
}

const PhObservations *ph_judge_observations(PhJudge *judge, const PhSeries *series)
{
    const PhDataset *dataset = series->benchmark->dataset;
    if (!g_hash_table_contains(judge->observations, dataset))
        g_hash_table_insert(judge->observations, (void *)dataset,
                            adjust_panel(judge->arena, dataset, NULL));
    return g_hash_table_lookup(g_hash_table_lookup(judge->observations, dataset), series);
}

const PhObservations *ph_joined_observations(PhJudge *judge, const PhSeries *older,
                                             const PhSeries *newer)
{
    const PhDataset *dataset = newer->benchmark->dataset;
    if (!g_hash_table_contains(judge->joined, dataset))
        g_hash_table_insert(judge->joined, (void *)dataset,
                            adjust_panel(judge->arena, older->benchmark->dataset, dataset));
    return g_hash_table_lookup(g_hash_table_lookup(judge->joined, dataset), newer);
}

const PhFit *ph_judge_fit_if_made(const PhJudge *judge, const PhSeries *series)
{
    return g_hash_table_lookup(judge->fits, series);
}

const PhFit *ph_judge_fit(PhJudge *judge, const PhSeries *series)
{
    PhFit *fit = g_hash_table_lookup(judge->fits, series);
    if (fit)
        return fit;
    const PhObservations *adjusted = ph_judge_observations(judge, series);
    fit = adjusted ? ph_observations_fit(adjusted, series->policy.min_change_pct / 100)
                   : ph_detect_changes(series->values, series->positions.count,
                                       series->policy.traits.deterministic);
    g_hash_table_insert(judge->fits, (void *)series, fit);
    return fit;
}
