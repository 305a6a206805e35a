/* Times the detector at several lengths, beside sorting the same values with qsort(). */
#include "perfhist/detect.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define POINTS 400000
#define ROUNDS 3
#define POINTS_PER_STEP 150

/* About 1% of noise, one spike in a hundred, and now and then a step of up to 10%. */
static double *invent_values(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double *values = g_new(double, POINTS);
    double level = 1e6;
    for (size_t i = 0; i < POINTS; i++) {
        if (g_rand_int_range(random, 0, POINTS_PER_STEP) == 0)
            level *= exp(g_rand_double_range(random, -0.1, 0.1));
        double noise = g_rand_int_range(random, 0, 100) == 0 ? 0.2 : 0;
        for (int term = 0; term < 3; term++)
            noise += g_rand_double_range(random, -0.01, 0.01);
        values[i] = level * (1 + noise);
    }
    return values;
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void sort(const double *values, size_t count)
{
    g_autofree double *copy = g_memdup2(values, count * sizeof *values);
    qsort(copy, count, sizeof *copy, compare_doubles);
}

static void detect(const double *values, size_t count)
{
    ph_fit_free(ph_detect_changes(values, count, false));
}

/* Microseconds of CPU time a point, in the quickest round. */
static double time_job(void (*job)(const double *, size_t), const double *values, size_t length)
{
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const clock_t started = clock();
        for (size_t start = 0; start + length <= POINTS; start += length)
            job(values + start, length);
        least = fmin(least, (double)(clock() - started) / CLOCKS_PER_SEC);
    }
    return least * 1e6 / POINTS;
}

int main(void)
{
    g_autofree double *values = invent_values();
    puts("  points  detect, us a point  qsort, us a point  ratio");
    for (size_t length = 100; length <= 100000; length *= 10) {
        const double ours = time_job(detect, values, length);
        const double baseline = time_job(sort, values, length);
        printf("%8zu  %18.2f  %17.2f  %5.1f\n", length, ours, baseline, ours / baseline);
    }
    return 0;
}
