/*
 * Where experiments enter the list of changes. They outrank every other evidence: one on a pair's
 * two commits replaces its comparison, and one around a change confirms, dismisses or narrows it.
 */
#include "internal.h"

#include <math.h>

/* An interval that holds at every look reaches about this many standard errors to each side. */
#define INTERVAL_STANDARD_ERRORS 4.0

static const PhWindow *window_of(const PhBenchmark *benchmark)
{
    return benchmark->dataset->window;
}

/* Pairs */

static const PhRounds *rounds_of_pair(const PhJudge *judge, const PhComparedPair *pair)
{
    const PhBenchmark *before = pair->pair.before.benchmark;
    const PhBenchmark *after = pair->pair.after.benchmark;
    const PhComparison *comparison = &pair->comparison;
    if (pair->pair.rounds || !judge->experiments || !comparison->before || !comparison->after ||
        !g_str_equal(before->name, after->name) ||
        !g_str_equal(before->dataset->machine, after->dataset->machine))
        return pair->pair.rounds;
    return ph_experiments_find(judge->experiments,
                               (PhCommitPair){comparison->before->id, comparison->after->id},
                               after->dataset->machine, after->name);
}

static bool has_metric(const PhOutcome *outcome, const char *metric)
{
    for (size_t i = 0; i < outcome->metric_count; i++)
        if (g_str_equal(outcome->metrics[i].comparison.metric, metric))
            return true;
    return false;
}

/* The experiment's metrics, in its order, and then the pair's others. */
static const PhMetricComparison *merge_metrics(PhArena *arena, const PhOutcome *outcome,
                                               PhComparison *comparison)
{
    GArray *metrics = g_array_new(FALSE, FALSE, sizeof(PhMetricComparison));
    for (size_t i = 0; i < outcome->metric_count; i++)
        g_array_append_val(metrics, outcome->metrics[i].comparison);
    for (size_t i = 0; i < comparison->metric_count; i++)
        if (!has_metric(outcome, comparison->metrics[i].metric))
            g_array_append_val(metrics, comparison->metrics[i]);
    return ph_arena_take_array(arena, metrics, &comparison->metric_count);
}

static const PhMetricComparison *find_metric(const PhComparison *comparison, const char *metric)
{
    const PhMetricComparison *found = comparison->metrics;
    while (!g_str_equal(found->metric, metric))
        found++;
    return found;
}

/* From the measure of time that moved, else from the most precise one. */
static void set_time_ratio(PhComparedPair *pair, const PhOutcome *outcome)
{
    const PhTestedMetric *time = ph_outcome_deciding(outcome, PH_FAMILY_TIME);
    if (!time)
        return;
    if (!ph_status_has_moved(time->comparison.status))
        time = ph_outcome_narrowest(outcome);
    ph_set_time_ratio(pair, &time->comparison, &time->policy.traits);
}

void ph_overrule_pair(PhJudge *judge, PhComparedPair *pair)
{
    const PhRounds *rounds = rounds_of_pair(judge, pair);
    if (!rounds || pair->family_count == 0)
        return;
    const PhOutcome outcome = ph_judge_rounds(pair->pair.after.benchmark->dataset->request, rounds,
                                              PH_TEST_EVIDENCE_TOO, judge->arena);
    PhComparison *comparison = &pair->comparison;
    const PhCommitPair commits = {comparison->before ? comparison->before->id : NULL,
                                  comparison->after ? comparison->after->id : NULL};
    pair->pair.rounds = rounds;
    comparison->metrics = merge_metrics(judge->arena, &outcome, comparison);
    pair->deciding = pair->families;
    for (size_t i = 0; i < pair->family_count; i++) {
        PhComparedMetric *family = &pair->families[i];
        const PhTestedMetric *tested =
            ph_outcome_deciding(&outcome, family->after.series->policy.traits.family);
        family->result =
            find_metric(comparison, (tested ? &tested->comparison : family->result)->metric);
        if (tested) {
            family->test = (PhTest){commits, rounds, tested, PH_REPRODUCED};
            /* These describe the results that the experiment replaces. */
            family->runners = (PhRunners){0};
            family->dissent = (PhDissent){0};
        }
        if (family->result->status < pair->deciding->result->status)
            pair->deciding = family;
    }
    comparison->deciding = pair->deciding->result;
    comparison->status = comparison->deciding->status;
    set_time_ratio(pair, &outcome);
}

void ph_take_experiment(PhChange *change, const PhTest *test)
{
    const PhMetricComparison *result = &test->metric->comparison;
    PhFinding *finding = &change->finding;
    change->found_by = PH_BY_EXPERIMENT;
    change->test = *test;
    finding->metric = result->metric;
    finding->unit = result->unit;
    finding->status = result->status;
    finding->before = ph_number_to_double(result->before.centre);
    finding->after = ph_number_to_double(result->after.centre);
    finding->change_pct = result->change_pct;
    finding->remaining_pct = result->status == PH_STATUS_REGRESSION ? result->change_pct : NAN;
    finding->confirmed = true;
    finding->verified = PH_REPRODUCED;
    finding->interval = result->interval;
    const double reach = (result->interval.high_pct - result->interval.low_pct) / 200;
    change->noise = isfinite(reach) ? fabs(finding->before) * reach / INTERVAL_STANDARD_ERRORS : 0;
}

/* Changes */

typedef struct {
    const PhChange *change;
    const GPtrArray *change_points; /* of its benchmark */
} Surroundings;

/* The commits after a pair's first, up to its second. False unless the window has both in order. */
static bool find_span(const PhWindow *window, PhCommitPair pair, PhCommitSpan *span)
{
    const size_t before = ph_window_position_of_id(window, pair.before);
    *span = (PhCommitSpan){before + 1, ph_window_position_of_id(window, pair.after)};
    return span->last != PH_NOWHERE && before < span->last;
}

/* An experiment whose range holds another change too cannot say which of them it saw. */
static bool is_about(PhCommitPair pair, const void *data)
{
    const Surroundings *around = data;
    const PhChange *change = around->change;
    PhCommitSpan span;
    if (!find_span(window_of(change->benchmark), pair, &span) ||
        !ph_spans_overlap(span, change->suspects))
        return false;
    for (guint i = 0; i < around->change_points->len; i++) {
        const PhChange *other = around->change_points->pdata[i];
        if (other != change && g_str_equal(other->finding.family, change->finding.family) &&
            !ph_spans_overlap(other->place, change->place) && span.first <= other->place.first &&
            other->place.last <= span.last)
            return false;
    }
    return true;
}

static bool covers(const PhChange *change, const PhTest *test)
{
    PhCommitSpan span;
    return find_span(window_of(change->benchmark), test->pair, &span) &&
           span.first <= change->place.first && change->place.last <= span.last;
}

/*
 * Whether a change that an experiment found in part of a range is the range's own. A bisection of a
 * step has followed it there. Anything else must be able to account for half of it.
 */
static bool accounts_for(const PhChange *change, const PhTest *test)
{
    const PhInterval *interval = &test->metric->comparison.interval;
    const bool is_bisected = test->is_step && change->found_by != PH_BY_COMPARISON &&
                             change->finding.kind == PH_CHANGE_STEP;
    const double largest =
        fmax(fabs(log1p(interval->low_pct / 100)), fabs(log1p(interval->high_pct / 100)));
    return is_bisected || !(2 * largest < fabs(log1p(change->finding.change_pct / 100)));
}

static size_t length_of(const PhChange *change, const PhTest *test)
{
    PhCommitSpan span;
    find_span(window_of(change->benchmark), test->pair, &span);
    return span.last + 1 - span.first;
}

/* A change may occur on one machine only, so an experiment on another cannot dismiss it. */
static bool speaks_for(const PhChange *change, const PhTest *test)
{
    if (test->verification == PH_REPRODUCED)
        return covers(change, test) || accounts_for(change, test);
    return covers(change, test) && g_str_equal(test->rounds->machine, change->finding.machine);
}

/* The newest conclusive experiment decides. Of those that reproduce it, the narrowest is best. */
static const PhTest *choose_test(const PhChange *change, const GArray *tests)
{
    const PhTest *best = NULL;
    for (guint i = 0; i < tests->len; i++) {
        const PhTest *test = &g_array_index(tests, PhTest, i);
        if (!speaks_for(change, test))
            continue;
        const bool is_narrower = best && best->verification == PH_REPRODUCED &&
                                 test->verification == PH_REPRODUCED &&
                                 length_of(change, test) < length_of(change, best);
        if (!best || is_narrower ||
            (best->verification == PH_UNTESTED && test->verification != PH_UNTESTED))
            best = test;
    }
    return best;
}

static int64_t first_reproduced(const PhChange *change, const GArray *tests)
{
    int64_t first = INT64_MAX;
    for (guint i = 0; i < tests->len; i++) {
        const PhTest *test = &g_array_index(tests, PhTest, i);
        if (test->verification == PH_REPRODUCED && speaks_for(change, test))
            first = MIN(first, test->rounds->moment);
    }
    return first;
}

/* A step inside a merged branch is off the chain, and the change's place stays at the merge. */
static void move_to(PhChange *change, const PhTest *test)
{
    const PhWindow *window = window_of(change->benchmark);
    PhFinding *finding = &change->finding;
    PhCommitSpan span;
    change->test = *test;
    finding->interval = test->metric->comparison.interval;
    change->is_in_branch = !find_span(window, test->pair, &span);
    if (change->is_in_branch ||
        (span.first <= change->suspects.first && change->suspects.last <= span.last))
        return;
    finding->kind = PH_CHANGE_STEP;
    change->place = change->suspects = span;
    if (change->found_by == PH_BY_CHANGE_POINT)
        change->range = span;
    finding->previous = window->commits[span.first - 1];
    finding->commit = finding->earliest = finding->latest = window->commits[span.last];
}

static void follow_steps(PhJudge *judge, PhChange *change, PhCommitPair pair,
                         const PhHypothesis *hypothesis)
{
    g_autoptr(GArray) steps = ph_experiments_steps(judge->experiments, pair, hypothesis);
    for (guint i = 1; i < steps->len && accounts_for(change, &g_array_index(steps, PhTest, i)); i++)
        move_to(change, &g_array_index(steps, PhTest, i));
}

void ph_verify_change(PhJudge *judge, PhChange *change, const GPtrArray *change_points)
{
    PhFinding *finding = &change->finding;
    if (!judge->experiments || !finding->id || change->place.first > change->place.last)
        return;
    const PhHypothesis hypothesis = ph_hypothesis_of_finding(finding);
    if (change->found_by == PH_BY_EXPERIMENT) {
        follow_steps(judge, change, change->test.pair, &hypothesis);
        return;
    }
    g_autoptr(GArray) tests = ph_experiments_test(judge->experiments, &hypothesis, is_about,
                                                  &(Surroundings){change, change_points});
    const PhTest *test = choose_test(change, tests);
    if (!test)
        return;
    finding->verified = test->verification;
    finding->interval = test->metric->comparison.interval;
    if (test->verification != PH_REPRODUCED)
        return;
    finding->confirmed = true;
    change->reproduced = first_reproduced(change, tests);
    move_to(change, test);
    follow_steps(judge, change, test->pair, &hypothesis);
}
