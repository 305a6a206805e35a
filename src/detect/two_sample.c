/*
 * Compares two commits by Student's t test. The noise comes from the first source that has enough
 * degrees of freedom: the history, several batches, the runs in a batch, or a harness's own
 * repeats.
 */
#include "fit.h"
#include "t_test.h"

/* For a spread that does not say how many repeats it sums up: as few as anyone takes. */
#define ASSUMED_REPEATS 3
/* The variance of a median over that of a mean. */
#define MEDIAN_VARIANCE G_PI_2

/*
 * The smallest moves of a history are those between runners of one kind. For Gaussian noise, this
 * quantile of the moves is so many standard deviations.
 */
#define QUIET_QUANTILE 0.25
#define QUIET_MOVE_IN_DEVIATIONS 0.45
/* On one runner, two batches or two single runs seldom vary more. The excess is the runners'. */
#define MAX_BATCH_NOISE 0.02
#define MAX_SINGLE_RUN_NOISE 0.04

static PhTransform transform_for(const PhTwoSamples *samples)
{
    PhTransform transform = {0};
    ph_transform_cover(&transform, samples->before.history, samples->before.length);
    ph_transform_cover(&transform, samples->before.runs, samples->before.run_count);
    ph_transform_cover(&transform, samples->after.history, samples->after.length);
    ph_transform_cover(&transform, samples->after.runs, samples->after.run_count);
    return transform;
}

/* ---- Noise from within a batch ---- */

/* A side that knows its centre, and nothing of its noise. */
static PhTestSide side_at(double value, size_t points, PhTransform transform)
{
    return (PhTestSide){ph_transform_apply(transform, value), value, points, 1};
}

static void learn_from_runs(PhTestSide *side, const PhSample *sample, PhTransform transform)
{
    if (sample->run_count < 2)
        return;
    g_autoptr(PhModel) runs = ph_model_new(sample->runs, sample->run_count, transform);
    ph_noise_measure(runs);
    side->weight = sample->run_count / MEDIAN_VARIANCE;
    side->variance = ph_summarize(runs, 0, sample->run_count).variance;
    side->degrees_of_freedom = runs->noise.degrees_of_freedom;
}

static void learn_from_repeats(PhTestSide *side, const PhSample *sample, PhTransform transform)
{
    if (sample->deviation <= 0)
        return;
    const unsigned repeats = sample->repeats > 0 ? sample->repeats : ASSUMED_REPEATS;
    const double unit = transform.linear ? transform.largest : side->value;
    side->weight = repeats;
    side->variance = fmin(ph_square(sample->deviation / unit), FLT_MAX);
    side->degrees_of_freedom = repeats - 1;
}

/* Gives the sides the noise of their runs, or else of their repeats, and says which. */
static PhNoiseSource learn_within_batches(PhTTest *sides)
{
    PhTTest by_runs = *sides;
    learn_from_runs(&by_runs.before, &sides->samples->before, sides->transform);
    learn_from_runs(&by_runs.after, &sides->samples->after, sides->transform);
    if (ph_t_degrees_of_freedom(&by_runs) >= PH_MIN_DEGREES_OF_FREEDOM) {
        *sides = by_runs;
        return PH_NOISE_RUNS;
    }
    learn_from_repeats(&sides->before, &sides->samples->before, sides->transform);
    learn_from_repeats(&sides->after, &sides->samples->after, sides->transform);
    return ph_t_degrees_of_freedom(sides) >= PH_MIN_DEGREES_OF_FREEDOM ? PH_NOISE_REPEATS
                                                                       : PH_NOISE_UNKNOWN;
}

static PhDifference without_noise(const PhTTest *sides, PhNoiseSource source, double noise)
{
    return (PhDifference){source,
                          {sides->before.value, noise, sides->before.points},
                          {sides->after.value, noise, sides->after.points},
                          noise};
}

static PhDifference judge_within_batches(PhTTest sides)
{
    const PhNoiseSource source = learn_within_batches(&sides);
    return source == PH_NOISE_UNKNOWN
               ? without_noise(&sides, source, NAN)
               : ph_t_conclude(&sides, source, ph_t_least_size(&sides, 1, 0));
}

/* ---- Exact counts ---- */

/* The largest distance between a side's runs. */
static double range_of_runs(const PhSample *sample)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < sample->run_count; i++) {
        lowest = fmin(lowest, sample->runs[i]);
        highest = fmax(highest, sample->runs[i]);
    }
    return fmax(highest - lowest, 0);
}

/* The side's own median once flicker is removed, with the `later` points to show it as such. */
static double steady_median(const PhSample *sample, const PhSample *later, size_t newer)
{
    const bool is_held = newer > 0 && newer + sample->batches <= later->length;
    const PhSample *whole = is_held ? later : sample;
    const size_t end = whole->length - (is_held ? newer : 0);
    g_autofree double *steady = ph_without_flicker(whole->history, whole->length);
    return ph_median(steady + end - sample->batches, sample->batches);
}

/* False if the count is seen to vary, so that it has to be judged by its noise. */
static bool judge_exactly(const PhTTest *sides, PhDifference *difference)
{
    const PhSample *before = &sides->samples->before;
    const PhSample *after = &sides->samples->after;
    const PhRepeatability older = ph_repeatability(before->history, before->length);
    const PhRepeatability newer = ph_repeatability(after->history, after->length);
    if (older.varies || newer.varies)
        return false;
    const double change = sides->after.value - sides->before.value;
    const double steady_change =
        steady_median(after, after, 0) -
        steady_median(before, after, sides->samples->diverged ? 0 : sides->samples->newer);
    *difference = without_noise(sides, PH_NOISE_DETERMINISTIC, 0);
    difference->detectable = fmax(fmax(older.jitter, newer.jitter) * fabs(sides->before.value),
                                  fmax(range_of_runs(before), range_of_runs(after)));
    if (fabs(steady_change) <= difference->detectable)
        difference->detectable = fmax(difference->detectable, fabs(change));
    difference->differs = fabs(change) > difference->detectable;
    return true;
}

/* ---- Choosing the evidence ---- */

PhDifference ph_detect_difference(const PhTwoSamples *samples)
{
    const PhSample *before = &samples->before;
    const PhSample *after = &samples->after;
    g_assert(before->batches > 0 && before->batches <= before->length);
    g_assert(after->batches > 0 && after->batches <= after->length);
    const PhTransform transform = transform_for(samples);
    const PhTTest own = {samples, transform,
                         side_at(ph_own_median(before), before->batches, transform),
                         side_at(ph_own_median(after), after->batches, transform)};
    PhDifference difference;
    if (samples->deterministic && judge_exactly(&own, &difference))
        return difference;
    return ph_judge_by_history(samples, transform, &difference) ? difference
                                                                : judge_within_batches(own);
}

/* The standard deviation between batches on one runner, from a history of at least two points. */
static double noise_on_one_runner(const PhSample *sample, PhTransform transform)
{
    g_autofree double *moves = g_new(double, sample->length - 1);
    for (size_t i = 1; i < sample->length; i++)
        moves[i - 1] = fabs(ph_transform_apply(transform, sample->history[i]) -
                            ph_transform_apply(transform, sample->history[i - 1]));
    return ph_quantile(moves, sample->length - 1, QUIET_QUANTILE) / QUIET_MOVE_IN_DEVIATIONS;
}

PhDifference ph_detect_difference_in_job(const PhTwoSamples *samples)
{
    const PhSample *before = &samples->before;
    const PhSample *after = &samples->after;
    g_assert(before->run_count > 0 && after->run_count > 0);
    const PhTransform transform = transform_for(samples);
    PhTTest sides = {samples, transform,
                     side_at(ph_median(before->runs, before->run_count), 1, transform),
                     side_at(ph_median(after->runs, after->run_count), 1, transform)};
    PhDifference within;
    if (samples->deterministic && judge_exactly(&sides, &within))
        return within;
    within = judge_within_batches(sides);
    if (before->length < PH_ENOUGH_POINTS)
        return within;

    /* Runs in one batch are correlated, so they understate the noise between two batches. */
    double noise = noise_on_one_runner(before, transform);
    if (samples->spikes.common == 0) /* else the runners' part is gone already */
        noise =
            fmin(noise, within.source == PH_NOISE_UNKNOWN ? MAX_SINGLE_RUN_NOISE : MAX_BATCH_NOISE);
    sides.before.variance = ph_square(noise);
    sides.before.degrees_of_freedom = before->length - 1;
    const PhDifference between =
        ph_t_conclude(&sides, PH_NOISE_HISTORY, ph_t_least_size(&sides, 1, PH_MIN_HISTORY_T));
    const bool is_stricter =
        between.differs == within.differs ? between.detectable > within.detectable : within.differs;
    return within.source == PH_NOISE_UNKNOWN || is_stricter ? between : within;
}
