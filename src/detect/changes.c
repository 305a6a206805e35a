#include "perfhist/detect.h"

#include <math.h>

#define MAD_TO_DEVIATION 1.4826
#define STEP_SCORE 5.0
#define CONFIRMING_POINTS 3
#define ENOUGH_POINTS 10

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double ph_median(const double *values, size_t count)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
}

static double noise_of(const double *values, size_t count)
{
    g_autofree double *moves = g_new0(double, count);
    for (size_t i = 1; i < count; i++)
        moves[i - 1] = fabs(values[i] - values[i - 1]);
    return count > 2 ? ph_median(moves, count - 1) * MAD_TO_DEVIATION / G_SQRT2 : 0;
}

static void split(const double *values, size_t start, size_t end, double noise, GArray *levels)
{
    double total = 0, left = 0, best = STEP_SCORE * noise;
    size_t cut = 0;
    for (size_t i = start; i < end; i++)
        total += values[i] - values[start];
    for (size_t i = start + 1; i < end; i++) {
        left += values[i - 1] - values[start];
        const double a = i - start, b = end - i;
        const double score = fabs((total - left) / b - left / a) * sqrt(a * b / (a + b));
        if (score > best) {
            best = score;
            cut = i;
        }
    }
    if (cut) {
        split(values, start, cut, noise, levels);
        split(values, cut, end, noise, levels);
        return;
    }
    const double centre = ph_median(values + start, end - start);
    const PhLevel level = {start, end, centre, centre, noise};
    g_array_append_val(levels, level);
}

PhFit *ph_detect_changes(const double *values, size_t count, bool deterministic)
{
    PhFit *fit = g_new0(PhFit, 1);
    fit->levels = g_array_new(false, false, sizeof(PhLevel));
    fit->changes = g_array_new(false, false, sizeof(PhChange));
    fit->too_short = count < (deterministic ? 2 : ENOUGH_POINTS);
    if (count == 0)
        return fit;
    const double noise = noise_of(values, count);
    split(values, 0, count, count > 2 || deterministic ? noise : INFINITY, fit->levels);
    for (size_t i = 1; i < fit->levels->len; i++) {
        const PhLevel *after = &g_array_index(fit->levels, PhLevel, i);
        const PhLevel *before = after - 1;
        const PhChange change = {PH_CHANGE_STEP,
                                 after->start - 1,
                                 after->start,
                                 before->start,
                                 after->end,
                                 before->last,
                                 after->first,
                                 noise,
                                 deterministic || after->end < count ||
                                     count - after->start >= CONFIRMING_POINTS};
        g_array_append_val(fit->changes, change);
    }
    return fit;
}

void ph_fit_free(PhFit *fit)
{
    g_array_unref(fit->levels);
    g_array_unref(fit->changes);
    g_free(fit);
}

static PhEstimate estimate(const PhSample *sample)
{
    g_autoptr(PhFit) fit = ph_detect_changes(sample->history, sample->length, false);
    const PhLevel *last = &g_array_index(fit->levels, PhLevel, fit->levels->len - 1);
    return (PhEstimate){last->last, sample->length > 2 ? last->noise : NAN,
                        last->end - last->start};
}

PhJudgement ph_detect_difference(const PhQuestion *question)
{
    const PhEstimate before = estimate(&question->before), after = estimate(&question->after);
    const double noise = question->deterministic ? 0 : fmax(before.spread, after.spread);
    const double detectable = STEP_SCORE * noise * sqrt(1.0 / before.points + 1.0 / after.points);
    return (PhJudgement){isnan(noise) ? PH_NOISE_UNKNOWN : PH_NOISE_HISTORY, before, after,
                         detectable, fabs(after.centre - before.centre) > detectable};
}
