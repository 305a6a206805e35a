/* Turns values into points, and finds how far they jitter before anything is known of levels. */
#include "model.h"

/* High enough to see the moves between two modes, and low enough to miss those of spikes. */
#define MOVE_SHARE 0.75
/* That share of the moves between Gaussian points is within this many deviations. */
#define MOVE_IN_DEVIATIONS 1.627
/* For points that never move: above the rounding of the largest logarithm. */
#define LEAST_SPREAD 1e-11
/* A distance this small is no noise at all, but comes of LEAST_SPREAD. */
#define NEGLIGIBLE (100 * LEAST_SPREAD)

/* Fewer moves there and back are spikes, which say nothing of a timer's resolution. */
#define LEAST_FLICKERS 3
/* The deviation of a value that falls evenly on two ticks. */
#define TICK_SPREAD 0.5

/* A change of spread needs this many moves on each side, and this many standard errors. */
#define REGIME_MOVES 12
#define REGIME_SCORE 5.0
/* Keeps the time linear, and allows up to 256 changes of spread. */
#define REGIME_DEPTH 8

void ph_scale_cover(PhScale *scale, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        scale->linear |= values[i] <= 0;
        scale->largest = MAX(scale->largest, fabs(values[i]));
    }
}

double ph_scale_point(PhScale scale, double value)
{
    if (scale.linear)
        return value == 0 ? 0 : value / scale.largest;
    return log(value);
}

double ph_scale_value(PhScale scale, double point)
{
    const double value = scale.linear ? point * scale.largest : exp(point);
    return CLAMP(value, -DBL_MAX, DBL_MAX);
}

double ph_scale_amount(PhScale scale, double distance, double value)
{
    if (distance < NEGLIGIBLE)
        return 0;
    return fmin(distance * (scale.linear ? scale.largest : value), DBL_MAX);
}

/* The resolution of points that flicker between the same few values, or 0. */
static double tick_of(const double *points, size_t count)
{
    size_t flickers = 0;
    double tick = INFINITY;
    for (size_t i = 2; i < count; i++) {
        if (points[i] == points[i - 2] && points[i] != points[i - 1]) {
            tick = fmin(tick, fabs(points[i] - points[i - 1]));
            flickers++;
        }
    }
    return flickers >= LEAST_FLICKERS ? tick : 0;
}

/* Where the moves most clearly change in size, or 0. */
static size_t regime_boundary(const double *moves, size_t count, double spread, double *sizes)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        sizes[i] = moves[i] / (moves[i] + 2 * spread); /* below 1, so that a spike weighs little */
        total += sizes[i];
    }
    const double mean = total / count;
    double variance = DBL_EPSILON;
    for (size_t i = 0; i < count; i++)
        variance += ph_square(sizes[i] - mean) / count;

    double best = ph_square(REGIME_SCORE) * variance;
    double excess = 0;
    size_t boundary = 0;
    for (size_t i = 1; i + REGIME_MOVES <= count; i++) {
        excess += sizes[i - 1] - mean;
        const double explained = ph_square(excess) * count / ((double)i * (count - i));
        if (i >= REGIME_MOVES && explained > best) {
            best = explained;
            boundary = i;
        }
    }
    return boundary;
}

/* Replaces each move with the spread of all the moves in its regime. */
static void moves_to_spreads(double *moves, size_t count, double least, int depth, double *scratch)
{
    memcpy(scratch, moves, count * sizeof *moves);
    const double spread = fmax(ph_quantile(scratch, count, MOVE_SHARE) / MOVE_IN_DEVIATIONS, least);
    const size_t boundary = depth > 0 ? regime_boundary(moves, count, spread, scratch) : 0;
    if (boundary > 0) {
        moves_to_spreads(moves, boundary, least, depth - 1, scratch);
        moves_to_spreads(moves + boundary, count - boundary, least, depth - 1, scratch);
        return;
    }
    for (size_t i = 0; i < count; i++)
        moves[i] = spread;
}

static double *spreads_of(const double *points, size_t count)
{
    double *spreads = g_new(double, count);
    spreads[0] = LEAST_SPREAD;
    if (count == 1)
        return spreads;
    for (size_t i = 1; i < count; i++)
        spreads[i] = fabs(points[i] - points[i - 1]);
    g_autofree double *scratch = g_new(double, count);
    const double least = fmax(TICK_SPREAD * tick_of(points, count), LEAST_SPREAD);
    moves_to_spreads(spreads + 1, count - 1, least, REGIME_DEPTH, scratch);
    spreads[0] = spreads[1];
    return spreads;
}

PhSeries ph_series_new(const double *values, size_t count, PhScale scale)
{
    g_assert(count > 0);
    double *points = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        points[i] = ph_scale_point(scale, values[i]);
    return (PhSeries){values, count, scale, points, spreads_of(points, count)};
}
