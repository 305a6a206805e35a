/*
 * Removes the runners' effects from series that were measured together.
 *
 * Each series is first fitted alone. What the runs share is estimated from the residuals of those
 * fits, and subtracted. A change that shows in the measured values is part of the fits and not of
 * the residuals, which is why a slowdown of every benchmark survives.
 */
#include "factors.h"
#include "fit.h"
#include "model.h"

/* Below this mean correlation between two series, removing the shared noise gains too little. */
#define MIN_CORRELATION 0.2
/* The correlation must also lie this many standard errors above zero. */
#define CORRELATION_Z 5.0

/*
 * Small changes of other series leak into the scores, and loadings change as runners are replaced.
 * So an adjusted level may be off by this share of the noise that was removed, up to a limit.
 */
#define ERROR_SHARE 0.3
#define MAX_ERROR 0.03

/* Spikes are measured by the size that some series reaches in this share of the runs. */
#define SPIKE_SHARE 0.03
/* Their tail is long, so its excess over Gaussian noise is extrapolated by this factor. */
#define SPIKE_EXTRAPOLATION 3.0
/* A lone result must also exceed, by a margin, the true spikes of this share of the runs. */
#define RARE_SPIKE_SHARE 0.01
#define RARE_SPIKE_MARGIN 2.5
/* In a run that disturbed most series, that margin grows by up to this factor. */
#define MAX_DISTURBANCE 2.5
/* Other benchmarks' spikes never excuse a tripling, whose logarithm this is. */
#define MAX_RARE_SPIKE 1.0986
/* A true spike lies this many times further out than Gaussian noise reaches. */
#define TRUE_SPIKE_FACTOR 1.5
/* A spike is a point's distance from the median of so many points to each side, and itself. */
#define SPIKE_NEIGHBOURS 2

void ph_adjustment_clear(PhAdjustment *adjustment)
{
    g_free(adjustment->values);
    g_free(adjustment->shared_steps);
    *adjustment = (PhAdjustment){0};
}

static double *values_to_adjust(PhObservations *series)
{
    if (!series->adjusted.values)
        series->adjusted.values = g_memdup2(series->values, series->count * sizeof(double));
    return series->adjusted.values;
}

/* Runners scale a time, so only noisy series with logarithms take part. */
static bool can_share_noise(const PhObservations *series)
{
    PhTransform transform = {0};
    ph_transform_cover(&transform, series->values, series->count);
    return series->count >= PH_ENOUGH_POINTS && !transform.linear && !series->deterministic;
}

/* ---- Whether noise is shared ---- */

/* Sums over the series of one run. */
typedef struct {
    double signs, count;
} Votes;

/*
 * A sign test on the moves from one point to the next, which needs no fit. For Gaussian noise the
 * mean product of two signs is asin(correlation) / (pi / 2).
 */
static bool move_together(const GPtrArray *members, size_t run_count)
{
    g_autofree Votes *votes = g_new0(Votes, run_count);
    for (guint j = 0; j < members->len; j++) {
        const PhObservations *series = members->pdata[j];
        const double *values = ph_observations_values(series);
        for (size_t i = 1; i < series->count; i++) {
            g_assert(series->runs[i] < run_count);
            votes[series->runs[i]].signs +=
                (values[i] > values[i - 1]) - (values[i] < values[i - 1]);
            votes[series->runs[i]].count += values[i] != values[i - 1];
        }
    }
    double products = 0;
    double pairs = 0;
    size_t runs = 0;
    for (size_t k = 0; k < run_count; k++) {
        const Votes *run = &votes[k];
        if (run->count < PH_SERIES_PER_FACTOR)
            continue;
        products += (ph_square(run->signs) - run->count) / 2;
        pairs += run->count * (run->count - 1) / 2;
        runs++;
    }
    return runs >= PH_ENOUGH_POINTS - 1 &&
           products / pairs > fmax(asin(MIN_CORRELATION) / G_PI_2, CORRELATION_Z / sqrt(pairs));
}

/* ---- Removing it ---- */

/* Counts, for each run, the series that it measured and those that may have stepped in it. */
typedef struct {
    size_t measured, stepped;
} Tally;

static PhFactorSeries fit_alone(const PhObservations *series, Tally *tallies)
{
    const double *values = ph_observations_values(series);
    g_autoptr(PhFit) fit = ph_detect_changes(values, series->count, false);
    PhFactorSeries alone = {series->runs, g_new(double, series->count), series->count};
    for (size_t i = 0; i < series->count; i++) {
        alone.residuals[i] = log(values[i]) - log(ph_fit_value(fit, i));
        tallies[series->runs[i]].measured++;
    }
    for (guint c = 0; c < fit->changes->len; c++) {
        const PhChangePoint *change = &g_array_index(fit->changes, PhChangePoint, c);
        for (size_t i = change->earliest; change->kind == PH_CHANGE_STEP && i <= change->latest;
             i++)
            tallies[series->runs[i]].stepped++;
    }
    return alone;
}

static void subtract(PhObservations *series, const PhFactorSeries *fitted, const PhScores *scores,
                     const Tally *tallies)
{
    double *values = values_to_adjust(series);
    series->adjusted.shared_steps = g_new(bool, series->count);
    double squares = 0;
    for (size_t i = 0; i < series->count; i++) {
        const uint32_t run = series->runs[i];
        const double shared = ph_factors_predict(fitted->loadings, &scores[run]);
        values[i] = CLAMP(values[i] * exp(-shared), DBL_TRUE_MIN, DBL_MAX);
        squares += ph_square(shared);
        series->adjusted.shared_steps[i] = 2 * tallies[run].stepped > tallies[run].measured;
    }
    series->adjusted.shared_noise = sqrt(squares / series->count);
    series->adjusted.error = fmin(ERROR_SHARE * series->adjusted.shared_noise, MAX_ERROR);
}

/*
 * A change of several series that is too small to show in their measured values ends up in the
 * scores. So each factor's scores are fitted like a series, and their changes are not subtracted.
 */
static void keep_changes_of_scores(PhScores *scores, size_t run_count)
{
    g_autofree double *series = g_new(double, run_count);
    for (int factor = 0; factor < PH_MAX_FACTORS; factor++) {
        size_t count = 0;
        for (size_t run = 0; run < run_count; run++)
            if (scores[run].of[factor] != 0)
                series[count++] = scores[run].of[factor];
        g_autoptr(PhFit) fit = ph_detect_changes(series, count, false);
        if (fit->changes->len == 0 || !g_array_index(fit->changes, PhChangePoint, 0).confirmed)
            continue;
        for (size_t run = 0, point = 0; run < run_count; run++)
            if (scores[run].of[factor] != 0)
                scores[run].of[factor] -= ph_fit_value(fit, point++);
    }
}

/* ---- The spikes that remain ---- */

/* The largest spike of each run, over all the series. */
typedef struct {
    double *relative; /* in standard deviations of its series */
    double *absolute; /* in logarithms, of the spikes that Gaussian noise does not explain */
    double gaussian;  /* what `relative` would reach in SPIKE_SHARE of the runs without spikes */
} RunSpikes;

static void note_spikes(const PhObservations *series, double deviation, RunSpikes *largest)
{
    const double *values = series->adjusted.values;
    for (size_t i = SPIKE_NEIGHBOURS; i + SPIKE_NEIGHBOURS < series->count; i++) {
        double near[2 * SPIKE_NEIGHBOURS + 1];
        memcpy(near, values + i - SPIKE_NEIGHBOURS, sizeof near);
        const double spike = fabs(log(values[i]) - log(ph_quantile(near, G_N_ELEMENTS(near), 0.5)));
        const uint32_t run = series->runs[i];
        largest->relative[run] = fmax(largest->relative[run], spike / deviation);
        if (spike > TRUE_SPIKE_FACTOR * largest->gaussian * deviation)
            largest->absolute[run] = fmax(largest->absolute[run], spike);
    }
}

/* How many times more than usual the series' newest moves disagree, as on an unusual runner. */
static double newest_disturbance(const GPtrArray *members, const PhFactorSeries *fitted)
{
    g_autofree double *moves = g_new(double, members->len);
    for (guint j = 0; j < members->len; j++) {
        const PhObservations *series = members->pdata[j];
        const double *newest = series->adjusted.values + series->count - 1;
        moves[j] =
            log(*newest) - log(ph_median(newest - (PH_ENOUGH_POINTS - 1), PH_ENOUGH_POINTS - 1));
    }
    const double common = ph_median(moves, members->len);
    for (guint j = 0; j < members->len; j++)
        moves[j] = fabs(moves[j] - common) / fitted[j].scale;
    return CLAMP(PH_MAD_TO_DEVIATION * ph_median(moves, members->len), 1, MAX_DISTURBANCE);
}

/*
 * One series is too short to show how far its rarest spikes reach, and a gate over many series
 * meets such spikes every few nights. So the series pool their spikes.
 */
static void pool_spikes(const GPtrArray *members, const PhFactorSeries *fitted, size_t run_count)
{
    g_autofree double *relative = g_new0(double, run_count);
    g_autofree double *absolute = g_new0(double, run_count);
    const double gaussian = ph_student_critical_value(SPIKE_SHARE / members->len, SIZE_MAX);
    for (guint j = 0; j < members->len; j++)
        note_spikes(members->pdata[j], fitted[j].scale, &(RunSpikes){relative, absolute, gaussian});
    size_t runs = 0;
    for (size_t run = 0; run < run_count; run++) {
        relative[runs] = relative[run];
        absolute[runs] = absolute[run];
        runs += relative[run] > 0;
    }
    const double seen = ph_quantile(relative, MAX(runs, 1), 1 - SPIKE_SHARE);
    const double deviations = gaussian + SPIKE_EXTRAPOLATION * fmax(seen - gaussian, 0);
    const double rare = RARE_SPIKE_MARGIN * newest_disturbance(members, fitted) *
                        ph_quantile(absolute, MAX(runs, 1), 1 - RARE_SPIKE_SHARE);
    for (guint j = 0; j < members->len; j++) {
        PhObservations *series = members->pdata[j];
        PhSpikes *spikes = &series->adjusted.spikes;
        spikes->common = deviations * fitted[j].scale;
        spikes->rare = fmax(spikes->common, fmin(rare, MAX_RARE_SPIKE));
    }
}

/* Any order will do that depends on the results alone. Series that tie are interchangeable. */
static int by_results(const void *left, const void *right)
{
    const PhObservations *a = *(PhObservations *const *)left;
    const PhObservations *b = *(PhObservations *const *)right;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    const int order =
        memcmp(ph_observations_values(a), ph_observations_values(b), a->count * sizeof *a->values);
    return order ? order : memcmp(a->runs, b->runs, a->count * sizeof *a->runs);
}

static void remove_shared_noise(const GPtrArray *members, size_t run_count)
{
    g_autofree Tally *tallies = g_new0(Tally, run_count);
    g_autofree PhFactorSeries *fitted = g_new(PhFactorSeries, members->len);
    for (guint j = 0; j < members->len; j++)
        fitted[j] = fit_alone(members->pdata[j], tallies);
    g_autofree PhScores *scores = ph_factors_fit(fitted, members->len, run_count);
    keep_changes_of_scores(scores, run_count);
    for (guint j = 0; j < members->len; j++) {
        PhObservations *series = members->pdata[j];
        subtract(series, &fitted[j], scores, tallies);
        g_free(fitted[j].residuals);
        /* With less noise, the offsets between CPU models can be measured better. */
        if (series->cpus)
            ph_cpus_align(series->adjusted.values, series->cpus, series->count);
    }
    pool_spikes(members, fitted, run_count);
}

void ph_observations_adjust(PhObservations *series, size_t count, size_t run_count)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        PhObservations *one = &series[i];
        g_assert(!one->adjusted.values);
        if (one->cpus && (!one->deterministic || ph_repeatability(one->values, one->count).varies))
            ph_cpus_align(values_to_adjust(one), one->cpus, one->count);
        if (can_share_noise(one))
            g_ptr_array_add(members, one);
    }
    /* Sums over the series round differently in another order, which can tip a threshold. */
    g_ptr_array_sort(members, by_results);
    if (move_together(members, run_count))
        remove_shared_noise(members, run_count);
}
