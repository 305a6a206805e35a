/*
 * Compares two commits in the noise of their history, or of their several batches. Each side is
 * estimated from its last level, and a brief one must also lie beyond the earlier spikes.
 */
#include "fit.h"
#include "t_test.h"

/*
 * A fit chose the best of many change points, so alpha is divided by one test for every so many
 * points, up to a limit (Bonferroni).
 */
#define POINTS_PER_TEST 2.0
#define MAX_TESTS 20
/* Well under PH_MIN_HISTORY_T, so that a point this near to its level is surely no change. */
#define ORDINARY_DEVIATIONS 2.5

/* A side of at most this many points must exceed earlier runs of spikes, and by this factor. */
#define BRIEF_POINTS 10
#define SPIKE_MARGIN 1.5
/* A spike lies at least this many standard deviations out. */
#define SPIKE_DEVIATIONS 4.5
/* On runners that share noise, several spikes in a row each reach this share of a common one. */
#define REPEATED_SPIKE_SHARE 0.2
/* An earlier excursion explains a new one of at least this share of its size. */
#define SIMILAR_SHARE (1.0 / 3)

static PhModel *model_of(const PhSample *sample, PhTransform transform)
{
    const size_t length = MIN(sample->length, MAX(sample->batches, PH_HISTORY_WINDOW));
    PhModel *model = ph_model_new(sample->history + sample->length - length, length, transform);
    if (length > sample->batches) /* one commit's batches cannot hold a step */
        ph_model_find_steps(model);
    else
        ph_noise_measure(model);
    return model;
}

/*
 * Whether the newer side only adds one ordinary point to a history of one level. That is the usual
 * case in a gate. The point cannot be a change, so the older side's model serves for both.
 */
static bool continues_level(const PhTwoSamples *samples, const PhModel *before, double point)
{
    const size_t count = before->series.count;
    return samples->newer == 1 && samples->after.batches == 1 && !samples->diverged &&
           before->segments->len == 1 && count >= PH_ENOUGH_POINTS &&
           fabs(point - ph_last_segment(before)->level) <=
               ORDINARY_DEVIATIONS * before->noise.deviation * before->series.scales[count - 1];
}

/* Whether the last points are outliers of a segment that is itself unconfirmed. */
static bool strays_from_new_level(const PhModel *model, size_t points)
{
    const size_t count = model->series.count;
    const PhSegment *last = ph_last_segment(model);
    const double distance = ph_summarize(model, count - points, count).centre -
                            ph_summarize(model, last->start, count).centre;
    return last->unconfirmed &&
           fabs(distance) > model->noise.limit * model->series.scales[count - 1];
}

/*
 * Estimates a side from its last segment, using at most the newest `fresh` points, so that history
 * which both sides hold is not counted twice.
 */
static PhTestSide history_side(const PhModel *model, size_t batches, size_t fresh)
{
    const size_t count = model->series.count;
    size_t length = count - ph_last_segment(model)->start;
    if (length > batches && strays_from_new_level(model, batches))
        length = batches;
    const size_t points = MIN(length, MAX(fresh, batches));
    const PhSegmentSummary summary = ph_summarize(model, count - points, count);
    return (PhTestSide){
        .centre = summary.centre,
        .value = summary.value,
        .points = points,
        .weight =
            ph_effective_sample_size(points, count > batches ? model->noise.autocorrelation : 0),
        .variance =
            (points == length ? summary : ph_summarize(model, count - length, count)).variance,
        .degrees_of_freedom =
            MIN(model->noise.degrees_of_freedom, MIN(MAX(fresh, batches), count) - 1),
    };
}

/*
 * The baseline's level as a model of later points sees it, where the baseline is point `at`. That
 * is its whole segment if it is an outlier there, and otherwise the segment up to the baseline.
 */
static PhSegmentSummary level_in_hindsight(const PhModel *later, size_t at)
{
    const PhSegment *segment = ph_last_segment(later);
    while (segment->start > at)
        segment--;
    const bool is_outlier = fabs(later->residuals[at]) > later->noise.limit;
    const bool has_company = at - segment->start >= PH_LASTING_POINTS;
    return ph_summarize(later, segment->start, is_outlier && !has_company ? segment->end : at + 1);
}

/* On runners that share noise, a level of a few points may be a run of spikes. */
static bool ends_on_spikes(const PhTwoSamples *samples, const PhModel *model)
{
    const PhSegment *last = ph_last_segment(model);
    return samples->spikes.common > 0 && model->segments->len > 1 &&
           last->end - last->start <= PH_SPIKE_POINTS;
}

/*
 * A baseline that ends on a few stray points has two possible levels: theirs, and the usual one.
 * The newer side has to differ from both, so this moves the older side to the nearer. It returns
 * false if the newer side lies between the two.
 */
static bool choose_baseline(PhTTest *sides, const PhModel *before, const PhModel *after)
{
    const size_t newer = sides->samples->newer;
    const PhSegment *last = ph_last_segment(before);
    PhSegmentSummary other;
    /* Without newer points the baseline is the later commit. A lone level has no rival. */
    if (newer == 0 || (before->segments->len == 1 && after->segments->len == 1 &&
                       before->series.count >= PH_ENOUGH_POINTS))
        return true;
    const bool has_hindsight = !sides->samples->diverged && newer < after->series.count;
    const bool may_be_stray = last->unconfirmed || ends_on_spikes(sides->samples, before);
    if (may_be_stray && (newer < PH_LASTING_POINTS || !has_hindsight))
        other = ph_summarize(before, last[-1].start, last->start);
    else if (has_hindsight)
        other = level_in_hindsight(after, after->series.count - 1 - newer);
    else
        return true;
    const double size = sides->after.centre - other.centre;
    if (fabs(other.centre - sides->before.centre) <= sqrt(other.variance))
        return true;
    const bool is_between = size * ph_t_size(sides) < 0;
    if (fabs(size) < fabs(ph_t_size(sides))) {
        sides->before.centre = other.centre;
        sides->before.value = other.value;
    }
    return !is_between;
}

/* How far all of `length` points lie beyond `level`, in the direction of `sign`. */
static double run_size(const double *points, size_t length, double level, double sign)
{
    double size = INFINITY;
    for (size_t i = 0; i < length; i++)
        size = MIN(size, copysign(1, sign) * (points[i] - level));
    return size;
}

/* The two highest of some runs of points, which do not overlap. */
typedef struct {
    double highest, second;
    size_t peak; /* where the highest starts */
} TopRuns;

static void rank_run(TopRuns *top, size_t start, size_t length, double size)
{
    const bool overlaps_peak = start - top->peak < length;
    if (size > top->highest)
        *top = (TopRuns){size, overlaps_peak ? top->second : top->highest, start};
    else if (!overlaps_peak)
        top->second = MAX(top->second, size);
}

/* The second highest run of `length` residuals in one direction. A lone spike is no pattern. */
static double usual_spike(const PhModel *history, size_t length, double sign)
{
    TopRuns top = {0};
    for (size_t start = 0; start + length <= history->series.count; start++)
        rank_run(&top, start, length, run_size(history->residuals + start, length, 0, sign));
    return top.second * history->series.scales[history->series.count - 1];
}

/* The excursions of `length` points in the older side's whole history that are not far above
 * `size`. */
static TopRuns similar_excursions(const PhTTest *sides, size_t length, double size)
{
    const PhSample *sample = &sides->samples->before;
    g_autofree double *points = g_new(double, sample->length);
    for (size_t i = 0; i < sample->length; i++)
        points[i] = ph_transform_apply(sides->transform, sample->history[i]);
    TopRuns top = {0};
    for (size_t start = 0; start + length < sample->length; start++) {
        const size_t first = start - MIN(start, BRIEF_POINTS);
        const size_t end = MIN(start + length + BRIEF_POINTS, sample->length);
        const double earlier = start > 0 ? ph_median(points + first, start - first) : NAN;
        const double later = ph_median(points + start + length, end - start - length);
        const double level = size > 0 ? fmax(earlier, later) : fmin(earlier, later);
        const double excursion = run_size(points + start, length, level, size);
        if (SIMILAR_SHARE * excursion <= fabs(size))
            rank_run(&top, start, length, excursion);
    }
    return top;
}

/* Raises `least` for a few new points, each of which must lie beyond the earlier spikes. */
static double above_spikes(const PhTTest *sides, double least)
{
    const size_t length = sides->after.points;
    const double size = ph_t_size(sides);
    const double deviation = ph_t_pooled_deviation(sides);
    const PhSpikes *pooled = &sides->samples->spikes;
    const PhSample *after = &sides->samples->after;
    double newest[PH_SPIKE_POINTS] = {0};
    for (size_t i = 0; i < length; i++)
        newest[i] =
            ph_transform_apply(sides->transform, after->history[after->length - length + i]);
    const double shortfall = fabs(size) - run_size(newest, length, sides->before.centre, size);
    if (pooled->common > 0) {
        const double repeated =
            fmax(REPEATED_SPIKE_SHARE * pooled->common, SPIKE_DEVIATIONS * deviation);
        least = fmax(least, (length == 1 ? pooled->rare : repeated) + shortfall);
    }
    if (fabs(size) <= least)
        return least; /* the search below is slow, and cannot change the verdict */
    const TopRuns own = similar_excursions(sides, length, size);
    const bool has_habit = pooled->common > 0 || own.second > SPIKE_DEVIATIONS * deviation;
    return has_habit ? fmax(least, SPIKE_MARGIN * own.highest + shortfall) : least;
}

static double least_size_in_history(const PhTTest *sides, const PhModel *before,
                                    const PhModel *after)
{
    const double tests = fmin(1 + ph_t_degrees_of_freedom(sides) / POINTS_PER_TEST, MAX_TESTS);
    double least =
        fmax(ph_t_least_size(sides, tests, PH_MIN_HISTORY_T), sides->samples->adjustment_error);
    const bool is_new_brief = sides->after.points <= sides->before.points;
    const size_t length = MIN(sides->after.points, sides->before.points);
    if (length <= BRIEF_POINTS)
        least = fmax(least, SPIKE_MARGIN *
                                usual_spike(is_new_brief ? before : after, length,
                                            is_new_brief ? ph_t_size(sides) : -ph_t_size(sides)));
    if (is_new_brief && length <= PH_SPIKE_POINTS)
        least = above_spikes(sides, least);
    return least;
}

/* A spike among a commit's batches must not show as a change that was not judged to be one. */
static void show_own_batches(PhDifference *difference, const PhTwoSamples *samples)
{
    const double before = ph_own_median(&samples->before);
    const double after = ph_own_median(&samples->after);
    if (difference->differs || fabs(after - before) > difference->detectable)
        return;
    difference->before = (PhEstimate){before, difference->before.spread, samples->before.batches};
    difference->after = (PhEstimate){after, difference->after.spread, samples->after.batches};
}

bool ph_judge_by_history(const PhTwoSamples *samples, PhTransform transform,
                         PhDifference *difference)
{
    g_autoptr(PhModel) before = model_of(&samples->before, transform);
    const PhTestSide older = history_side(before, samples->before.batches, samples->before.length);
    const double value = samples->after.history[samples->after.length - 1];
    const PhTestSide last = {ph_transform_apply(transform, value), value, 1, 1, older.variance};
    g_autoptr(PhModel) own_model =
        continues_level(samples, before, last.centre) ? NULL : model_of(&samples->after, transform);
    const PhModel *after = own_model ? own_model : before;
    /* Points that both histories hold are counted once: for `before`, unless it is the newer. */
    const bool reversed = samples->newer == 0;
    const size_t fresh = reversed ? samples->after.length : samples->newer;
    PhTTest sides = {samples, transform, older,
                     own_model ? history_side(after, samples->after.batches, fresh) : last};
    if (reversed && sides.before.degrees_of_freedom < sides.after.degrees_of_freedom)
        sides.before.degrees_of_freedom = 0;
    else if (reversed)
        sides.after.degrees_of_freedom = 0;
    if (ph_t_degrees_of_freedom(&sides) < PH_MIN_DEGREES_OF_FREEDOM)
        return false;

    if (samples->before.length == samples->before.batches &&
        MIN(fresh, samples->after.length) <= samples->after.batches) {
        *difference = ph_t_conclude(&sides, PH_NOISE_BATCHES, ph_t_least_size(&sides, 1, 0));
        return true;
    }
    const bool can_differ = choose_baseline(&sides, before, after);
    const double least = least_size_in_history(&sides, before, after);
    *difference = ph_t_conclude(&sides, PH_NOISE_HISTORY,
                                can_differ ? least : fmax(least, fabs(ph_t_size(&sides))));
    show_own_batches(difference, samples);
    return true;
}
