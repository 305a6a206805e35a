/* `history`: one benchmark's metrics over time. */
#include "build.h"

#include "perfhist/multimap.h"
#include "perfhist/text.h"

/* The most direct metric that has a finding, else the most direct. */
static const PhSeries *default_series(const PhBenchmark *benchmark, const GPtrArray *changes)
{
    const PhSeries *best = NULL;
    for (guint i = 0; i < changes->len; i++) {
        const PhSeries *series = ((const PhChange *)changes->pdata[i])->after.series;
        if (series->benchmark == benchmark && (!best || ph_series_compare(series, best) < 0))
            best = series;
    }
    return best ? best : benchmark->series->pdata[0];
}

static bool matches_any(const char *const *globs, const PhSeries *series)
{
    for (; *globs; globs++)
        if (ph_metric_matches(*globs, series->metric))
            return true;
    return false;
}

static int oldest_first(const void *left, const void *right)
{
    const size_t a = (*(const PhFinding *const *)left)->point;
    const size_t b = (*(const PhFinding *const *)right)->point;
    return (a > b) - (a < b);
}

/* `changes` are those that the series decided, or NULL. */
static bool fill_timeline(PhBuilder *builder, const PhSeries *series, const GPtrArray *changes,
                          PhTimeline *timeline, GError **error)
{
    const size_t first = ph_positions_before(series->positions, builder->start);
    ph_judge_fit(builder->judge, series);
    *timeline = (PhTimeline){series->benchmark->dataset->machine,
                             ph_chart_from(builder, series, first), series->exact + first};
    GPtrArray *findings = ph_arena_list(builder->arena);
    for (guint i = 0; changes && i < changes->len; i++) {
        PhChange *change = changes->pdata[i];
        if (!ph_explain_change(builder, change, error))
            return false;
        ph_place_on_chart(change, &timeline->chart);
        ph_select_evidence(&change->finding.evidence, builder->request->shows_all);
        g_ptr_array_add(findings, &change->finding);
    }
    g_ptr_array_sort(findings, oldest_first);
    timeline->findings = (const PhFinding *const *)findings->pdata;
    timeline->finding_count = findings->len;
    return true;
}

static GHashTable *index_by_series(const GPtrArray *changes)
{
    GHashTable *index = ph_multimap_new(NULL, NULL);
    for (guint i = 0; i < changes->len; i++) {
        PhChange *change = changes->pdata[i];
        g_ptr_array_add(ph_multimap_values(index, change->after.series), change);
    }
    return index;
}

/* Adds the series to show to `shown`, and the name of each that could be to `metrics`. */
static void choose_series(const PhBuilder *builder, const PhHistoryQuery *query, GPtrArray *shown,
                          GPtrArray *metrics)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < builder->results->datasets->len; i++) {
        const PhBenchmark *benchmark =
            ph_dataset_benchmark(builder->results->datasets->pdata[i], query->benchmark);
        const PhSeries *telling =
            benchmark ? default_series(benchmark, builder->judgement.changes) : NULL;
        for (guint j = 0; benchmark && j < benchmark->series->len; j++) {
            PhSeries *series = benchmark->series->pdata[j];
            if (ph_last_position(series->positions) < builder->start)
                continue;
            if (g_hash_table_add(seen, (void *)series->metric))
                g_ptr_array_add(metrics, (void *)series->metric);
            if (query->metrics ? matches_any(query->metrics, series) : series == telling)
                g_ptr_array_add(shown, series);
        }
    }
}

static bool refuse_empty(const PhHistoryQuery *query, const GPtrArray *metrics, GError **error)
{
    if (metrics->len == 0 || !query->metrics)
        return ph_fail(error, PH_ERROR_NOT_FOUND,
                       "'%s' has no results here; `perfhist list runs` shows its commits",
                       query->benchmark);
    g_autofree char *list = ph_names_join(metrics);
    return ph_fail(error, PH_ERROR_NOT_FOUND, "'%s' has no metric '%s'; it has %s",
                   query->benchmark, query->metrics[0], list);
}

PhHistory *ph_history(const PhRequest *request, const PhHistoryQuery *query, PhArena *arena,
                      GError **error)
{
    PhRangeNames names = {"", query->range ? query->range : ""};
    ph_range_parse(arena, names.to, &names);
    PhBuilder *builder = ph_builder_begin(request, arena, error);
    if (!builder || !ph_check_selection(request, error) ||
        !ph_check_name(request->store, PH_NAMES_BENCHMARKS, "benchmark", query->benchmark, error) ||
        !ph_ask_range(builder, &names, query->benchmark, PH_LOAD_EVERYTHING, error))
        return NULL;
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    GPtrArray *metrics = ph_arena_list(arena);
    choose_series(builder, query, shown, metrics);
    if (shown->len == 0 && !refuse_empty(query, metrics, error))
        return NULL;
    g_autoptr(GHashTable) changes = index_by_series(builder->judgement.changes);
    PhTimeline *timelines = ph_arena_alloc(arena, PhTimeline, shown->len);
    for (guint i = 0; i < shown->len; i++)
        if (!fill_timeline(builder, shown->pdata[i], g_hash_table_lookup(changes, shown->pdata[i]),
                           &timelines[i], error))
            return NULL;
    PhHistory *history = ph_arena_alloc(arena, PhHistory, 1);
    *history = (PhHistory){.benchmark = query->benchmark,
                           .timelines = timelines,
                           .timeline_count = shown->len,
                           .metrics = (const char *const *)metrics->pdata,
                           .metric_count = metrics->len,
                           .commit_url = request->commit_url};
    return ph_builder_end_read(builder, error) ? history : NULL;
}
