/* What a bisection starts from: findings, or whatever an experiment finds in a range. */
#include "bisection.h"
#include "experiment.h"

#include "perfhist/text.h"

/* NULL if none gives the benchmark. */
static const PhWorkload *workload_of(const PhMeasureSettings *settings, const char *benchmark)
{
    for (size_t i = 0; i < settings->workload_count; i++)
        if (ph_workload_gives(&settings->workloads[i], benchmark))
            return &settings->workloads[i];
    return NULL;
}

/* Findings */

/* The chart's first point at a commit. */
static size_t point_of(const PhChart *chart, const PhCommit *commit, size_t otherwise)
{
    for (size_t i = 0; commit && i < chart->count; i++)
        if (chart->chain[chart->positions[i]] == commit)
            return i;
    return otherwise;
}

/* The commits around a finding, with how far each lies outside its own two. */
typedef struct {
    PhCommitPair ends;
    size_t earlier, later;
} Bracket;

/* A history may have placed a step a few results early or late, so the ends allow for that. */
static void widen(Bracket *bracket, const PhFinding *finding)
{
    const PhChart *chart = finding->chart;
    if (!chart || finding->verified == PH_REPRODUCED || finding->kind != PH_CHANGE_STEP)
        return;
    const size_t earliest = point_of(chart, finding->earliest, finding->point);
    const size_t first = chart->positions[MIN(MAX(earliest, 1) - 1, finding->previous_point)];
    const size_t last =
        chart->positions[MAX(point_of(chart, finding->latest, finding->point), finding->point)];
    if (chart->positions[finding->previous_point] - first > bracket->earlier) {
        bracket->earlier = chart->positions[finding->previous_point] - first;
        bracket->ends.before = chart->chain[first]->id;
    }
    if (last - chart->positions[finding->point] > bracket->later) {
        bracket->later = last - chart->positions[finding->point];
        bracket->ends.after = chart->chain[last]->id;
    }
}

/* The findings of one event get the same ends, so that one bisection serves them all. */
static PhCommitPair ends_of(const PhFinding *finding, const PhFinding *const *findings,
                            size_t count)
{
    const PhCommitPair own = {finding->previous->id, finding->commit->id};
    Bracket bracket = {own};
    for (size_t i = 0; i < count && finding->verified != PH_REPRODUCED; i++)
        if (ph_commit_pair_equal(
                own, (PhCommitPair){findings[i]->previous->id, findings[i]->commit->id}))
            widen(&bracket, findings[i]);
    return bracket.ends;
}

/* Why a finding cannot be bisected here; NULL if it can. */
static const char *obstacle(const PhExperimentPlan *plan, const PhTarget *target, PhCommitPair ends)
{
    if (!target->workload)
        return "no [benchmark] or [suite] in the settings gives it";
    if (g_str_equal(ends.before, ends.after))
        return "it began between two results of one commit, so the code did not cause it";
    if (!ph_text_is_full_id(ends.before) || !ph_text_is_full_id(ends.after))
        return "its results are stored under labels, and not under git's commits";
    g_autofree char *base = ph_git_merge_base(plan->request->git, ends.before, ends.after);
    return g_strcmp0(base, ends.before) == 0
               ? NULL
               : "this clone lacks its commits; try `git fetch --unshallow`";
}

bool ph_bisect_findings(const PhExperimentPlan *plan, const PhFinding *const *findings,
                        size_t count, size_t *failures, GError **error)
{
    g_autoptr(PhArena) arena = ph_arena_new();
    PhBisection *bisection = ph_bisection_new(plan, arena, error);
    for (size_t i = 0; bisection && i < count; i++) {
        const PhFinding *finding = findings[i];
        const PhTarget target = {ph_hypothesis_of_finding(finding),
                                 workload_of(plan->settings, finding->benchmark), finding->machine};
        const PhCommitPair ends = ends_of(finding, findings, count);
        const char *reason = obstacle(plan, &target, ends);
        if (reason)
            ph_warn(plan->request->warnings, "cannot bisect finding %s, of %s: %s", finding->id,
                    finding->benchmark, reason);
        else if (!ph_bisection_add(bisection, ends, target, error))
            return false;
        *failures += reason != NULL;
    }
    return bisection && ph_bisection_run(bisection, failures, error);
}

/* A range */

/* A family of a benchmark that moved between the ends. */
typedef struct {
    const PhRounds *rounds;
    const PhTestedMetric *metric;
} Move;

/* Gives the Move of each family that has the worst status: the regressions, if there are any. */
static GArray *worst_moves(const PhRequest *request, const PhExperimentResult *result,
                           PhArena *arena)
{
    GArray *moves = g_array_new(FALSE, FALSE, sizeof(Move));
    PhStatus worst = PH_STATUS_IMPROVEMENT;
    for (size_t i = 0; i < result->benchmark_count; i++) {
        const PhOutcome outcome =
            ph_judge_rounds(request, &result->benchmarks[i], PH_TEST_COSTS, arena);
        for (size_t j = 0; j < outcome.metric_count; j++) {
            const Move move = {&result->benchmarks[i], &outcome.metrics[j]};
            const PhStatus status = move.metric->comparison.status;
            if (status > worst ||
                move.metric != ph_outcome_deciding(&outcome, move.metric->policy.traits.family))
                continue;
            if (status < worst)
                g_array_set_size(moves, 0);
            worst = status;
            g_array_append_val(moves, move);
        }
    }
    return moves;
}

bool ph_bisect_range(const PhExperimentPlan *plan, PhCommitPair ends, PhArena *arena,
                     PhExperimentResult *result, GError **error)
{
    PhBisection *bisection = ph_bisection_new(plan, arena, error);
    PhBuild builds[2];
    if (!bisection || !ph_bisection_build_ends(bisection, ends, builds, error) ||
        !ph_compare_builds(plan, builds, false, arena, result, error))
        return false;
    g_autoptr(GArray) moves = worst_moves(plan->request, result, arena);
    for (guint i = 0; i < moves->len; i++) {
        const Move *move = &g_array_index(moves, Move, i);
        const PhRounds *rounds = move->rounds;
        ph_tell_step(plan, "%s in %s: %s (%s)", rounds->benchmark,
                     ph_bisection_range_name(bisection, ends),
                     ph_status_name(move->metric->comparison.status),
                     ph_bisection_say_change(bisection, move->metric));
        const PhTarget target = {ph_hypothesis_of(rounds, move->metric),
                                 workload_of(plan->settings, rounds->benchmark), rounds->machine};
        if (!ph_bisection_add(bisection, ends, target, error))
            return false;
    }
    return ph_bisection_run(bisection, &result->failures, error);
}
