/* Loading a dataset, a commit at a time. */
#include "dataset.h"

#include "perfhist/metrics.h"

#include <math.h>

/* A value of the commit being read, waiting for the other runs of its batch. */
typedef struct {
    PhSeries *series;
    int64_t batch; /* when it was ingested */
    PhNumber number;
} Pending;

typedef struct {
    PhSession *session;
    PhDataset *dataset;
    PhLoad load;
    uint32_t position;
    PhTrack *track;  /* of the last run */
    GArray *pending; /* of the commit being read */
    GArray *numbers; /* scratch */
} Loader;

static void series_free(void *data)
{
    PhSeries *series = data;
    g_clear_pointer(&series->values, g_array_unref);
    g_clear_pointer(&series->positions, g_array_unref);
    g_clear_pointer(&series->exact, g_array_unref);
    g_free(series);
}

static void track_free(void *data)
{
    PhTrack *track = data;
    g_ptr_array_unref(track->series);
    g_array_unref(track->positions);
    g_clear_pointer(&track->file_runs, g_ptr_array_unref);
    g_free(track);
}

static void dataset_free(void *data)
{
    PhDataset *dataset = data;
    g_ptr_array_unref(dataset->tracks);
    g_hash_table_unref(dataset->tracks_by_name);
    g_hash_table_unref(dataset->places);
    g_free(dataset);
}

static Loader loader_new(PhSession *session, const char *machine, size_t length, PhLoad load)
{
    PhDataset *dataset = ph_arena_own(session->arena, g_new(PhDataset, 1), dataset_free);
    *dataset = (PhDataset){
        .machine = machine,
        .nodes = ph_arena_alloc(session->arena, PhNode *, length),
        .commits = ph_arena_alloc(session->arena, const PhCommit *, length),
        .length = length,
        .places = g_hash_table_new(NULL, NULL),
        .tracks = g_ptr_array_new_with_free_func(track_free),
        .tracks_by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return (Loader){session, dataset, load, .pending = g_array_new(FALSE, FALSE, sizeof(Pending)),
                    .numbers = g_array_new(FALSE, FALSE, sizeof(PhNumber))};
}

static void loader_clear(Loader *loader)
{
    g_array_unref(loader->pending);
    g_array_unref(loader->numbers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loader, loader_clear)

static PhPolicy policy_of(const Loader *loader, const char *benchmark, const PhValue *value)
{
    const PhSeriesName name = {loader->dataset->machine, benchmark, value->metric};
    return ph_policy(loader->session->request, &name, value->unit, value->direction);
}

static bool flags_a_figure(const Loader *loader, const char *benchmark)
{
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT && loader->session->request->rule_count;
         figure++) {
        const PhValue value = {ph_figure_info(figure)->name, ""};
        const PhPolicy policy = policy_of(loader, benchmark, &value);
        if (!ph_policy_is_evidence(&policy))
            return true;
    }
    return false;
}

static PhTrack *track_of(Loader *loader, const char *benchmark)
{
    PhTrack *track = g_hash_table_lookup(loader->dataset->tracks_by_name, benchmark);
    if (!track) {
        track = g_new(PhTrack, 1);
        *track = (PhTrack){benchmark, g_ptr_array_new_with_free_func(series_free),
                           g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           loader->load == PH_LOAD_EVERYTHING || flags_a_figure(loader, benchmark)};
        g_ptr_array_add(loader->dataset->tracks, track);
        g_hash_table_insert(loader->dataset->tracks_by_name, (void *)benchmark, track);
    }
    if (track->positions->len == 0 || ph_last_position(track->positions) != loader->position)
        g_array_append_val(track->positions, loader->position);
    return track;
}

static PhSeries *add_series(Loader *loader, const PhValue *value, bool is_figure)
{
    PhTrack *track = loader->track;
    PhSeries *series = g_new(PhSeries, 1);
    *series = (PhSeries){value->metric, value->unit, value->setup,
                         policy_of(loader, track->benchmark, value)};
    /* A benchmark keeps its first metric in any case, so that it has something to show. */
    const bool is_wanted = !ph_policy_is_evidence(&series->policy) || track->series->len == 0 ||
                           (loader->load == PH_LOAD_METRICS && !is_figure);
    if (loader->load == PH_LOAD_EVERYTHING || (is_wanted && !series->policy.is_ignored)) {
        series->values = g_array_new(FALSE, FALSE, sizeof(double));
        series->positions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    }
    if (loader->load == PH_LOAD_EVERYTHING)
        series->exact = g_array_new(FALSE, FALSE, sizeof(PhNumber));
    g_ptr_array_add(track->series, series);
    return series;
}

/* `index` is where the series is likely to be, as runs repeat their metrics in one order. */
static void add_value(Loader *loader, const PhValue *value, guint index, int64_t batch,
                      bool is_figure)
{
    const GPtrArray *known = loader->track->series;
    PhSeries *series = index < known->len ? known->pdata[index] : NULL;
    if (!series || series->metric != value->metric || series->unit != value->unit ||
        series->setup != value->setup)
        series =
            ph_track_find(loader->track, &(PhSeries){value->metric, value->unit, value->setup});
    if (!series)
        series = add_series(loader, value, is_figure);
    const Pending pending = {series, batch, value->number};
    if (series->values)
        g_array_append_val(loader->pending, pending);
}

static void add_figures(Loader *loader, const PhRun *run, int64_t batch)
{
    PhRun on_cpu = *run;
    if (loader->session->request->cpu)
        on_cpu.cpu = loader->session->request->cpu;
    const PhFigures figures = ph_metrics_figures(&on_cpu);
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT; figure++) {
        const char *metric = ph_figure_info(figure)->name;
        const double ratio = figures.has[figure] ? ph_ratio_to_double(figures.ratio[figure]) : NAN;
        if (isnan(ratio) || ph_run_find(run, metric))
            continue;
        const PhValue value = {metric, figures.ratio[figure].unit, "",
                               .number = ph_number_real(ratio)};
        add_value(loader, &value, G_MAXUINT, batch, true);
    }
}

static void add_run(Loader *loader, const PhRun *run, int64_t batch)
{
    if (run->values->len == 0)
        return;
    loader->track = track_of(loader, run->benchmark);
    for (guint i = 0; i < run->values->len; i++)
        add_value(loader, &g_array_index(run->values, PhValue, i), i, batch, false);
    if (loader->track->wants_figures)
        add_figures(loader, run, batch);
}

static int by_series_and_batch(const void *left, const void *right)
{
    const Pending *a = left;
    const Pending *b = right;
    if (a->series != b->series)
        return (uintptr_t)a->series < (uintptr_t)b->series ? -1 : 1;
    return (a->batch > b->batch) - (a->batch < b->batch);
}

/* Turns each batch of the commit into a point. */
static void finish_commit(Loader *loader)
{
    GArray *pending = loader->pending;
    GArray *numbers = loader->numbers;
    g_array_sort(pending, by_series_and_batch);
    for (guint i = 0; i < pending->len; i++) {
        const Pending *value = &g_array_index(pending, Pending, i);
        g_array_append_val(numbers, value->number);
        if (i + 1 < pending->len && by_series_and_batch(value, value + 1) == 0)
            continue;
        const PhNumber median =
            ph_number_median(&g_array_index(numbers, PhNumber, 0), numbers->len);
        const double point = ph_number_to_double(median);
        g_array_append_val(value->series->values, point);
        g_array_append_val(value->series->positions, loader->position);
        if (value->series->exact)
            g_array_append_val(value->series->exact, median);
        g_array_set_size(numbers, 0);
    }
    g_array_set_size(pending, 0);
}

static int by_benchmark(const void *a, const void *b)
{
    return strcmp((*(PhTrack *const *)a)->benchmark, (*(PhTrack *const *)b)->benchmark);
}

static int by_rank(const void *a, const void *b)
{
    return ph_series_compare(*(PhSeries *const *)a, *(PhSeries *const *)b);
}

static PhDataset *finish_dataset(const Loader *loader)
{
    GPtrArray *tracks = loader->dataset->tracks;
    g_ptr_array_sort(tracks, by_benchmark);
    for (guint i = 0; i < tracks->len; i++) {
        GPtrArray *series = ((PhTrack *)tracks->pdata[i])->series;
        for (guint j = series->len; j-- > 0;)
            if (!((PhSeries *)series->pdata[j])->values)
                g_ptr_array_remove_index(series, j);
        g_ptr_array_sort(series, by_rank);
    }
    return loader->dataset;
}

PhDataset *ph_dataset_of_file(PhSession *session, const char *machine, const GPtrArray *runs)
{
    g_auto(Loader) loader = loader_new(session, machine, 1, PH_LOAD_METRICS);
    const PhFilter filter = {.globs = session->request->benchmarks};
    for (guint i = 0; i < runs->len; i++) {
        const PhRun *run = runs->pdata[i];
        if (!ph_filter_has_benchmark(&filter, run->benchmark))
            continue;
        add_run(&loader, run, 0);
        PhTrack *track = track_of(&loader, run->benchmark);
        if (!track->file_runs)
            track->file_runs = g_ptr_array_new();
        g_ptr_array_add(track->file_runs, (void *)run);
    }
    finish_commit(&loader);
    return finish_dataset(&loader);
}

static bool add_stored_run(const PhRun *run, const PhOrigin *origin, void *loader,
                           G_GNUC_UNUSED GError **error)
{
    add_run(loader, run, origin->ingested);
    return true;
}

/* The places of the measured commits of a stretch, newest first. */
static GArray *measured_places(const PhStretch *stretch, GError **error)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(size_t));
    size_t in_window = 0;
    for (size_t place = stretch->newest; in_window < PH_HISTORY_WINDOW; place++) {
        PhNode *node = NULL;
        if (!ph_line_find_measured(stretch->line, stretch->machine, &place, &node, error))
            return NULL;
        if (!node)
            break;
        g_array_append_val(places, place);
        in_window += place >= stretch->oldest;
    }
    return g_steal_pointer(&places);
}

static void lay_out_commits(PhSession *session, PhDataset *dataset, const PhLine *line,
                            size_t oldest)
{
    bool has_gaps = false;
    for (size_t position = 0; position < dataset->length; position++) {
        PhNode *node = line->nodes->pdata[oldest - position];
        dataset->nodes[position] = node;
        dataset->commits[position] = &node->commit;
        g_hash_table_insert(dataset->places, node, GSIZE_TO_POINTER(position + 1));
        has_gaps |= position > 0 && ph_line_is_gap(node, dataset->nodes[position - 1]);
    }
    if (has_gaps)
        ph_session_note(session, "Shallow clones left gaps in the ancestry, which are bridged by "
                                 "branch and date; `perfhist sync` in a full clone fills them in.");
}

PhDataset *ph_dataset_load(PhSession *session, const PhStretch *stretch, GError **error)
{
    g_autoptr(GArray) places = measured_places(stretch, error);
    if (!places)
        return NULL;
    const size_t oldest = places->len ? g_array_index(places, size_t, places->len - 1) : 0;
    const size_t length = places->len ? oldest - g_array_index(places, size_t, 0) + 1 : 0;
    g_auto(Loader) loader = loader_new(session, stretch->machine, length, stretch->load);
    lay_out_commits(session, loader.dataset, stretch->line, oldest);
    for (guint i = places->len; i-- > 0;) {
        loader.position = (uint32_t)(oldest - g_array_index(places, size_t, i));
        const PhFilter filter = {loader.dataset->commits[loader.position]->id, stretch->machine,
                                 stretch->benchmark, session->request->benchmarks};
        if (!ph_store_read_runs(session->request->store, &filter, PH_READ_VALUES, add_stored_run,
                                &loader, error))
            return NULL;
        finish_commit(&loader);
    }
    return finish_dataset(&loader);
}
