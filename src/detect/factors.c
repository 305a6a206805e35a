/*
 * Fits the factor model by alternating robust regressions: of each series on the scores, and of
 * each run on the loadings. No missing value has to be filled in, and one benchmark's own step or
 * spike is an outlier that does not move the others.
 */
#include "factors.h"

#include "statistics.h"

#include <math.h>
#include <stdbool.h>

/* A series gets a factor for every so many of its points, so that its loadings do not overfit. */
#define POINTS_PER_FACTOR 10
/* No series counts as quieter than this share of the median one, or it would decide the scores. */
#define MIN_RELATIVE_SCALE 0.5
/* In units of the scale: where Huber's weight starts to fall, and where Tukey's reaches zero. */
#define HUBER_LIMIT 1.5
#define TUKEY_LIMIT 4.0
#define HUBER_ITERATIONS 3
#define TUKEY_ITERATIONS 2
#define POWER_ITERATIONS 10
/* A further factor must exceed the largest eigenvalue of independent noise by this factor. */
#define EIGENVALUE_MARGIN 1.2

/* One equation of a regression: response = coefficients . predictors + noise of this scale. */
typedef struct {
    const double *predictors;
    double response;
    double scale;
} Equation;

typedef struct {
    PhFactorSeries *series;
    size_t series_count, run_count;
    int factors; /* so far */
    PhScores *scores;
    size_t *starts;    /* run r has the equations from starts[r] to starts[r + 1] - 1 */
    Equation *by_run;  /* one for each residual */
    uint32_t *sources; /* the series of each of those */
    double *scratch;   /* room for the longest series or run */
} Panel;

/* ---- Robust regression ---- */

/* Gauss-Jordan elimination, which needs no pivoting because the matrix is positive definite. */
static void solve(double system[][PH_MAX_FACTORS + 1], int size, double *solution)
{
    for (int pivot = 0; pivot < size; pivot++) {
        for (int row = 0; row < size; row++) {
            const double multiple = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
            for (int column = pivot; column <= PH_MAX_FACTORS; column++)
                system[row][column] -= multiple * system[pivot][column];
        }
    }
    for (int row = 0; row < size; row++)
        solution[row] = system[row][PH_MAX_FACTORS] / system[row][row];
}

static double error_of(const Equation *equation, const PhScores *coefficients)
{
    return (equation->response - ph_factors_predict(equation->predictors, coefficients)) /
           equation->scale;
}

/* A robust standard deviation of the errors of at least one equation. */
static double error_scale(const Equation *equations, size_t count, const PhScores *fit,
                          double *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = fabs(error_of(&equations[i], fit));
    return PH_MAD_TO_DEVIATION * ph_quantile(scratch, count, 0.5);
}

static double weight_of(double error, int iteration)
{
    if (iteration < HUBER_ITERATIONS)
        return HUBER_LIMIT / MAX(fabs(error), HUBER_LIMIT);
    return ph_square(MAX(1 - ph_square(error / TUKEY_LIMIT), 0));
}

/*
 * Iteratively reweighted least squares on the first `size` predictors, with a unit ridge. Huber's
 * weights find the bulk of the equations, and Tukey's biweight then ignores the outliers
 * altogether.
 */
static PhScores regress(const Equation *equations, size_t count, int size, double *scratch)
{
    PhScores fit = {0};
    for (int iteration = 0; size > 0 && iteration < HUBER_ITERATIONS + TUKEY_ITERATIONS;
         iteration++) {
        const double scale = fmax(error_scale(equations, count, &fit, scratch), 1);
        double system[PH_MAX_FACTORS][PH_MAX_FACTORS + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            const Equation *each = &equations[i];
            const double weight =
                weight_of(error_of(each, &fit) / scale, iteration) / ph_square(each->scale);
            for (int row = 0; row < size; row++) {
                const double weighted = weight * each->predictors[row];
                for (int column = 0; column < size; column++)
                    system[row][column] += weighted * each->predictors[column];
                system[row][PH_MAX_FACTORS] += weighted * each->response;
            }
        }
        for (int row = 0; row < size; row++)
            system[row][row] += 1;
        solve(system, size, fit.of);
    }
    return fit;
}

/* ---- The two regressions ---- */

static void fit_scores(Panel *panel)
{
    for (size_t i = 0; i < panel->starts[panel->run_count]; i++)
        panel->by_run[i].scale = panel->series[panel->sources[i]].scale;
    for (size_t run = 0; run < panel->run_count; run++) {
        const size_t count = panel->starts[run + 1] - panel->starts[run];
        const int size = (int)MIN((size_t)panel->factors, count / PH_SERIES_PER_FACTOR);
        panel->scores[run] =
            regress(panel->by_run + panel->starts[run], count, size, panel->scratch);
    }
}

static void raise_smallest_scales(Panel *panel)
{
    for (size_t j = 0; j < panel->series_count; j++)
        panel->scratch[j] = panel->series[j].scale;
    const double least = MIN_RELATIVE_SCALE * ph_quantile(panel->scratch, panel->series_count, 0.5);
    for (size_t j = 0; j < panel->series_count; j++)
        panel->series[j].scale = fmax(panel->series[j].scale, fmax(least, FLT_EPSILON));
}

/* With no factors yet, this only measures each series' scale. */
static void fit_loadings(Panel *panel)
{
    for (size_t j = 0; j < panel->series_count; j++) {
        PhFactorSeries *one = &panel->series[j];
        const double scale = panel->factors > 0 ? one->scale : 1;
        g_autofree Equation *equations = g_new(Equation, one->count);
        for (size_t i = 0; i < one->count; i++)
            equations[i] = (Equation){panel->scores[one->runs[i]].of, one->residuals[i], scale};
        const int size = (int)MIN((size_t)panel->factors, one->count / POINTS_PER_FACTOR);
        const PhScores fit = regress(equations, one->count, size, panel->scratch);
        memcpy(one->loadings, fit.of, sizeof fit.of);
        one->scale = scale * error_scale(equations, one->count, &fit, panel->scratch);
    }
    raise_smallest_scales(panel);
}

/* ---- Starting a factor ---- */

/* The first factor starts as each run's median residual. */
static void start_first_factor(Panel *panel)
{
    for (size_t run = 0; run < panel->run_count; run++) {
        const size_t count = panel->starts[run + 1] - panel->starts[run];
        for (size_t i = 0; i < count; i++)
            panel->scratch[i] = panel->by_run[panel->starts[run] + i].response;
        if (count >= PH_SERIES_PER_FACTOR)
            panel->scores[run].of[0] = ph_quantile(panel->scratch, count, 0.5);
    }
}

/*
 * The series with the largest errors, where the power iteration starts, as in NIPALS. A few
 * iterations do not forget their start, so it has to come from the data and not from an index.
 */
static size_t worst_explained_series(const Panel *panel, const double *errors)
{
    g_autofree double *squares = g_new0(double, panel->series_count);
    for (size_t i = 0; i < panel->starts[panel->run_count]; i++)
        squares[panel->sources[i]] += ph_square(errors[i]);
    size_t worst = 0;
    for (size_t j = 1; j < panel->series_count; j++)
        if (squares[j] > squares[worst])
            worst = j;
    return worst;
}

/* One power iteration on the errors: updates the direction and scores; gives the eigenvalue. */
static double iterate(const Panel *panel, const double *errors, double *direction, double *scores)
{
    g_autofree double *next = g_new0(double, panel->series_count);
    for (size_t run = 0; run < panel->run_count; run++) {
        scores[run] = 0;
        for (size_t i = panel->starts[run]; i < panel->starts[run + 1]; i++)
            scores[run] += errors[i] * direction[panel->sources[i]];
        for (size_t i = panel->starts[run]; i < panel->starts[run + 1]; i++)
            next[panel->sources[i]] += errors[i] * scores[run];
    }
    double squares = DBL_MIN;
    for (size_t j = 0; j < panel->series_count; j++)
        squares += ph_square(next[j]);
    for (size_t j = 0; j < panel->series_count; j++)
        direction[j] = next[j] / sqrt(squares);
    return sqrt(squares);
}

/*
 * Starts a further factor as the first principal component of what the others leave over. Returns
 * false if independent noise would have one as large, by the Marchenko-Pastur law.
 */
static bool start_next_factor(Panel *panel)
{
    g_autofree double *errors = g_new0(double, panel->starts[panel->run_count]);
    double squares = 0;
    for (size_t run = 0; run < panel->run_count; run++) {
        for (size_t i = panel->starts[run]; i < panel->starts[run + 1]; i++) {
            const double error = error_of(&panel->by_run[i], &panel->scores[run]);
            errors[i] = CLAMP(error, -TUKEY_LIMIT, TUKEY_LIMIT);
            squares += ph_square(errors[i]);
        }
    }
    g_autofree double *direction = g_new0(double, panel->series_count);
    g_autofree double *scores = g_new(double, panel->run_count);
    direction[worst_explained_series(panel, errors)] = 1;
    double eigenvalue = 0;
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++)
        eigenvalue = iterate(panel, errors, direction, scores);

    const double by_noise =
        squares * ph_square(1 / sqrt(panel->series_count) + 1 / sqrt(panel->run_count));
    if (eigenvalue <= EIGENVALUE_MARGIN * by_noise)
        return false;
    for (size_t run = 0; run < panel->run_count; run++)
        panel->scores[run].of[panel->factors] = scores[run];
    return true;
}

/* Gives a factor's scores a variance of one, which the ridge assumes. */
static void standardize_scores(Panel *panel, int factor)
{
    double squares = DBL_MIN;
    for (size_t run = 0; run < panel->run_count; run++)
        squares += ph_square(panel->scores[run].of[factor]);
    for (size_t run = 0; run < panel->run_count; run++)
        panel->scores[run].of[factor] /= sqrt(squares / panel->run_count);
}

/* ---- The whole fit ---- */

/* A counting sort of the residuals by their run. */
static void index_by_run(Panel *panel)
{
    const PhFactorSeries *series = panel->series;
    size_t longest = panel->series_count;
    size_t *starts = panel->starts = g_new0(size_t, panel->run_count + 2);
    for (size_t j = 0; j < panel->series_count; j++) {
        longest = MAX(longest, series[j].count);
        for (size_t i = 0; i < series[j].count; i++)
            starts[series[j].runs[i] + 2]++;
    }
    for (size_t run = 2; run < panel->run_count + 2; run++) {
        longest = MAX(longest, starts[run]);
        starts[run] += starts[run - 1];
    }
    panel->by_run = g_new(Equation, starts[panel->run_count + 1]);
    panel->sources = g_new(uint32_t, starts[panel->run_count + 1]);
    panel->scratch = g_new(double, longest);
    for (size_t j = 0; j < panel->series_count; j++) {
        for (size_t i = 0; i < series[j].count; i++) {
            const size_t at = starts[series[j].runs[i] + 1]++;
            panel->by_run[at] = (Equation){series[j].loadings, series[j].residuals[i]};
            panel->sources[at] = j;
        }
    }
}

PhScores *ph_factors_fit(PhFactorSeries *series, size_t count, size_t run_count)
{
    g_assert(count > 0 && run_count > 0);
    Panel panel = {series, count, run_count, .scores = g_new0(PhScores, run_count)};
    index_by_run(&panel);
    fit_loadings(&panel);
    start_first_factor(&panel);
    const int most = (int)MIN(PH_MAX_FACTORS, count / PH_SERIES_PER_FACTOR);
    do {
        standardize_scores(&panel, panel.factors++);
        fit_loadings(&panel);
        fit_scores(&panel);
    } while (panel.factors < most && start_next_factor(&panel));
    fit_loadings(&panel);
    fit_scores(&panel);
    g_free(panel.starts);
    g_free(panel.by_run);
    g_free(panel.sources);
    g_free(panel.scratch);
    return panel.scores;
}
