/*
 * Statistics that tell a change from noise, on plain arrays and without I/O. There are three tests:
 * change-point detection in one history, a two-sample test of two commits, and a sequential test of
 * an experiment's rounds. docs/detection.md explains the methods. Values must be finite and oldest
 * first, and may be zero or negative.
 */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* ---- Change points in a history ---- */

/* A segment of the fit. It is flat, except in a drift. */
typedef struct {
    size_t start, end;  /* points start to end - 1 */
    double first, last; /* the fitted value at each end */
    double noise;       /* one standard deviation, in the values' unit */
    bool compounds;     /* the drift adds a fixed percentage at each point, not a fixed amount */
} PhLevel;

/* The fitted value at a point from `start` to `end - 1`, which may lie between two results. */
static inline double ph_level_value(const PhLevel *level, double point)
{
    if (level->first == level->last || level->end - level->start < 2)
        return level->first;
    const double share = (point - (double)level->start) / (double)(level->end - 1 - level->start);
    return level->compounds ? pow(level->first, 1 - share) * pow(level->last, share)
                            : level->first * (1 - share) + level->last * share;
}

typedef enum { PH_CHANGE_STEP, PH_CHANGE_DRIFT } PhChangeKind;

typedef struct {
    PhChangeKind kind;
    size_t previous;      /* the last point before a step; where a drift starts */
    size_t index;         /* the first point after a step; where a drift ends */
    size_t start, end;    /* start..previous stand for "before", and index..end - 1 for "after" */
    double before, after; /* the levels */
    double noise;         /* one standard deviation, in the values' unit, at the level before */
    bool confirmed;       /* false while the newest points could still be a spike */
    double p_value;       /* corrected for the series' length; 0 if the change is beyond doubt */
    /* A 95% interval for `index`, which it includes. For a drift, previous + 1 to index. */
    size_t earliest, latest;
} PhChangePoint;

typedef struct {
    GArray *levels;  /* PhLevel, in order, covering every point */
    GArray *changes; /* PhChangePoint, in order */
    bool too_short;  /* too few points to know the noise: at most an obvious change is found */
    bool is_exact;   /* the series is an exact count, and each of its moves is a step */
} PhFit;

/*
 * Finds the changes that ph_observations_fit() finds in a series with nothing to adjust, however
 * small they are.
 */
PhFit *ph_detect_changes(const double *values, size_t count, bool deterministic);
void ph_fit_free(PhFit *fit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhFit, ph_fit_free)

/* The fitted value at one of the series' points. */
double ph_fit_value(const PhFit *fit, size_t point);

/*
 * The largest p-value to confirm so that the false discovery rate stays low, given the p-values of
 * all the changes found in `series_count` series. Reorders `p_values`.
 */
double ph_fdr_threshold(double *p_values, size_t count, size_t series_count);

/* ---- The runners behind a history ---- */

/* How far spikes may reach on a series' runners, in logarithms; 0 unless they share noise. */
typedef struct {
    double common; /* the spikes that some benchmark has every few weeks */
    double rare;   /* those that a lone new result has to exceed; at least `common` */
} PhSpikes;

/* What ph_observations_adjust() found. All of it is zero for a series that needed nothing. */
typedef struct {
    double *values;      /* without the runners' effects */
    double shared_noise; /* the standard deviation, in logarithms, of what the runs shared */
    double error;        /* in logarithms: a smaller change may come from the adjustment itself */
    PhSpikes spikes;
    bool *shared_steps; /* for each point, whether most series may have stepped there together */
} PhAdjustment;

/* One series, with what is known of how it was measured. */
typedef struct {
    const double *values;
    size_t count;
    /* A count that the same code repeats. Each move is a step, unless the count is seen to vary. */
    bool deterministic;
    const uint32_t
        *runs; /* the run of each point: series share a run if one runner measured them */
    const uint32_t *cpus; /* a number for each point's CPU model; NULL if there is only one */
    PhAdjustment adjusted;
} PhObservations;

/*
 * Sets `adjusted` in series of one metric on one machine, whose runs are numbered below
 * `run_count`. It removes the differences between CPU models and the noise that a run's series
 * share. A lasting change of all the series stays, and exact counts are never adjusted.
 */
void ph_observations_adjust(PhObservations *series, size_t count, size_t run_count);
void ph_adjustment_clear(PhAdjustment *adjustment);

/* The values to judge. */
static inline const double *ph_observations_values(const PhObservations *series)
{
    return series->adjusted.values ? series->adjusted.values : series->values;
}

/*
 * Finds the changes of at least `min_change`, a share of the level before. Smaller steps that add
 * up to that much are a drift. Only the last change can be unconfirmed.
 */
PhFit *ph_observations_fit(const PhObservations *series, double min_change);

/* ---- Two commits ---- */

/* Two commits are judged on at most this many points up to each. */
#define PH_HISTORY_WINDOW 100
/* Earlier spikes are sought among this many. */
#define PH_SPIKE_WINDOW 250

/* All that is known of one metric on one side of a comparison. */
typedef struct {
    const double *history; /* one point for each batch, ending with this side's own */
    size_t length;         /* at least `batches` */
    size_t batches;        /* this side's own points: at least 1 */
    const double *runs;    /* the values of the runs in its own batches */
    size_t run_count;
    double deviation;       /* of one repeat, where a run sums up several (perf stat -r); or 0 */
    unsigned repeats;       /* that such a run sums up; 0 if unknown */
    const double *measured; /* `history` before it was adjusted; NULL if it was not */
} PhSample;

typedef struct {
    PhSample before, after;
    size_t newer; /* the last points of after's history that before's history does not hold */
    bool deterministic;
    size_t comparisons;      /* the number of tests made together, this one included */
    PhSpikes spikes;         /* of the adjusted history */
    bool diverged;           /* the rest of after's history does not end with before's own points */
    double adjustment_error; /* as in PhAdjustment */
} PhTwoSamples;

/* Where the noise of a comparison came from, best first. */
typedef enum {
    PH_NOISE_HISTORY,
    PH_NOISE_BATCHES,
    PH_NOISE_RUNS,
    PH_NOISE_REPEATS,       /* the spread that perf stat -r or a harness printed */
    PH_NOISE_DETERMINISTIC, /* there is none */
    PH_NOISE_UNKNOWN,       /* so nothing can be said */
    PH_NOISE_EXPERIMENT,    /* alternating rounds, which ph_detect_paired() judges */
} PhNoiseSource;

typedef struct {
    double centre;
    double spread; /* one standard deviation, in the values' unit; NaN if unknown */
    size_t points; /* the centre is estimated from this many of the history's last points */
} PhEstimate;

typedef struct {
    PhNoiseSource source;
    /*
     * If the sides do not differ significantly, each centre is the median of that side's own
     * batches. Otherwise it is the mean of the side's last segment.
     */
    PhEstimate before, after;
    double detectable; /* the smallest significant change, in the values' unit; or NaN */
    bool differs;
} PhDifference;

/* Where the histories overlap, `newer` is 0 if `after` is the older side. */
PhDifference ph_detect_difference(const PhTwoSamples *samples);

/*
 * For two sides that one job measured on one runner, whose `runs` are that job's alone. The centres
 * are the medians of those runs, and the older side's history only informs the noise.
 */
PhDifference ph_detect_difference_in_job(const PhTwoSamples *samples);

/* ---- Experiments ---- */

/* One metric in an experiment: round i measured before[i] and after[i], in a random order. */
typedef struct {
    const double *before, *after;
    size_t rounds; /* at least 1 */
    bool deterministic;
} PhPairedSample;

/* In percent of `before`. An end that the rounds cannot bound yet is -100 or infinite. */
typedef struct {
    double change_pct, low_pct, high_pct;
} PhPairedChange;

/*
 * The change and its confidence interval. However often it is called as rounds are added, the
 * probability that any of the intervals misses the true change is at most `error_rate`. A
 * deterministic count that has not been seen to vary is known exactly after one round.
 */
PhPairedChange ph_detect_paired(const PhPairedSample *sample, double error_rate);

/* ---- Descriptive statistics ---- */

/* The median of at least one value. */
double ph_median(const double *values, size_t count);

/* The sample standard deviation; NaN for fewer than two values. */
double ph_standard_deviation(const double *values, size_t count);
