/*
 * Keeps the differences between CPU models out of a series. Each model has one offset, which comes
 * from its results that lie near another model's, so that changes of the code hardly affect it.
 * That covers both a pool of mixed runners and a move from one model to the next.
 */
#include "fit.h"
#include "model.h"

/* An offset is the median difference from this many neighbours... */
#define NEIGHBOURS 21
/* ...over the points that have a neighbour within this many points of the nearest one. */
#define NEAR_POINTS 25
/* Results of one model must show this share of a step, and by this many standard errors. */
#define CONFIRMING_SHARE 0.5
#define CONFIRMING_T 3.0

/* For each CPU model, oldest first, the indexes (size_t) of its points from `start` to `end`. */
static GPtrArray *points_by_model(const uint32_t *cpus, size_t start, size_t end)
{
    GPtrArray *models = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_cpu = g_hash_table_new(NULL, NULL);
    for (size_t i = start; i < end; i++) {
        GArray *points = g_hash_table_lookup(by_cpu, GUINT_TO_POINTER(cpus[i]));
        if (!points) {
            points = g_array_new(false, false, sizeof(size_t));
            g_ptr_array_add(models, points);
            g_hash_table_insert(by_cpu, GUINT_TO_POINTER(cpus[i]), points);
        }
        g_array_append_val(points, i);
    }
    return models;
}

typedef struct {
    size_t distance; /* to the nearest one */
    double median;
} Neighbours;

/* The aligned points nearest to `at`. Those before always hold an earlier model's first point. */
static Neighbours neighbours_of(const double *points, const GTree *aligned, size_t at)
{
    GTreeNode *later = g_tree_upper_bound((GTree *)aligned, GSIZE_TO_POINTER(at));
    GTreeNode *earlier = later ? g_tree_node_previous(later) : g_tree_node_last((GTree *)aligned);
    double near[NEIGHBOURS];
    size_t count = 0;
    size_t nearest = SIZE_MAX;
    while (count < NEIGHBOURS && (earlier || later)) {
        const size_t back = earlier ? at - GPOINTER_TO_SIZE(g_tree_node_key(earlier)) : SIZE_MAX;
        const size_t ahead = later ? GPOINTER_TO_SIZE(g_tree_node_key(later)) - at : SIZE_MAX;
        nearest = MIN(nearest, MIN(back, ahead));
        near[count++] = points[back <= ahead ? at - back : at + ahead];
        if (back <= ahead)
            earlier = g_tree_node_previous(earlier);
        else
            later = g_tree_node_next(later);
    }
    return (Neighbours){nearest, ph_quantile(near, count, 0.5)};
}

static double offset_of(const double *points, const GTree *aligned, const GArray *model)
{
    g_autofree double *differences = g_new(double, model->len);
    size_t count = 0;
    for (guint i = 0; i < model->len; i++) {
        const size_t at = g_array_index(model, size_t, i);
        const Neighbours neighbours = neighbours_of(points, aligned, at);
        if (neighbours.distance <= NEAR_POINTS)
            differences[count++] = points[at] - neighbours.median;
    }
    g_assert(count > 0); /* the model's first point follows a point of an older model */
    return ph_median(differences, count);
}

static int compare_indexes(const void *a, const void *b)
{
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) -
           (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

void ph_cpus_align(double *values, const uint32_t *cpus, size_t count)
{
    g_assert(count > 0);
    PhTransform transform = {0};
    ph_transform_cover(&transform, values, count);
    g_autofree double *points = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        points[i] = ph_transform_apply(transform, values[i]);

    g_autoptr(GPtrArray) models = points_by_model(cpus, 0, count);
    g_autoptr(GTree) aligned = g_tree_new(compare_indexes);
    const GArray *most_frequent = models->pdata[0];
    double its_offset = 0;
    for (guint m = 0; m < models->len; m++) {
        const GArray *model = models->pdata[m];
        const double offset = m == 0 ? 0 : offset_of(points, aligned, model);
        for (guint i = 0; i < model->len; i++) {
            points[g_array_index(model, size_t, i)] -= offset;
            g_tree_insert(aligned, GSIZE_TO_POINTER(g_array_index(model, size_t, i)), NULL);
        }
        if (model->len > most_frequent->len) {
            most_frequent = model;
            its_offset = offset;
        }
    }
    const uint32_t reference = cpus[g_array_index(most_frequent, size_t, 0)];
    for (size_t i = 0; i < count; i++)
        if (cpus[i] != reference)
            values[i] = ph_transform_invert(transform, points[i] + its_offset);
}

/* A stratified comparison: each model's difference of medians, weighted by its precision. */
bool ph_cpus_confirm(const double *values, const uint32_t *cpus, const PhChangePoint *change)
{
    g_autoptr(GPtrArray) models = points_by_model(cpus, change->start, change->end);
    if (models->len == 1 || change->kind == PH_CHANGE_DRIFT)
        return true;
    g_autofree double *own = g_new(double, change->end - change->start);
    double weights = 0;
    double sum = 0;
    for (guint m = 0; m < models->len; m++) {
        const GArray *model = models->pdata[m];
        size_t before = 0;
        for (guint i = 0; i < model->len; i++) {
            own[i] = values[g_array_index(model, size_t, i)];
            before += g_array_index(model, size_t, i) < change->index;
        }
        const size_t after = model->len - before;
        if (before == 0 || after == 0)
            continue;
        const double weight = (double)before * after / model->len;
        sum += weight * (ph_median(own + before, after) - ph_median(own, before));
        weights += weight;
    }
    const double size = change->after - change->before;
    return weights > 0 && sum / weights / size >= CONFIRMING_SHARE &&
           fabs(sum / weights) >= CONFIRMING_T * change->noise / sqrt(weights);
}
