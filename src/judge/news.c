/*
 * The regressions that the newest results confirmed. Nothing records what was told before, so the
 * earlier reports are made again: a regression is news unless one of them had confirmed it.
 */
#include "internal.h"

#include "perfhist/multimap.h"

/* Each is a whole report, and a change that was last confirmed longer ago may be told again. */
#define MOST_EARLIER_REPORTS 20

/* Whether the dataset has any of the results from which a change could have been found. */
static bool could_show(const PhDataset *dataset, const PhChange *change)
{
    const PhBenchmark *benchmark = ph_dataset_benchmark(dataset, change->benchmark->name);
    if (!benchmark)
        return false;
    const size_t newest = ph_last_position(benchmark->positions);
    const size_t reach = change->noise > 0 ? ph_change_reach(change) : 0;
    return newest >= change->place.last ||
           ph_results_between(change->benchmark, (PhCommitSpan){newest, newest}, change->place) <=
               reach;
}

/* Whether a confirmed regression among `earlier` is the one that `change` is now. */
static bool was_confirmed(const PhChange *change, const GPtrArray *earlier, const GPtrArray *now)
{
    for (guint i = 0; i < earlier->len; i++) {
        const PhChange *old = earlier->pdata[i];
        if (!old->finding.confirmed || old->finding.status != PH_STATUS_REGRESSION)
            continue;
        g_autoptr(GPtrArray) same = ph_changes_at(now, old->finding.family, old->place);
        if (g_ptr_array_find(same, change, NULL) ||
            (same->len == 0 && g_str_equal(old->finding.family, change->finding.family) &&
             ph_spans_overlap(old->suspects, change->suspects)))
            return true;
    }
    return false;
}

/* Whether an experiment had confirmed it, from the earlier results, before the newest ones came. */
static bool was_reproduced(const PhChange *change, const PhBenchmark *earlier)
{
    const PhSeries *series = change->after.series;
    return change->reproduced && ph_last_position(earlier->positions) >= change->place.last &&
           change->reproduced < ph_series_batch(series, series->positions.count - 1)->ingested;
}

static bool any_could_show(const PhDataset *dataset, const GPtrArray *candidates)
{
    for (guint i = 0; i < candidates->len; i++)
        if (could_show(dataset, candidates->pdata[i]))
            return true;
    return false;
}

/* Takes from the candidates those that a report on the earlier dataset had confirmed. */
static void drop_confirmed(PhJudge *judge, const PhDataset *earlier, GPtrArray *candidates)
{
    g_autoptr(PhArena) arena = ph_arena_new();
    PhJudge *then = ph_judge_new(arena, NULL, NULL);
    ph_confirm_change_points(then, earlier);
    for (guint i = candidates->len; i-- > 0;) {
        const PhChange *change = candidates->pdata[i];
        const PhBenchmark *benchmark = ph_dataset_benchmark(earlier, change->benchmark->name);
        if (benchmark && (was_reproduced(change, benchmark) ||
                          was_confirmed(change, ph_change_points(then, benchmark),
                                        ph_change_points(judge, change->benchmark))))
            g_ptr_array_remove_index_fast(candidates, i);
    }
}

static void keep_news_of(PhJudge *judge, const PhDataset *dataset, GPtrArray *candidates)
{
    for (int age = 0; age < MOST_EARLIER_REPORTS; age++) {
        dataset = ph_dataset_before_newest(dataset, judge->arena);
        if (!dataset || !any_could_show(dataset, candidates))
            return;
        drop_confirmed(judge, dataset, candidates);
    }
}

void ph_keep_newly_confirmed(PhJudge *judge, const PhResults *results, GPtrArray *changes)
{
    g_autoptr(GHashTable) by_dataset = ph_multimap_new(NULL, NULL);
    for (guint i = 0; i < changes->len; i++) {
        PhChange *change = changes->pdata[i];
        if (change->finding.fails && change->finding.confirmed &&
            ph_presence(change->benchmark) == PH_PRESENT)
            g_ptr_array_add(ph_multimap_values(by_dataset, change->benchmark->dataset), change);
    }
    g_ptr_array_set_size(changes, 0);
    for (guint i = 0; i < results->datasets->len; i++) {
        GPtrArray *candidates = ph_multimap_values(by_dataset, results->datasets->pdata[i]);
        if (candidates->len > 0)
            keep_news_of(judge, results->datasets->pdata[i], candidates);
        g_ptr_array_extend(changes, candidates, NULL, NULL);
    }
}
