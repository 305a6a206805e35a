/* Student's t test on two sides, whichever source their noise comes from. */
#pragma once

#include "model.h"

/* Real histories have longer tails than Student's t allows for. */
#define PH_MIN_HISTORY_T 4.0
/* With one degree of freedom even a doubling would pass for noise, so nothing can be said. */
#define PH_MIN_DEGREES_OF_FREEDOM 2

/* What one source of noise says of one side, in transformed points. */
typedef struct {
    double centre;
    double value;              /* the centre, in the values' unit */
    size_t points;             /* of its history, behind the centre */
    double weight;             /* the independent draws that the centre is worth */
    double variance;           /* of one draw */
    size_t degrees_of_freedom; /* of the variance; 0 if it is unknown */
} PhTestSide;

typedef struct {
    const PhTwoSamples *samples;
    PhTransform transform;
    PhTestSide before, after;
} PhTTest;

/* The median of the side's own batches, as they were measured. */
double ph_own_median(const PhSample *sample);

size_t ph_t_degrees_of_freedom(const PhTTest *sides);
double ph_t_pooled_deviation(const PhTTest *sides);
/* The newer centre less the older. */
double ph_t_size(const PhTTest *sides);
/* The smallest significant difference, when it is the best of `tests` in each comparison. */
double ph_t_least_size(const PhTTest *sides, double tests, double min_t);
/* The sides differ if they are more than `least` apart. */
PhDifference ph_t_conclude(const PhTTest *sides, PhNoiseSource source, double least);

/* history_test.c. False if the history has too few degrees of freedom. */
bool ph_judge_by_history(const PhTwoSamples *samples, PhTransform transform,
                         PhDifference *difference);
