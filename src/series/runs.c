/* The runs behind a few points, and their typical values. */
#include "perfhist/series.h"

#include "perfhist/metrics.h"

#include <math.h>

/* The median of this many results is steady, and they are near enough to be of the same code. */
#define POINTS_A_SIDE 9

static bool keep_run(const PhRun *run, G_GNUC_UNUSED const PhOrigin *origin, void *runs,
                     G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(runs, ph_run_copy(run));
    return true;
}

GPtrArray *ph_runs_at(const PhBenchmark *benchmark, uint32_t position, PhReadFlags flags,
                      GError **error)
{
    if (benchmark->file_runs)
        return g_ptr_array_ref(benchmark->file_runs);
    const PhDataset *dataset = benchmark->dataset;
    g_autoptr(GPtrArray) runs = ph_runs_new();
    const PhFilter filter = {.commit = dataset->window->commits[position]->id,
                             .machine = dataset->machine,
                             .benchmark = benchmark->name};
    return ph_store_read_runs(dataset->request->store, &filter, flags, keep_run, runs, error)
               ? g_steal_pointer(&runs)
               : NULL;
}

/* A change can fall between two of a commit's batches. Other metrics' batches serve both sides. */
static bool belongs_to(const PhPoints *side, const PhRun *run)
{
    for (size_t point = side->first; point < side->end; point++)
        if (g_str_equal(ph_series_batch(side->series, point)->id, run->batch))
            return true;
    return !ph_run_find(run, side->series->metric);
}

/* Moves the side's runs from `here` to `runs`. Tells whether any of them has a profile. */
static bool take_runs(const PhPoints *side, GPtrArray *here, GPtrArray *runs)
{
    bool has_profile = false;
    size_t count = 0;
    g_autofree PhRun **all = (PhRun **)g_ptr_array_steal(here, &count);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(PhRun) run = all[i];
        if (!belongs_to(side, run))
            continue;
        has_profile |= run->profile->len > 0;
        g_ptr_array_add(runs, g_steal_pointer(&run));
    }
    return has_profile;
}

GPtrArray *ph_runs_near_change(const PhPoints *side, bool is_before, GError **error)
{
    const PhSeries *series = side->series;
    if (series->benchmark->file_runs)
        return g_ptr_array_ref(series->benchmark->file_runs);
    const size_t count = MIN(side->end - side->first, POINTS_A_SIDE);
    const size_t first = is_before ? side->end - count : side->first;
    const PhPoints near = {series, first, first + count};
    g_autoptr(GPtrArray) runs = ph_runs_new();
    bool has_profile = false;
    for (size_t i = 0, last = PH_NOWHERE; i < count; i++) {
        const uint32_t position = series->positions.at[is_before ? near.end - 1 - i : first + i];
        if (position == last)
            continue;
        last = position;
        g_autoptr(GPtrArray) here = ph_runs_at(
            series->benchmark, position, has_profile ? PH_READ_VALUES : PH_READ_PROFILES, error);
        if (!here)
            return NULL;
        has_profile |= take_runs(&near, here, runs);
    }
    return g_steal_pointer(&runs);
}

GHashTable *ph_values_by_metric(const GPtrArray *runs)
{
    GHashTable *by_metric =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < runs->len; i++) {
        const PhRun *run = runs->pdata[i];
        for (guint j = 0; j < run->values->len; j++) {
            const PhRunValue entry = {run, &g_array_index(run->values, PhValue, j)};
            GArray *values = g_hash_table_lookup(by_metric, entry.value->metric);
            if (!values) {
                values = g_array_new(FALSE, FALSE, sizeof(PhRunValue));
                g_hash_table_insert(by_metric, (void *)entry.value->metric, values);
            }
            g_array_append_val(values, entry);
        }
    }
    return by_metric;
}

static PhValue median_value(const GArray *values)
{
    PhValue median = *g_array_index(values, PhRunValue, 0).value;
    g_autofree PhNumber *numbers = g_new(PhNumber, values->len);
    g_autofree PhNumber *running = g_new(PhNumber, values->len);
    size_t count = 0;
    for (guint i = 0; i < values->len; i++) {
        const PhValue *value = g_array_index(values, PhRunValue, i).value;
        if (!g_str_equal(value->unit, median.unit) || !g_str_equal(value->setup, median.setup))
            continue;
        numbers[count] = value->number;
        running[count++] = ph_number_real(value->running);
    }
    median.number = ph_number_median(numbers, count);
    median.running = ph_number_to_double(ph_number_median(running, count));
    return median;
}

static PhRun *median_run(const GPtrArray *runs, const char *cpu)
{
    PhRun *median = ph_run_new();
    g_autoptr(GHashTable) by_metric = ph_values_by_metric(runs);
    median->cpu = cpu;
    for (guint i = 0; i < runs->len; i++) {
        const PhRun *run = runs->pdata[i];
        if (!median->cpu)
            median->cpu = ph_run_keep(median, run->cpu);
        for (guint j = 0; j < run->values->len; j++) {
            const char *metric = g_array_index(run->values, PhValue, j).metric;
            const GArray *values = g_hash_table_lookup(by_metric, metric);
            if (g_array_index(values, PhRunValue, 0).run != run)
                continue;
            const PhValue value = median_value(values);
            ph_run_append(median, &value);
        }
    }
    return median;
}

static bool share_a_batch(const PhRun *a, const PhRun *b)
{
    return g_strcmp0(a->batch, b->batch) == 0 && g_strcmp0(a->commit, b->commit) == 0;
}

PhRun *ph_typical_run(const GPtrArray *runs, const char *cpu)
{
    g_autoptr(GPtrArray) medians = ph_runs_new();
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        g_ptr_array_add(batch, runs->pdata[i]);
        if (i + 1 < runs->len && share_a_batch(runs->pdata[i], runs->pdata[i + 1]))
            continue;
        g_ptr_array_add(medians, median_run(batch, cpu));
        g_ptr_array_set_size(batch, 0);
    }
    return medians->len == 1 ? g_ptr_array_steal_index(medians, 0) : median_run(medians, cpu);
}

size_t ph_figure_values(const PhRun *run, PhValue values[static PH_FIGURE_COUNT])
{
    const PhFigures figures = ph_metrics_figures(run);
    size_t count = 0;
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT; figure++) {
        if (!figures.has[figure])
            continue;
        const char *metric = ph_figure_info(figure)->name;
        const double ratio = ph_ratio_to_double(figures.ratio[figure]);
        if (!isnan(ratio) && !ph_run_find(run, metric))
            values[count++] =
                (PhValue){metric, figures.ratio[figure].unit, "", .number = ph_number_real(ratio)};
    }
    return count;
}
