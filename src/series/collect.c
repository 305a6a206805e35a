/* From runs to series: which metrics are kept, and a point for each batch. */
#include "dataset.h"

/* A full series grows by a quarter and this many points. Doubling would leave half unused. */
#define LEAST_GROWTH 32

/*
 * A series while it grows. Its arrays are NULL if it is not kept. They are plain arrays, because
 * appending to GArrays took a fifth of the time of loading many benchmarks.
 */
typedef struct {
    PhSeries series;
    double *values;
    uint32_t *batches;
    PhNumber *exact; /* with PH_LOAD_EVERYTHING; else NULL */
    size_t count, capacity;
    size_t pending;  /* the values that will make the next point */
    PhNumber first;  /* of those */
    GArray *several; /* PhNumber: all of them, if there are more; NULL until needed */
    bool is_extra;   /* it is kept only to be shown */
} GrowingSeries;

typedef struct GrowingBenchmark {
    PhBenchmark benchmark;
    struct GrowingBenchmark *next; /* whose run last came after one of its own; or NULL */
    PhDetail detail;
    bool wants_extras;  /* what the detail leaves out is kept apart */
    bool wants_figures; /* IPC and the like are series too */
    GArray *positions;
    guint batches_seen; /* the dataset's number of batches when it last had a run */
} GrowingBenchmark;

struct PhCollector {
    PhArena *arena;
    PhDataset *dataset;
    const char *only;
    PhDetail detail;
    GArray *positions;      /* of the dataset; the last is that of the batch being read */
    GPtrArray *pending;     /* the series that the batch has values of */
    GrowingBenchmark *last; /* of the last run; or NULL */
};

static void series_free(void *data)
{
    GrowingSeries *growing = data;
    g_free(growing->values);
    g_free(growing->batches);
    g_free(growing->exact);
    g_clear_pointer(&growing->several, g_array_unref);
    g_free(growing);
}

static GArray *new_array(const PhCollector *collector, guint element_size)
{
    return ph_arena_own(collector->arena, g_array_new(FALSE, FALSE, element_size),
                        (GDestroyNotify)g_array_unref);
}

static PhPositions as_positions(const GArray *positions)
{
    return (PhPositions){(const uint32_t *)(const void *)positions->data, positions->len};
}

static void add_position_once(GArray *positions, uint32_t position)
{
    if (positions->len == 0 || g_array_index(positions, uint32_t, positions->len - 1) != position)
        g_array_append_val(positions, position);
}

static uint32_t batch_position(const PhCollector *collector)
{
    return ph_last_position(as_positions(collector->positions));
}

static PhBatch *current_batch(const PhCollector *collector)
{
    const GArray *batches = collector->dataset->batches;
    return &g_array_index(batches, PhBatch, batches->len - 1);
}

PhCollector *ph_collector_new(PhArena *arena, PhDataset *dataset, const char *only, PhDetail detail)
{
    PhCollector *collector = ph_arena_alloc(arena, PhCollector, 1);
    *collector = (PhCollector){arena, dataset, only, detail};
    collector->positions = new_array(collector, sizeof(uint32_t));
    collector->pending = ph_arena_list(arena);
    return collector;
}

static PhPolicy policy_of(const PhBenchmark *benchmark, const PhValue *value)
{
    const PhSeriesName name = {benchmark->dataset->machine, benchmark->name, value->metric};
    return ph_policy(benchmark->dataset->request, &name, value->unit, value->direction);
}

static bool flags_a_figure(const PhBenchmark *benchmark)
{
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT && benchmark->dataset->request->rule_count;
         figure++) {
        const PhPolicy policy = policy_of(benchmark, &(PhValue){ph_figure_info(figure)->name, ""});
        if (!ph_policy_is_evidence(&policy))
            return true;
    }
    return false;
}

static void make_room(GrowingSeries *growing)
{
    growing->capacity += growing->capacity / 4 + LEAST_GROWTH;
    growing->values = g_renew(double, growing->values, growing->capacity);
    growing->batches = g_renew(uint32_t, growing->batches, growing->capacity);
    if (((const GrowingBenchmark *)growing->series.benchmark)->detail == PH_LOAD_EVERYTHING)
        growing->exact = g_renew(PhNumber, growing->exact, growing->capacity);
}

static GrowingSeries *add_series(const PhCollector *collector, GrowingBenchmark *owner,
                                 const PhValue *value, bool is_figure)
{
    const PhPolicy policy = policy_of(&owner->benchmark, value);
    GrowingSeries *growing = ph_arena_own(collector->arena, g_new0(GrowingSeries, 1), series_free);
    growing->series =
        (PhSeries){&owner->benchmark, value->metric, value->unit, value->setup, policy};
    const bool is_wanted =
        !ph_policy_is_evidence(&policy) || (owner->detail == PH_LOAD_METRICS && !is_figure);
    growing->is_extra = owner->detail != PH_LOAD_EVERYTHING && (!is_wanted || policy.is_ignored);
    if (!growing->is_extra || owner->wants_extras)
        make_room(growing);
    g_ptr_array_add(owner->benchmark.series, growing);
    g_hash_table_add(collector->dataset->series_set, growing);
    return growing;
}

/* A benchmark that starts with only evidence keeps the best of that, to have something to show. */
static void add_first_series(const PhCollector *collector, GrowingBenchmark *owner,
                             const PhRun *run)
{
    GrowingSeries *best = NULL;
    for (guint i = 0; i < run->values->len; i++) {
        GrowingSeries *growing =
            add_series(collector, owner, &g_array_index(run->values, PhValue, i), false);
        if (!growing->series.policy.is_ignored &&
            (!best || ph_series_compare(&growing->series, &best->series) < 0))
            best = growing;
    }
    if (best && !best->values)
        make_room(best);
    if (best)
        best->is_extra = false;
}

static GrowingBenchmark *add_benchmark(const PhCollector *collector, const PhRun *run)
{
    const PhFilter selection = {.benchmark = collector->only,
                                .globs = collector->dataset->request->benchmarks};
    GrowingBenchmark *growing = g_new0(GrowingBenchmark, 1);
    growing->benchmark.name = run->benchmark;
    growing->benchmark.is_selected = ph_filter_has_benchmark(&selection, run->benchmark);
    ph_dataset_add_benchmark(collector->dataset, &growing->benchmark);
    growing->detail = growing->benchmark.is_selected ? collector->detail : PH_LOAD_COSTS;
    growing->wants_extras = growing->benchmark.is_selected &&
                            collector->dataset->request->histories != PH_HISTORIES_NONE;
    if (growing->wants_extras)
        growing->benchmark.extra_series = ph_arena_list(collector->arena);
    growing->wants_figures = growing->detail == PH_LOAD_EVERYTHING || growing->wants_extras ||
                             flags_a_figure(&growing->benchmark);
    growing->positions = new_array(collector, sizeof(uint32_t));
    add_first_series(collector, growing, run);
    return growing;
}

/* `index` is where the series is likely to be, as runs repeat their metrics in one order. */
static void add_value(const PhCollector *collector, GrowingBenchmark *owner, const PhValue *value,
                      guint index, bool is_figure)
{
    const GPtrArray *known = owner->benchmark.series;
    const PhSeries *series = index < known->len ? known->pdata[index] : NULL;
    if (!series || series->metric != value->metric || series->unit != value->unit ||
        series->setup != value->setup)
        series = ph_benchmark_series(&owner->benchmark,
                                     &(PhSeries){NULL, value->metric, value->unit, value->setup});
    GrowingSeries *growing =
        series ? (GrowingSeries *)series : add_series(collector, owner, value, is_figure);
    if (!growing->values)
        return;
    if (growing->pending++ == 0) {
        growing->first = value->number;
        g_ptr_array_add(collector->pending, growing);
        return;
    }
    if (!growing->several)
        growing->several = g_array_new(FALSE, FALSE, sizeof(PhNumber));
    if (growing->pending == 2)
        g_array_append_val(growing->several, growing->first);
    g_array_append_val(growing->several, value->number);
}

static void add_figures(const PhCollector *collector, GrowingBenchmark *owner, const PhRun *run)
{
    PhRun on_cpu = *run;
    if (collector->dataset->request->cpu)
        on_cpu.cpu = collector->dataset->request->cpu;
    PhValue figures[PH_FIGURE_COUNT];
    const size_t count = ph_figure_values(&on_cpu, figures);
    for (size_t i = 0; i < count; i++)
        add_value(collector, owner, &figures[i], G_MAXUINT, true);
}

/* Batches repeat their benchmarks in one order, which mostly saves looking a name up. */
static GrowingBenchmark *benchmark_of(PhCollector *collector, const PhRun *run)
{
    GrowingBenchmark *growing = collector->last ? collector->last->next : NULL;
    if (!growing || growing->benchmark.name != run->benchmark)
        growing = g_hash_table_lookup(collector->dataset->benchmarks_by_name, run->benchmark);
    if (!growing)
        growing = add_benchmark(collector, run);
    if (collector->last)
        collector->last->next = growing;
    return collector->last = growing;
}

PhBenchmark *ph_collector_add(PhCollector *collector, const PhRun *run)
{
    if (run->values->len == 0)
        return NULL;
    GrowingBenchmark *growing = benchmark_of(collector, run);
    add_position_once(growing->positions, current_batch(collector)->position);
    current_batch(collector)->benchmarks +=
        growing->batches_seen != collector->dataset->batches->len;
    growing->batches_seen = collector->dataset->batches->len;
    for (guint i = 0; i < run->values->len; i++)
        add_value(collector, growing, &g_array_index(run->values, PhValue, i), i, false);
    if (growing->wants_figures)
        add_figures(collector, growing, run);
    return &growing->benchmark;
}

static void add_point(GrowingSeries *growing, uint32_t batch)
{
    PhNumber median = growing->first;
    if (growing->pending > 1) {
        median = ph_number_median(&g_array_index(growing->several, PhNumber, 0), growing->pending);
        g_array_set_size(growing->several, 0);
    }
    if (growing->count == growing->capacity)
        make_room(growing);
    growing->values[growing->count] = ph_number_to_double(median);
    growing->batches[growing->count] = batch;
    if (growing->exact)
        growing->exact[growing->count] = median;
    growing->count++;
    growing->pending = 0;
}

/* Turns the batch into a point of each of its series. */
static void finish_batch(const PhCollector *collector)
{
    for (guint i = 0; i < collector->pending->len; i++)
        add_point(collector->pending->pdata[i], collector->dataset->batches->len - 1);
    g_ptr_array_set_size(collector->pending, 0);
}

void ph_collector_start_batch(PhCollector *collector, uint32_t position, const PhBatch *batch)
{
    g_assert(collector->positions->len == 0 || batch_position(collector) <= position);
    finish_batch(collector);
    add_position_once(collector->positions, position);
    g_array_append_val(collector->dataset->batches, *batch);
    current_batch(collector)->position = position;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(PhBenchmark *const *)a)->name, (*(PhBenchmark *const *)b)->name);
}

static int by_rank(const void *a, const void *b)
{
    return ph_series_compare(*(PhSeries *const *)a, *(PhSeries *const *)b);
}

/* Most series have one point at each of their benchmark's positions, and share that array. */
static PhPositions positions_of(const PhCollector *collector, const GrowingSeries *growing)
{
    const PhPositions all = growing->series.benchmark->positions;
    uint32_t *own = g_new(uint32_t, growing->count);
    for (size_t i = 0; i < growing->count; i++)
        own[i] = g_array_index(collector->dataset->batches, PhBatch, growing->batches[i]).position;
    if (growing->count != all.count || memcmp(own, all.at, all.count * sizeof *own) != 0)
        return (PhPositions){ph_arena_take(collector->arena, own), growing->count};
    g_free(own);
    return all;
}

static void finish_benchmark(const PhCollector *collector, GrowingBenchmark *owner)
{
    owner->benchmark.positions = as_positions(owner->positions);
    GPtrArray *list = owner->benchmark.series;
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        GrowingSeries *growing = list->pdata[i];
        if (growing->is_extra)
            g_hash_table_remove(collector->dataset->series_set, growing);
        if (!growing->values)
            continue;
        growing->series.positions = positions_of(collector, growing);
        growing->series.values = growing->values;
        growing->series.batches = growing->batches;
        growing->series.exact = growing->exact;
        if (growing->is_extra)
            g_ptr_array_add(owner->benchmark.extra_series, growing);
        else
            list->pdata[kept++] = growing;
    }
    g_ptr_array_set_size(list, (int)kept);
    g_ptr_array_sort(list, by_rank);
    if (owner->wants_extras)
        g_ptr_array_sort(owner->benchmark.extra_series, by_rank);
}

PhDataset *ph_collector_finish(PhCollector *collector)
{
    PhDataset *dataset = collector->dataset;
    finish_batch(collector);
    dataset->positions = as_positions(collector->positions);
    g_ptr_array_sort(dataset->benchmarks, by_name);
    for (guint i = 0; i < dataset->benchmarks->len; i++)
        finish_benchmark(collector, dataset->benchmarks->pdata[i]);
    return dataset;
}
