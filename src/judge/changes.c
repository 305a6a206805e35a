/* The one list of changes, for each of the three questions. */
#include "internal.h"

#include <math.h>

/* A step that is within this share of a comparison's whole change is taken to be that change. */
#define MAIN_STEP_TOLERANCE 0.25

static void judge_free(void *data)
{
    PhJudge *judge = data;
    g_hash_table_unref(judge->acceptances);
    g_hash_table_unref(judge->trailers);
    g_hash_table_unref(judge->observations);
    g_hash_table_unref(judge->joined);
    g_hash_table_unref(judge->shifts);
    g_hash_table_unref(judge->fits);
    g_hash_table_unref(judge->change_points);
    g_free(judge);
}

PhJudge *ph_judge_new(PhArena *arena, const GArray *acceptances, PhExperiments *experiments)
{
    const GDestroyNotify free_list = (GDestroyNotify)g_ptr_array_unref;
    PhJudge *judge = ph_arena_own(arena, g_new(PhJudge, 1), judge_free);
    *judge = (PhJudge){
        .arena = arena,
        .experiments = experiments,
        .acceptances = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_list),
        .trailers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .observations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .joined = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .shifts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .fits = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ph_fit_free),
        .change_points = g_hash_table_new_full(NULL, NULL, NULL, free_list),
    };
    ph_index_acceptances(judge, acceptances);
    return judge;
}

static GArray *new_pairs(void)
{
    return g_array_new(FALSE, FALSE, sizeof(PhPair));
}

static GPtrArray *compare_pairs(PhJudge *judge, const GArray *pairs, GError **error)
{
    GPtrArray *compared = ph_compare_pairs(judge, pairs, error);
    for (guint i = 0; compared && i < compared->len; i++)
        ph_overrule_pair(judge, compared->pdata[i]);
    return compared;
}

/* Only now, after acceptance, is it known whether the change fails a gate. */
static void add_change(GPtrArray *changes, PhChange *change)
{
    PhFinding *finding = &change->finding;
    ph_narrow_by_builds(change);
    finding->fails = ph_finding_is_open(finding) && (finding->confirmed || change->is_compared);
    g_ptr_array_add(changes, change);
}

/* `compared` holds the changes of one pair. */
static void add_comparisons(PhJudge *judge, GPtrArray *compared, GPtrArray *changes)
{
    if (compared->len == 0)
        return;
    const PhChange *first = compared->pdata[0];
    if (first->finding.id)
        ph_apply_acceptances(judge, first->benchmark, ph_change_points(judge, first->benchmark),
                             compared);
    for (guint i = 0; i < compared->len; i++)
        add_change(changes, compared->pdata[i]);
}

/* The newest commit, and ranges that end at it */

/* The change point that is the same change as a comparison with the baseline; or NULL. */
static PhChange *find_same_news(const GPtrArray *change_points, const PhChange *compared)
{
    for (guint i = 0; i < change_points->len; i++) {
        PhChange *change = change_points->pdata[i];
        if (ph_change_is_news(change) && !change->finding.recovered &&
            change->finding.status == compared->finding.status &&
            g_str_equal(change->finding.family, compared->finding.family) &&
            (change->place.last == compared->place.last || ph_is_within_size_of(compared, change)))
            return change;
    }
    return NULL;
}

/* Links each family that moved to its change point. One that has none gets a change in `more`. */
static void merge_with_baseline(PhJudge *judge, PhComparedPair *pair, GPtrArray *more)
{
    const GPtrArray *change_points = ph_change_points(judge, pair->pair.after.benchmark);
    for (size_t i = 0; i < pair->family_count; i++) {
        PhComparedMetric *metric = &pair->families[i];
        if (!ph_status_has_moved(metric->result->status))
            continue;
        PhChange *compared = ph_change_of_comparison(judge->arena, &pair->pair, metric);
        metric->change = find_same_news(change_points, compared);
        if (metric->change) {
            metric->change->is_compared = true;
            continue;
        }
        compared->finding.id = ph_comparison_id(judge->arena, compared, &pair->pair, false);
        if (ph_change_with_id(change_points, compared->finding.id))
            compared->finding.id = ph_comparison_id(judge->arena, compared, &pair->pair, true);
        metric->change = compared;
        g_ptr_array_add(more, compared);
    }
}

/* `start` is PH_NOWHERE to list only the news. `newest` is NULL without results at the end. */
static void list_benchmark(PhJudge *judge, const PhBenchmark *benchmark, size_t start,
                           PhComparedPair *newest, GPtrArray *changes)
{
    GPtrArray *change_points = ph_change_points(judge, benchmark);
    g_autoptr(GPtrArray) compared = g_ptr_array_new();
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    if (newest)
        merge_with_baseline(judge, newest, compared);
    const bool is_retired = change_points->len > 0 && ph_presence(benchmark) == PH_RETIRED;
    for (guint i = 0; i < change_points->len; i++) {
        PhChange *change = change_points->pdata[i];
        change->finding.retired = is_retired;
        if (change->is_compared ||
            (start == PH_NOWHERE ? newest && ph_change_is_news(change)
                                 : ph_clip_change_point(judge, change, start)))
            g_ptr_array_add(listed, change);
    }
    g_ptr_array_extend(listed, compared, NULL, NULL);
    for (guint i = 0; i < listed->len; i++)
        ph_verify_change(judge, listed->pdata[i], change_points);
    if (listed->len > 0)
        ph_apply_acceptances(judge, benchmark, change_points, compared);
    for (guint i = 0; i < listed->len; i++)
        add_change(changes, listed->pdata[i]);
}

static void list_changes(PhJudge *judge, const PhResults *results, size_t start,
                         const GPtrArray *with_baselines, GPtrArray *changes)
{
    g_autoptr(GHashTable) newest = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < with_baselines->len; i++) {
        PhComparedPair *pair = with_baselines->pdata[i];
        g_hash_table_insert(newest, (void *)pair->pair.after.benchmark, pair);
    }
    for (guint i = 0; i < results->datasets->len; i++) {
        const PhDataset *dataset = results->datasets->pdata[i];
        for (guint j = 0; j < dataset->benchmarks->len; j++) {
            const PhBenchmark *benchmark = dataset->benchmarks->pdata[j];
            if (benchmark->is_selected)
                list_benchmark(judge, benchmark, start, g_hash_table_lookup(newest, benchmark),
                               changes);
        }
    }
}

static GPtrArray *compare_with_baselines(PhJudge *judge, const PhResults *results, GError **error)
{
    g_autoptr(GArray) pairs = new_pairs();
    for (guint i = 0; i < results->datasets->len; i++) {
        ph_confirm_change_points(judge, results->datasets->pdata[i]);
        ph_pair_with_baselines(judge, results->datasets->pdata[i], pairs);
    }
    return compare_pairs(judge, pairs, error);
}

bool ph_judge_commit(PhJudge *judge, const PhResults *results, PhJudgement *judgement,
                     GError **error)
{
    *judgement =
        (PhJudgement){ph_arena_list(judge->arena), compare_with_baselines(judge, results, error)};
    if (judgement->pairs)
        list_changes(judge, results, PH_NOWHERE, judgement->pairs, judgement->changes);
    return judgement->pairs != NULL;
}

/* With no start, the ends are the first and the last level. One level has not changed at all. */
static void level_steady_times(PhJudge *judge, const GPtrArray *pairs)
{
    for (guint i = 0; i < pairs->len; i++) {
        PhComparedPair *pair = pairs->pdata[i];
        if (isnan(pair->time_ratio) || pair->comparison.status != PH_STATUS_UNCHANGED)
            continue;
        if (ph_change_points(judge, pair->pair.after.benchmark)->len == 0)
            pair->time_ratio = 1;
    }
}

/* Acceptance plays no part, so that accepting a change brings up no other. */
static bool shows_regression(const GPtrArray *changes, const PhSeries *series)
{
    for (guint i = 0; i < changes->len; i++) {
        const PhChange *change = changes->pdata[i];
        PhFinding finding = change->finding;
        finding.accepted = false;
        if (change->benchmark == series->benchmark && ph_finding_is_open(&finding) &&
            (finding.confirmed || change->is_compared) &&
            g_str_equal(finding.family, series->policy.traits.family))
            return true;
    }
    return false;
}

/* An experiment on a range's two ends outranks a history that is too noisy to show its change. */
static void list_tested_ends(PhJudge *judge, const PhJudgement *judgement)
{
    for (guint i = 0; i < judgement->pairs->len; i++) {
        PhComparedPair *pair = judgement->pairs->pdata[i];
        g_autoptr(GPtrArray) compared = g_ptr_array_new();
        for (size_t j = 0; j < pair->family_count; j++) {
            const PhComparedMetric *metric = &pair->families[j];
            if (metric->test.rounds && metric->result->status == PH_STATUS_REGRESSION &&
                !shows_regression(judgement->changes, metric->after.series))
                g_ptr_array_add(compared, ph_locate_comparison(judge, &pair->pair, metric));
        }
        add_comparisons(judge, compared, judgement->changes);
    }
}

bool ph_judge_range(PhJudge *judge, const PhResults *results, size_t start, const PhResultsAt *from,
                    PhJudgement *judgement, GError **error)
{
    *judgement = (PhJudgement){ph_arena_list(judge->arena), ph_arena_list(judge->arena)};
    if (start >= results->window->length)
        return true; /* nothing in the range was measured */
    const GPtrArray *with_baselines = compare_with_baselines(judge, results, error);
    if (!with_baselines)
        return false;
    g_autoptr(GArray) ends = new_pairs();
    for (guint i = 0; i < results->datasets->len; i++)
        ph_pair_range_ends(judge, results->datasets->pdata[i], start,
                           from ? from->results->datasets->pdata[i] : NULL,
                           from ? from->position : PH_NOWHERE, ends);
    list_changes(judge, results, start, with_baselines, judgement->changes);
    judgement->pairs = compare_pairs(judge, ends, error);
    judgement->with_baselines = with_baselines;
    if (!judgement->pairs)
        return false;
    if (from)
        list_tested_ends(judge, judgement);
    else
        level_steady_times(judge, judgement->pairs);
    return true;
}

/* Two sides */

static double log_ratio(double before, double after)
{
    const double size = log(after / before);
    return isfinite(size) ? size : after - before;
}

static bool lies_between_sides(const PhChange *step, const PhChange *compared)
{
    return compared->range.first <= step->place.last && step->place.last <= compared->range.last;
}

/* The one step between the sides that makes up most of their difference; NULL if there is none. */
static const PhChange *find_main_step(const GPtrArray *change_points, const PhChange *compared)
{
    const PhChange *main_step = NULL;
    for (guint i = 0; i < change_points->len; i++) {
        const PhChange *step = change_points->pdata[i];
        const double share = fabs(log_ratio(step->finding.before, step->finding.after) /
                                  log_ratio(compared->finding.before, compared->finding.after));
        if (!g_str_equal(step->finding.family, compared->finding.family) ||
            !lies_between_sides(step, compared) || share <= MAIN_STEP_TOLERANCE)
            continue;
        if (main_step || step->finding.kind != PH_CHANGE_STEP ||
            step->finding.status != compared->finding.status ||
            fabs(share - 1) > MAIN_STEP_TOLERANCE)
            return NULL;
        main_step = step;
    }
    return main_step;
}

static int largest_step_first(const void *left, const void *right)
{
    const PhHistoryStep *a = left, *b = right;
    const double size = fabs(log_ratio(a->before, a->after));
    const double other = fabs(log_ratio(b->before, b->after));
    return (size < other) - (size > other);
}

/* The steps between the sides, if together they make up most of the difference. */
static void list_steps(PhArena *arena, PhChange *compared, const GPtrArray *change_points)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(PhHistoryStep));
    double total = 0;
    for (guint i = 0; i < change_points->len; i++) {
        const PhChange *change = change_points->pdata[i];
        const PhFinding *finding = &change->finding;
        if (change->after.series != compared->after.series || !lies_between_sides(change, compared))
            continue;
        const PhHistoryStep step = {.kind = finding->kind,
                                    .status = finding->status,
                                    .before = finding->before,
                                    .after = finding->after,
                                    .change_pct = finding->change_pct,
                                    .previous = finding->previous,
                                    .commit = finding->commit,
                                    .is_pinned = change->suspects.first == change->suspects.last};
        g_array_append_val(steps, step);
        total += log_ratio(step.before, step.after);
    }
    const double share = total / log_ratio(compared->finding.before, compared->finding.after);
    if (!(fabs(share - 1) <= MAIN_STEP_TOLERANCE))
        g_array_set_size(steps, 0);
    g_array_sort(steps, largest_step_first);
    compared->finding.steps = ph_arena_take_array(arena, steps, &compared->finding.step_count);
}

/* The results between the sides may say at which commit the change came. */
static void pin_to_main_step(PhChange *compared, const GPtrArray *change_points)
{
    const PhChange *step = find_main_step(change_points, compared);
    if (!step || step->place.first < compared->range.first)
        return;
    compared->place = step->place;
    compared->suspects = (PhCommitSpan){MAX(step->suspects.first, compared->range.first),
                                        MIN(step->suspects.last, compared->range.last)};
    PhFinding *finding = &compared->finding;
    finding->previous = step->finding.previous;
    finding->commit = step->finding.commit;
    finding->earliest = step->finding.earliest;
    finding->latest = step->finding.latest;
}

PhChange *ph_locate_comparison(PhJudge *judge, const PhPair *pair, const PhComparedMetric *metric)
{
    PhChange *change = ph_change_of_comparison(judge->arena, pair, metric);
    change->finding.confirmed = true;
    change->finding.id = ph_comparison_id(judge->arena, change, pair, true);
    if (!change->finding.id)
        return change;
    const GPtrArray *change_points = ph_change_points(judge, change->benchmark);
    pin_to_main_step(change, change_points);
    ph_verify_change(judge, change, change_points);
    if (change->suspects.first == change->range.first &&
        change->suspects.last == change->range.last && change->range.first < change->range.last)
        list_steps(judge->arena, change, change_points);
    return change;
}

static void list_pair(PhJudge *judge, PhComparedPair *pair, GPtrArray *changes)
{
    g_autoptr(GPtrArray) compared = g_ptr_array_new();
    for (size_t i = 0; i < pair->family_count; i++) {
        PhComparedMetric *metric = &pair->families[i];
        if (!ph_status_has_moved(metric->result->status))
            continue;
        metric->change = ph_locate_comparison(judge, &pair->pair, metric);
        g_ptr_array_add(compared, metric->change);
    }
    add_comparisons(judge, compared, changes);
}

bool ph_judge_sides(PhJudge *judge, const PhResultsAt *before, const PhResultsAt *after,
                    size_t first_new, PhJudgement *judgement, GError **error)
{
    g_autoptr(GArray) pairs = new_pairs();
    ph_pair_sides(before, after, first_new, pairs);
    *judgement = (PhJudgement){ph_arena_list(judge->arena), compare_pairs(judge, pairs, error)};
    for (guint i = 0; judgement->pairs && i < judgement->pairs->len; i++)
        list_pair(judge, judgement->pairs->pdata[i], judgement->changes);
    return judgement->pairs != NULL;
}

bool ph_judge_tested_pairs(PhJudge *judge, const GArray *pairs, PhJudgement *judgement,
                           GError **error)
{
    const GPtrArray *compared = compare_pairs(judge, pairs, error);
    for (guint i = 0; compared && i < compared->len; i++) {
        list_pair(judge, compared->pdata[i], judgement->changes);
        g_ptr_array_add(judgement->pairs, compared->pdata[i]);
    }
    return compared != NULL;
}
