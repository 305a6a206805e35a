/* The part of a series that a report shows. */
#include "build.h"

static const PhLevel *cut_levels(PhArena *arena, const PhFit *fit, size_t first, size_t *count)
{
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(PhLevel));
    for (guint i = 0; i < fit->levels->len; i++) {
        PhLevel level = g_array_index(fit->levels, PhLevel, i);
        if (level.end <= first)
            continue;
        const size_t start = MAX(level.start, first);
        level.first = ph_level_value(&level, (double)start);
        level.start = start - first;
        level.end -= first;
        g_array_append_val(levels, level);
    }
    return ph_arena_take_array(arena, levels, count);
}

PhChart ph_chart_from(const PhBuilder *builder, const PhSeries *series, size_t first)
{
    g_assert(first < series->positions.count);
    PhChart chart = {
        .metric = series->metric,
        .unit = series->unit,
        .values = series->values + first,
        .positions = series->positions.at + first,
        .count = series->positions.count - first,
        .chain = series->benchmark->dataset->window->commits,
    };
    const PhFit *fit = ph_judge_fit_if_made(builder->judge, series);
    if (!fit)
        return chart;
    chart.levels = cut_levels(builder->arena, fit, first, &chart.level_count);
    const PhObservations *judged = ph_judge_observations(builder->judge, series);
    chart.adjusted = judged && judged->adjusted.values ? judged->adjusted.values + first : NULL;
    return chart;
}

size_t ph_first_charted(const PhBuilder *builder, const PhSeries *series)
{
    if (series->benchmark->dataset->window != builder->results->window)
        return 0;
    const size_t earlier = ph_positions_before(series->positions, builder->start);
    return earlier - MIN(earlier, PH_HISTORY_WINDOW);
}

const PhChart *ph_chart_of(PhBuilder *builder, const PhSeries *series)
{
    const PhWindow *window = series->benchmark->dataset->window;
    PhChart *chart = g_hash_table_lookup(builder->charts, series);
    if (chart || !window->chain)
        return chart;
    /* A page draws the levels of a benchmark that did not move, too. */
    if (builder->request->histories != PH_HISTORIES_NONE)
        ph_judge_fit(builder->judge, series);
    chart = ph_arena_alloc(builder->arena, PhChart, 1);
    *chart = ph_chart_from(builder, series, ph_first_charted(builder, series));
    g_hash_table_insert(builder->charts, (void *)series, chart);
    return chart;
}

void ph_place_on_chart(PhChange *change, const PhChart *chart)
{
    const PhSeries *series = change->after.series;
    size_t point = change->after.first;
    size_t after_previous = change->before.end;
    if (change->found_by != PH_BY_CHANGE_POINT) {
        point = ph_positions_before(series->positions, change->place.last);
        after_previous = ph_positions_before(series->positions, change->place.first);
    }
    const size_t skipped = series->positions.count - chart->count;
    change->finding.chart = chart;
    change->finding.point = MIN(point - MIN(point, skipped), chart->count - 1);
    change->finding.previous_point = after_previous - MIN(after_previous, skipped + 1);
}

void ph_chart_experiment(PhArena *arena, PhFinding *finding)
{
    static const uint32_t positions[] = {0, 1};
    const double values[] = {finding->before, finding->after};
    const PhCommit *const chain[] = {finding->previous, finding->commit};
    PhChart *chart = ph_arena_alloc(arena, PhChart, 1);
    *chart = (PhChart){.metric = finding->metric,
                       .unit = finding->unit,
                       .values = ph_arena_take(arena, g_memdup2(values, sizeof values)),
                       .positions = positions,
                       .count = G_N_ELEMENTS(values),
                       .chain = ph_arena_take(arena, g_memdup2(chain, sizeof chain))};
    finding->chart = chart;
    finding->previous_point = 0;
    finding->point = 1;
}
