/* What the files of this module offer each other. */
#pragma once

#include "perfhist/judge.h"

struct PhJudge {
    PhArena *arena;
    PhExperiments *experiments; /* or NULL */
    GHashTable *acceptances;    /* a machine and benchmark to a GPtrArray of their PhDecision */
    GHashTable *trailers;       /* a window to a GArray of those in its commits */
    GHashTable *observations;   /* a dataset to a table of its series' PhObservations */
    GHashTable *joined;         /* the same, appended to the dataset that it is compared with */
    GHashTable *shifts;         /* whether most of a machine's benchmarks step at a commit */
    GHashTable *fits;           /* PhFit, by series */
    GHashTable *change_points;  /* a GPtrArray of PhChange, by benchmark */
};

/* change.c */

/* A change with its names, levels and status. The caller places it. */
PhChange *ph_change_new(PhArena *arena, PhFoundBy found_by, const PhPoints *before,
                        const PhPoints *after);
/* A comparison of one metric as a change over all the commits between its sides, with no id. */
PhChange *ph_change_of_comparison(PhArena *arena, const PhPair *pair,
                                  const PhComparedMetric *metric);
/* Sets the finding's levels and size from the two sides'. */
void ph_change_set_levels(PhChange *change);
/* The commits after one point of a series, up to a later point. */
PhCommitSpan ph_span_of_points(const PhSeries *series, size_t previous, size_t last);
bool ph_spans_overlap(PhCommitSpan a, PhCommitSpan b);
/* The benchmark's results from the end of one span to the start of the other; 0 if they overlap. */
size_t ph_results_between(const PhBenchmark *benchmark, PhCommitSpan a, PhCommitSpan b);
/* How many results a step could move by as more of them come. */
size_t ph_change_reach(const PhChange *change);
/* Whether it is a step at the newest result, or one too recent to be told from a spike. */
bool ph_change_is_news(const PhChange *change);
/* The step's size in standard deviations. */
double ph_change_effect_size(const PhChange *change);
/*
 * The change points, other than improvements, of a family at a span: those that overlap it, or
 * else the nearest that could have been placed there.
 */
GPtrArray *ph_changes_at(const GPtrArray *changes, const char *family, PhCommitSpan span);
/* Whether results that came later could have moved the step from `position` to where it is. */
bool ph_was_moved_from(const PhChange *change, size_t position);

/* builds.c */

/* Moves a change point off commits that left the build as it was, or else sets `same_build`. */
void ph_place_by_builds(PhChange *change);
/* Narrows a step to the commits, measured or not, that changed the build. It keeps its id. */
void ph_narrow_by_builds(PhChange *change);
bool ph_compares_one_build(const PhChange *change);

/* change_id.c */

const char *ph_change_point_id(PhArena *arena, const PhChange *change);
/* Two metrics of a family can change at one commit, as when a drift ends where a step begins. */
void ph_make_ids_unique(PhArena *arena, const GPtrArray *change_points);
/* `names_older_side` makes the long id, which `perfhist accept` can trace to both sides. */
const char *ph_comparison_id(PhArena *arena, const PhChange *change, const PhPair *pair,
                             bool names_older_side);
/* NULL if there is none. */
PhChange *ph_change_with_id(const GPtrArray *changes, const char *id);
/* The id that an accepted change has under its machine's and benchmark's current names. */
const char *ph_id_after_renames(PhArena *arena, const PhDecision *decision, const PhWindow *window);

/* observations.c */

/* A series followed by what is new in its namesake from another dataset; or NULL. */
const PhObservations *ph_joined_observations(PhJudge *judge, const PhSeries *older,
                                             const PhSeries *newer);

/* exact_counts.c */

/* Takes from one family's changes those that the other kind of evidence explains or overrules. */
void ph_weigh_against_counts(PhJudge *judge, GPtrArray *times, GPtrArray *counts);
/* Whether the change points between the sides let a time that moved decide against a count. */
bool ph_time_outweighs_count(PhJudge *judge, const PhPair *pair, const PhComparedMetric *time);

/* changepoints.c */

/* One benchmark's change points, in no particular order. They are found once. */
GPtrArray *ph_change_points(PhJudge *judge, const PhBenchmark *benchmark);
/* Finds those of every benchmark, and confirms only as many as the false discovery rate allows. */
void ph_confirm_change_points(PhJudge *judge, const PhDataset *dataset);
/* Cuts a drift to its part from `start` on. False if nothing worth reporting lies there. */
bool ph_clip_change_point(PhJudge *judge, PhChange *change, size_t start);

/* recovery.c */

/* Says what the series' other changes make of a regression: what remains, and what it ends. */
void ph_follow_regression(PhChange *change, const PhFit *fit);

/* baseline.c: each adds PhPair to `pairs`. */

void ph_pair_with_baselines(PhJudge *judge, const PhDataset *dataset, GArray *pairs);
void ph_pair_range_ends(PhJudge *judge, const PhDataset *dataset, size_t start,
                        const PhDataset *from, size_t from_position, GArray *pairs);
void ph_pair_sides(const PhResultsAt *before, const PhResultsAt *after, size_t first_new,
                   GArray *pairs);

/* compare_metric.c */

/* The runs at one side's own commit. */
typedef struct {
    GPtrArray *runs;    /* NULL where the side is missing */
    GHashTable *values; /* from ph_values_by_metric() */
} PhSideRuns;

/* The side's own points of a metric; no series if it has none. */
PhPoints ph_own_points(const PhSnapshot *snapshot, const PhSeries *like);

/* If one job measured both sides, narrows them to its batches and gives its name; else NULL. */
const char *ph_narrow_to_job(PhPoints *before, PhPoints *after);

/* `metric` comes with each side's own points, and leaves with those that its centre rests on. */
PhMetricComparison ph_compare_metric(PhJudge *judge, PhComparedMetric *metric,
                                     const PhSideRuns *before, const PhSideRuns *after,
                                     size_t first_new, size_t comparisons);

/* compare_benchmark.c */

/* NULL for a side that is missing or is a file. */
const PhCommit *ph_snapshot_commit(const PhSnapshot *snapshot);
/* Makes one measure of time the pair's part in the report's overall change. */
void ph_set_time_ratio(PhComparedPair *pair, const PhMetricComparison *time,
                       const PhTraits *traits);
/* Tests the pairs together, which allows for their number. Gives PhComparedPair, or NULL. */
GPtrArray *ph_compare_pairs(PhJudge *judge, const GArray *pairs, GError **error);

/* verify.c */

/* Replaces the results of each family that an experiment on the pair's two commits tested. */
void ph_overrule_pair(PhJudge *judge, PhComparedPair *pair);
/* Makes a comparison's change the experiment's own. */
void ph_take_experiment(PhChange *change, const PhTest *test);
/* Confirms, dismisses or narrows a change that has its id. `change_points` are its benchmark's. */
void ph_verify_change(PhJudge *judge, PhChange *change, const GPtrArray *change_points);

/* accept.c */

void ph_index_acceptances(PhJudge *judge, const GArray *acceptances);
/* Applies the rule to a benchmark's change points, and to `compared`, its other changes. */
void ph_apply_acceptances(PhJudge *judge, const PhBenchmark *benchmark, GPtrArray *change_points,
                          GPtrArray *compared);
/* Whether a change is no larger than another, allowing for the error in either estimate. */
bool ph_is_within_size_of(const PhChange *change, const PhChange *other);

/* budget.c */

/* Sets each comparison's `over_budget`. Gives a budget whose metric was not measured, or NULL. */
const PhRule *ph_check_budgets(PhArena *arena, const PhRequest *request, const GPtrArray *pairs);
