/*
 * One list of changes, one acceptance rule, one gate.
 *
 * There are three statistical tests. Change-point detection finds the steps and drifts in a
 * history, but needs a few results after a step. A two-sample test compares two commits, however
 * short the history. A sequential test judges an experiment's rounds, and outranks both. All give a
 * PhChange. Each question below makes one list of them, in this order:
 *
 *   1. The changes are found, and stored experiments verify them. Acceptances play no part in this.
 *   2. Acceptance is applied to the list, once, and decides which changes fail.
 *   3. ph_gate() reads the exit status from the list, as the report reads its headline.
 *
 * A judge answers one question, inside the transaction that loaded the results. All that it gives
 * belongs to its arena.
 */
#pragma once

#include "perfhist/series.h"

/* Experiments */

/* One benchmark in an experiment. The k-th runs of the two sides were measured in one round. */
typedef struct {
    const char *benchmark, *machine;
    GPtrArray *before, *after; /* PhRun; a side that lacks the benchmark has none */
    size_t comparisons;        /* costs that were tested together, which share the error rate */
    const GPtrArray *before_profiles, *after_profiles; /* PhRun, taken afterwards; or NULL */
    int64_t moment; /* when the experiment was stored, in microseconds; else 0 */
} PhRounds;

typedef struct {
    PhMetricComparison comparison;
    PhPolicy policy;
} PhTestedMetric;

/* What the rounds say so far. */
typedef struct {
    const PhTestedMetric *metrics; /* the most direct costs first, and evidence last */
    size_t metric_count;
} PhOutcome;

typedef enum { PH_TEST_COSTS, PH_TEST_EVIDENCE_TOO } PhTestScope;

/* The result belongs to the arena, and borrows names from the runs. */
PhOutcome ph_judge_rounds(const PhRequest *request, const PhRounds *rounds, PhTestScope scope,
                          PhArena *arena);
/* The cost that speaks for a family, or with NULL for the benchmark; NULL if there is none. */
const PhTestedMetric *ph_outcome_deciding(const PhOutcome *outcome, const char *family);
/* The cost to watch as the rounds go on: the one that is known best. NULL if there is none. */
const PhTestedMetric *ph_outcome_narrowest(const PhOutcome *outcome);
/* Whether the experiment can stop, as more rounds are unlikely to change the benchmark's status. */
bool ph_outcome_is_settled(const PhOutcome *outcome);

/* A change that an experiment is to reproduce. */
typedef struct {
    const char *benchmark, *family, *metric;
    PhStatus status;   /* regression, improvement or changed */
    double change_pct; /* never NaN */
} PhHypothesis;

PhHypothesis ph_hypothesis_of_finding(const PhFinding *finding);
/* The change that a metric of the rounds showed. */
PhHypothesis ph_hypothesis_of(const PhRounds *rounds, const PhTestedMetric *metric);

typedef struct {
    PhVerification verification;
    const PhTestedMetric *metric; /* that shows it; NULL if the experiment has none that could */
    bool is_settled;              /* more rounds are unlikely to change the verification */
} PhReproduction;

PhReproduction ph_outcome_reproduces(const PhOutcome *outcome, const PhHypothesis *hypothesis);

typedef struct {
    const PhRounds *benchmarks;
    size_t benchmark_count;
    size_t failures; /* benchmarks and suites whose commands failed, and which are left out */
} PhExperimentResult;

/* Stored experiments */

typedef struct {
    const char *before, *after; /* full ids */
} PhCommitPair;

bool ph_commit_pair_equal(PhCommitPair a, PhCommitPair b);

typedef struct PhExperiments PhExperiments;

/*
 * It belongs to the arena, as do the rounds that it gives. Runs are read when a call needs them, in
 * the same transaction. A read that fails finds nothing, so end with ph_experiments_check().
 */
PhExperiments *ph_experiments_load(const PhRequest *request, PhArena *arena, GError **error);
bool ph_experiments_check(const PhExperiments *experiments, GError **error);

/* The PhCommitPair of each, newest first. */
GArray *ph_experiments_pairs(const PhExperiments *experiments);
/* The newest rounds on two commits, in either order, that can tell anything; or NULL. */
const PhRounds *ph_experiments_find(PhExperiments *experiments, PhCommitPair pair,
                                    const char *machine, const char *benchmark);
/* Those PhRounds for each machine and benchmark that the request selects. */
GArray *ph_experiments_between(PhExperiments *experiments, PhCommitPair pair);

/* What an experiment on two commits says of a hypothesis. */
typedef struct {
    PhCommitPair pair;
    const PhRounds *rounds; /* NULL if there is no such experiment */
    const PhTestedMetric *metric;
    PhVerification verification;
    bool is_step; /* of a bisection, after its first */
} PhTest;

/* A PhTest from each relevant experiment that measured the hypothesis's family, newest first. */
GArray *ph_experiments_test(PhExperiments *experiments, const PhHypothesis *hypothesis,
                            bool (*is_relevant)(PhCommitPair pair, const void *data),
                            const void *data);
/*
 * The experiment that reproduces a change on two commits, then each step of a bisection that
 * narrows it, as PhTest. It is empty if the change was not reproduced there.
 */
GArray *ph_experiments_steps(PhExperiments *experiments, PhCommitPair pair,
                             const PhHypothesis *hypothesis);

/* Changes */

/* The commits at positions `first` to `last` of a window. It is empty if `first` is the greater. */
typedef struct {
    size_t first, last;
} PhCommitSpan;

typedef enum { PH_BY_CHANGE_POINT, PH_BY_COMPARISON, PH_BY_EXPERIMENT } PhFoundBy;

/* Where an exact count and a time disagree, the one that did not decide. */
typedef struct {
    const char *metric; /* NULL if there is none */
    double change_pct;
} PhDissent;

/* One benchmark's change in one family of costs. */
typedef struct {
    PhFinding finding; /* without its chart and evidence; without an id if a side is not stored */
    PhFoundBy found_by;
    const PhBenchmark *benchmark; /* the spans are in its window */
    PhPoints before, after;       /* of the deciding metric: what the two levels rest on */
    PhCommitSpan place;           /* from after the finding's `previous` to its `commit` */
    PhCommitSpan suspects;        /* the same, widened to a 95% interval */
    PhCommitSpan range; /* where an acceptance counts: all between compared sides, or `suspects` */
    double noise;       /* one standard deviation, at the level before */
    int64_t reproduced; /* the moment of the first experiment that reproduced it; else 0 */
    double p_value;     /* of a change point */
    bool is_recent;     /* a change point whose results could still be a spike */
    bool is_compared;   /* a two-sample test shows it, so it need not wait for confirmation */
    const PhDecision *acceptance; /* the newest that `perfhist accept` gave for it; or NULL */
    PhTest test;          /* the narrowest experiment that shows it; without rounds if none does */
    bool is_in_branch;    /* that experiment lies in a branch, which was merged at `place` */
    bool is_exact;        /* a change point of an exact count */
    bool outweighs_count; /* a change point of a time that stands although a count disagrees */
    PhDissent dissent;
} PhChange;

/*
 * For each commit of a span that is not empty, whether it lies between two byte-identical builds,
 * and so is no suspect. The caller frees it.
 */
bool *ph_cleared_commits(const PhDataset *dataset, PhCommitSpan span);

/* Comparisons */

/* A benchmark's results at one commit. Without a benchmark, the side is missing. */
typedef struct {
    const PhBenchmark *benchmark;
    uint32_t position;
} PhSnapshot;

typedef struct {
    PhSnapshot before, after;
    size_t first_new; /* the first position in `after`'s window that is not in `before`'s history */
    bool is_missed;   /* `after` is missing although it was due, which no gate passes over */
    const PhRounds *rounds; /* an experiment on the two, which outranks their results; or NULL */
} PhPair;

/* The newer side's, or else the older's. */
const PhBenchmark *ph_pair_benchmark(const PhPair *pair);

/* What a comparison made of the runners that measured its sides. */
typedef struct {
    const char *job;                   /* that measured both, whose results alone count; or NULL */
    const char *older_cpu, *newer_cpu; /* NULL unless they kept the sides from being compared */
    bool are_aligned;                  /* the differences between CPU models were removed */
    double shared_noise;               /* that was removed, as in PhAdjustment */
} PhRunners;

/* One metric of a pair. A side that lacks it has no series. */
typedef struct {
    const PhMetricComparison *result;
    PhPoints before, after;
    PhChange *change; /* where it decides its family and moved; else NULL */
    PhTest test;      /* where an experiment gave the result; else without rounds */
    PhRunners runners;
    PhDissent dissent;
} PhComparedMetric;

typedef struct {
    PhComparison comparison; /* without its chart and evidence */
    PhPair pair;
    PhComparedMetric *families; /* the metric that decides each family that both sides have */
    size_t family_count;
    const PhComparedMetric *deciding;
    const PhRun *typical_before, *typical_after; /* of each side's own runs; NULL if missing */
    double time_ratio;      /* the newer side's time over the older's; NaN if there is none */
    const char *time_count; /* the exact count that the ratio is of; NULL for a measured time */
    bool lost_its_costs;    /* both sides have results, yet no cost in common, or no time */
} PhComparedPair;

/* The series of the newer side, or else of the older. */
const PhSeries *ph_compared_series(const PhComparedMetric *metric);

/* The questions */

typedef struct PhJudge PhJudge;

/* `acceptances` holds a PhDecision for each in force, oldest first. Only `arena` is required. */
PhJudge *ph_judge_new(PhArena *arena, const GArray *acceptances, PhExperiments *experiments);

/* A series as it is judged, without its runners' effects; NULL if it makes no findings. */
const PhObservations *ph_judge_observations(PhJudge *judge, const PhSeries *series);

/* The levels of a series; NULL if the question did not need them. */
const PhFit *ph_judge_fit_if_made(const PhJudge *judge, const PhSeries *series);
const PhFit *ph_judge_fit(PhJudge *judge, const PhSeries *series);

typedef struct {
    GPtrArray *changes;              /* PhChange */
    GPtrArray *pairs;                /* PhComparedPair, by machine */
    const GPtrArray *with_baselines; /* of a range, the pairs of ph_judge_commit(); else NULL */
} PhJudgement;

/* One side of a comparison. The two sides' datasets are paired in their order. */
typedef struct {
    const PhResults *results;
    size_t position;
    const char *benchmark; /* just this one; or NULL */
    bool is_revision;      /* as opposed to a file or a benchmark, which pair with any name */
} PhResultsAt;

/* Each benchmark at the newest commit against those before it, and the changes that are news. */
bool ph_judge_commit(PhJudge *judge, const PhResults *results, PhJudgement *judgement,
                     GError **error);

/*
 * The changes from position `start` on, with those of ph_judge_commit(). Its pairs are the end
 * against `from`, or with NULL against each benchmark's first level.
 */
bool ph_judge_range(PhJudge *judge, const PhResults *results, size_t start, const PhResultsAt *from,
                    PhJudgement *judgement, GError **error);

/* `after` against `before`, which may be NULL. `first_new` is as in PhPair. */
bool ph_judge_sides(PhJudge *judge, const PhResultsAt *before, const PhResultsAt *after,
                    size_t first_new, PhJudgement *judgement, GError **error);

/* Adds to a judgement pairs (PhPair) that come with their rounds. */
bool ph_judge_tested_pairs(PhJudge *judge, const GArray *pairs, PhJudgement *judgement,
                           GError **error);

/*
 * One metric's comparison as a change, whether or not it moved. If both sides are stored it has an
 * id, and is placed at the step that makes up most of it, where the history shows one.
 */
PhChange *ph_locate_comparison(PhJudge *judge, const PhPair *pair, const PhComparedMetric *metric);

/* Keeps, of a range's changes, the open regressions that the newest results first confirmed. */
void ph_keep_newly_confirmed(PhJudge *judge, const PhResults *results, GPtrArray *changes);

/* Where a benchmark stands at the newest commit that was loaded. */
typedef enum {
    PH_PRESENT,
    PH_MISSED,  /* it was measured just before */
    PH_PAUSED,  /* it is measured now and then, and has had a longer pause than this */
    PH_RETIRED, /* it has been away for longer than ever before */
} PhPresence;

PhPresence ph_presence(const PhBenchmark *benchmark);

/* Ids */

#define PH_ID_DIGITS 8

/* What an id is made from. */
typedef struct {
    const char *machine, *benchmark, *family, *commit;
} PhChangeName;

/* A comparison's id is its newer side's, followed by ph_older_side_id(). */
typedef struct {
    char text[PH_ID_DIGITS + 1];
} PhChangeId;

PhChangeId ph_change_id(const PhChangeName *name);
PhChangeId ph_older_side_id(const char *commit);

/* The change point that had this id before more results shifted it; or NULL. */
const PhChange *ph_change_by_former_id(const GPtrArray *changes, const char *id);

/* The decision that accepts a change under the id `target`. */
PhDecision ph_change_acceptance(const PhChange *change, const char *target, const char *note);

/* The limit that a commit message needs to accept the change, with room for noise. */
double ph_change_limit_pct(const PhChange *change);

/* The gate */

/* What the gate needs to know of the question. */
typedef struct {
    const PhRequest *request;
    const PhEnd *from, *to; /* `from` is NULL unless it is a side of a comparison */
    const char *unjudged;   /* why no gate can pass, whatever the results; or NULL */
    bool names_machines;
    bool ignores_budgets; /* only some of the changes were asked about */
} PhGateQuestion;

/*
 * Gives each pair's comparison its id, acceptance, budgets and reasons, from the changes, which
 * must be sorted worst first.
 */
PhGate ph_gate(PhArena *arena, const PhGateQuestion *question, const PhJudgement *judgement);
