#include "t_test.h"

/* The significance level for all the comparisons together, and the highest for any one of them. */
#define FAMILY_WISE_ALPHA 0.02
#define MAX_ALPHA 0.005

double ph_own_median(const PhSample *sample)
{
    const double *values = sample->measured ? sample->measured : sample->history;
    return ph_median(values + sample->length - sample->batches, sample->batches);
}

size_t ph_t_degrees_of_freedom(const PhTTest *sides)
{
    return sides->before.degrees_of_freedom + sides->after.degrees_of_freedom;
}

double ph_t_pooled_deviation(const PhTTest *sides)
{
    return sqrt((sides->before.variance * sides->before.degrees_of_freedom +
                 sides->after.variance * sides->after.degrees_of_freedom) /
                ph_t_degrees_of_freedom(sides));
}

double ph_t_size(const PhTTest *sides)
{
    return sides->after.centre - sides->before.centre;
}

static double critical_size(const PhTTest *sides, double alpha, double min_t)
{
    const double t =
        ph_student_critical_value(fmin(alpha, MAX_ALPHA), ph_t_degrees_of_freedom(sides));
    const double error = sqrt(1 / sides->before.weight + 1 / sides->after.weight);
    return ph_t_pooled_deviation(sides) * fmax(fmax(t, min_t) * error, PH_MIN_EFFECT_SIZE);
}

double ph_t_least_size(const PhTTest *sides, double tests, double min_t)
{
    const double alpha = FAMILY_WISE_ALPHA / (tests * MAX(sides->samples->comparisons, 1));
    const double corrected = critical_size(sides, alpha, min_t);
    if (sides->transform.linear || corrected <= PH_OBVIOUS_SIZE)
        return corrected;
    /* An obvious change needs no correction for the other comparisons. */
    return fmax(critical_size(sides, MAX_ALPHA, min_t), PH_OBVIOUS_SIZE);
}

static PhEstimate estimate_of(const PhTTest *sides, const PhTestSide *side)
{
    const double deviation = side->degrees_of_freedom >= PH_MIN_DEGREES_OF_FREEDOM
                                 ? sqrt(side->variance)
                                 : ph_t_pooled_deviation(sides);
    return (PhEstimate){
        side->value, ph_transform_distance(sides->transform, deviation, side->value), side->points};
}

PhDifference ph_t_conclude(const PhTTest *sides, PhNoiseSource source, double least)
{
    const bool differs = fabs(ph_t_size(sides)) > least;
    const bool fell = differs && ph_t_size(sides) < 0;
    const double share = sides->transform.linear ? least : fabs(expm1(fell ? -least : least));
    const double detectable = ph_transform_distance(sides->transform, share, sides->before.value);
    return (PhDifference){
        .source = source,
        .before = estimate_of(sides, &sides->before),
        .after = estimate_of(sides, &sides->after),
        /* The test is on the means of logarithms, which differ a little from those of values. */
        .detectable =
            differs ? fmin(detectable, fabs(sides->after.value - sides->before.value)) : detectable,
        .differs = differs,
    };
}
