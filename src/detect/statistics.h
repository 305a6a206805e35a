/* General statistics that the detector stands on. */
#pragma once

#include <stddef.h>

/* The value that `share` of the others lie at or below. Reorders `values`. */
double ph_quantile(double *values, size_t count, double share);

/* The chance that Student's t, with `freedom` >= 1 degrees of freedom, lies beyond +-`score`. */
double ph_student_chance(double score, size_t freedom);
/* The score that has that chance. */
double ph_student_score(double chance, size_t freedom);

static inline double ph_square(double value)
{
    return value * value;
}
