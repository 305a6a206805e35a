/* The record that both tests give, and how near two of them are. */
#include "internal.h"

#include <math.h>

/*
 * The error in a step's position falls with the square of its effect size. A step of this many
 * standard deviations is rarely placed more than one further result off.
 */
#define SURELY_PLACED_DEVIATIONS 6.0
#define MOST_REACH 10

void ph_change_set_levels(PhChange *change)
{
    PhFinding *finding = &change->finding;
    finding->before = change->before.level;
    finding->after = change->after.level;
    finding->change_pct = ph_percent_change(finding->before, finding->after);
    finding->status =
        ph_policy_status(&change->after.series->policy, finding->before, finding->after);
    finding->remaining_pct = finding->status == PH_STATUS_REGRESSION ? finding->change_pct : NAN;
}

PhChange *ph_change_new(PhArena *arena, PhFoundBy found_by, const PhPoints *before,
                        const PhPoints *after)
{
    const PhSeries *series = after->series;
    PhChange *change = ph_arena_alloc(arena, PhChange, 1);
    *change = (PhChange){
        .finding = {.benchmark = series->benchmark->name,
                    .machine = series->benchmark->dataset->machine,
                    .family = series->policy.traits.family,
                    .kind = PH_CHANGE_STEP,
                    .metric = series->metric,
                    .unit = series->unit},
        .found_by = found_by,
        .benchmark = series->benchmark,
        .before = *before,
        .after = *after,
    };
    ph_change_set_levels(change);
    return change;
}

PhChange *ph_change_of_comparison(PhArena *arena, const PhPair *pair,
                                  const PhComparedMetric *metric)
{
    PhChange *change = ph_change_new(arena, PH_BY_COMPARISON, &metric->before, &metric->after);
    const double spread = metric->result->before.spread;
    change->noise = isnan(spread) ? 0 : spread;
    change->is_compared = true;
    change->dissent = metric->dissent;
    change->place = change->suspects = change->range =
        (PhCommitSpan){pair->first_new, pair->after.position};
    PhFinding *finding = &change->finding;
    finding->previous = ph_snapshot_commit(&pair->before);
    finding->commit = finding->earliest = finding->latest = ph_snapshot_commit(&pair->after);
    if (metric->test.rounds)
        ph_take_experiment(change, &metric->test);
    else
        finding->same_build = ph_compares_one_build(change);
    return change;
}

PhCommitSpan ph_span_of_points(const PhSeries *series, size_t previous, size_t last)
{
    g_assert(previous < last && last < series->positions.count);
    return (PhCommitSpan){series->positions.at[previous] + 1, series->positions.at[last]};
}

/* A change between two batches of one commit has an empty span, and counts as being at it. */
static size_t start_of(PhCommitSpan span)
{
    return MIN(span.first, span.last);
}

bool ph_spans_overlap(PhCommitSpan a, PhCommitSpan b)
{
    return start_of(a) <= b.last && start_of(b) <= a.last;
}

size_t ph_results_between(const PhBenchmark *benchmark, PhCommitSpan a, PhCommitSpan b)
{
    const size_t end = ph_positions_before(benchmark->positions, MAX(start_of(a), start_of(b)));
    const size_t start = ph_positions_before(benchmark->positions, MIN(a.last, b.last));
    return end > start ? end - start : 0;
}

bool ph_change_is_news(const PhChange *change)
{
    return change->finding.kind == PH_CHANGE_STEP &&
           (change->is_recent ||
            change->place.last == ph_last_position(change->benchmark->positions));
}

double ph_change_effect_size(const PhChange *change)
{
    return fabs(change->after.level - change->before.level) / change->noise;
}

size_t ph_change_reach(const PhChange *change)
{
    const double error = pow(SURELY_PLACED_DEVIATIONS / ph_change_effect_size(change), 2);
    return 1 + (size_t)fmin(error, MOST_REACH - 1);
}

/* Measuring the commits that were skipped moves a step back, by any distance. */
bool ph_was_moved_from(const PhChange *change, size_t position)
{
    const PhSeries *series = change->after.series;
    const size_t point = ph_positions_before(series->positions, position);
    if (point <= change->after.first || point >= change->after.end)
        return false;
    const int64_t then = ph_series_batch(series, point)->ingested;
    for (size_t earlier = point; earlier-- > change->after.first;)
        if (ph_series_batch(series, earlier)->ingested <= then)
            return false;
    return true;
}

GPtrArray *ph_changes_at(const GPtrArray *changes, const char *family, PhCommitSpan span)
{
    GPtrArray *found = g_ptr_array_new();
    PhChange *nearest = NULL;
    size_t least = SIZE_MAX;
    for (guint i = 0; i < changes->len; i++) {
        PhChange *change = changes->pdata[i];
        if (change->finding.status == PH_STATUS_IMPROVEMENT ||
            !g_str_equal(change->finding.family, family))
            continue;
        if (ph_spans_overlap(change->place, span))
            g_ptr_array_add(found, change);
        const size_t distance = ph_results_between(change->benchmark, change->place, span);
        /* An exact count has no noise that could misplace its step. */
        const bool is_near = (change->noise > 0 && distance <= ph_change_reach(change)) ||
                             ph_was_moved_from(change, span.last);
        if (is_near && distance < least) {
            least = distance;
            nearest = change;
        }
    }
    if (found->len == 0 && nearest)
        g_ptr_array_add(found, nearest);
    return found;
}
