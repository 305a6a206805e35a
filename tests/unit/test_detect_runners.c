#include "support/check.h"

#include "perfhist/detect.h"

#include <float.h>

#define BENCHMARKS 18
#define RUNS 150
#define STEP_AT 100
#define SEEDS 10

/* Benchmarks that were measured together, in one run for each commit. */
typedef struct {
    double values[BENCHMARKS][RUNS];
    uint32_t runs[RUNS], cpus[RUNS];
    PhObservations series[BENCHMARKS];
} Suite;

static void suite_free(Suite *suite)
{
    for (size_t j = 0; j < BENCHMARKS; j++)
        ph_adjustment_clear(&suite->series[j].adjusted);
    g_free(suite);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* Each benchmark has 1% of its own noise, and feels the runner's speed more or less. */
static Suite *suite_new(guint32 seed, double shared_noise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Suite *suite = g_new0(Suite, 1);
    for (size_t i = 0; i < RUNS; i++) {
        const double runner = shared_noise * random_normal(random);
        suite->runs[i] = i;
        for (size_t j = 0; j < BENCHMARKS; j++)
            suite->values[j][i] =
                1000 * exp(runner * (0.7 + 0.04 * j) + 0.01 * random_normal(random));
    }
    for (size_t j = 0; j < BENCHMARKS; j++)
        suite->series[j] = (PhObservations){suite->values[j], RUNS, false, suite->runs};
    return suite;
}

static void slow_down(Suite *suite, size_t benchmarks, size_t start, double factor)
{
    for (size_t j = 0; j < benchmarks; j++)
        for (size_t i = start; i < RUNS; i++)
            suite->values[j][i] *= factor;
}

static void move_to_other_cpu(Suite *suite, size_t run)
{
    suite->cpus[run] = 1;
    for (size_t j = 0; j < BENCHMARKS; j++) {
        suite->values[j][run] *= 1.5 - 0.04 * j;
        suite->series[j].cpus = suite->cpus;
    }
}

typedef struct {
    size_t right, wrong;
} Score;

/* Adjusts the first `count` benchmarks. The first `stepped` should show one step, of `factor`. */
static void score(Suite *suite, size_t count, size_t stepped, double factor, Score *total)
{
    ph_observations_adjust(suite->series, count, RUNS);
    for (size_t j = 0; j < count; j++) {
        g_autoptr(PhFit) fit = ph_observations_fit(&suite->series[j], 0.01);
        for (guint i = 0; i < fit->changes->len; i++) {
            const PhChangePoint *step = &g_array_index(fit->changes, PhChangePoint, i);
            const bool is_right = j < stepped && step->earliest <= STEP_AT &&
                                  STEP_AT <= step->latest &&
                                  fabs(log(step->after / step->before) / log(factor) - 1) < 0.25;
            total->right += is_right;
            total->wrong += !is_right && step->confirmed;
        }
    }
}

static void a_step_far_below_the_shared_noise_is_found(G_GNUC_UNUSED void **state)
{
    Score total = {0};
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Suite) suite = suite_new(seed, 0.1);
        slow_down(suite, 2, STEP_AT, 1.06);
        score(suite, BENCHMARKS, 2, 1.06, &total);
        assert_near(suite->series[7].adjusted.shared_noise, 0.1, 0.02);
    }
    assert_in_range(total.right, 2 * SEEDS - 1, 2 * SEEDS);
    assert_in_range(total.wrong, 0, 3);
}

static void a_slowdown_of_everything_survives(G_GNUC_UNUSED void **state)
{
    Score total = {0};
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Suite) suite = suite_new(seed, 0.1);
        slow_down(suite, BENCHMARKS, STEP_AT, 1.4);
        score(suite, BENCHMARKS, BENCHMARKS, 1.4, &total);
    }
    assert_in_range(total.right, BENCHMARKS * (SEEDS - 1), BENCHMARKS * SEEDS);
}

static void independent_noise_or_a_few_benchmarks_are_left_alone(G_GNUC_UNUSED void **state)
{
    g_autoptr(Suite) independent = suite_new(1, 0);
    slow_down(independent, BENCHMARKS, STEP_AT, 1.4);
    ph_observations_adjust(independent->series, BENCHMARKS, RUNS);
    assert_null(independent->series[0].adjusted.values);
    g_autoptr(Suite) few = suite_new(1, 0.1);
    ph_observations_adjust(few->series, 5, RUNS);
    assert_null(few->series[0].adjusted.values);
}

static void a_change_of_cpu_is_no_change(G_GNUC_UNUSED void **state)
{
    Score total = {0};
    for (guint32 seed = 0; seed < 2 * SEEDS; seed++) {
        g_autoptr(Suite) suite = suite_new(seed, seed % 2 ? 0.05 : 0);
        for (size_t i = seed < SEEDS ? 60 : RUNS + SEEDS - 1 - seed; i < RUNS; i++)
            move_to_other_cpu(suite, i);
        score(suite, BENCHMARKS, 0, 1, &total);
    }
    assert_in_range(total.wrong, 0, 6);
}

static void a_pool_of_cpus_hides_no_step_of_a_lone_benchmark(G_GNUC_UNUSED void **state)
{
    Score total = {0};
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Suite) suite = suite_new(seed, 0);
        for (size_t i = 0; i < RUNS; i++)
            if ((i + seed) / 7 % 2)
                move_to_other_cpu(suite, i);
        slow_down(suite, 1, STEP_AT, 1.06);
        score(suite, 1, 1, 1.06, &total);
    }
    assert_int_equal(total.right, SEEDS);
    assert_int_equal(total.wrong, 0);
}

static bool newest_differs(const PhObservations *series, size_t newer)
{
    const double *values = ph_observations_values(series);
    return ph_detect_difference(&(PhTwoSamples){{values, RUNS - newer, 1},
                                                {values, RUNS, 1},
                                                newer,
                                                false,
                                                BENCHMARKS,
                                                series->adjusted.spikes})
        .differs;
}

static void other_benchmarks_spikes_explain_one_result_and_not_two(G_GNUC_UNUSED void **state)
{
    for (size_t results = 1; results <= 2; results++) {
        for (int is_spiky = 0; is_spiky <= 1; is_spiky++) {
            g_autoptr(Suite) suite = suite_new(1, 0.1);
            for (size_t j = 1; j < BENCHMARKS && is_spiky; j++)
                suite->values[j][8 * j] *= 1.2;
            slow_down(suite, 1, RUNS - results, 1.2);
            ph_observations_adjust(suite->series, BENCHMARKS, RUNS);
            assert_int_equal(newest_differs(suite->series, results), !is_spiky || results == 2);
        }
    }
}

/* Gives the runners two more traits of equal strength, which take the longest to tell apart. */
static Suite *suite_with_three_factors(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEEDS + seed);
    Suite *suite = suite_new(seed, 0.1);
    for (size_t i = 0; i < RUNS; i++) {
        const double traits[] = {0, 0.03 * random_normal(random), 0.03 * random_normal(random)};
        for (size_t j = 0; j < BENCHMARKS; j++)
            suite->values[j][i] *= exp(traits[j % 3]);
    }
    return suite;
}

static void the_order_of_the_series_changes_no_bit(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Suite) suite = suite_with_three_factors(seed);
        g_autoptr(Suite) reordered = suite_new(seed, 0);
        /* Series that only their lengths or their last values tell apart. */
        for (size_t j = 1; j <= 2; j++)
            memcpy(suite->values[j], suite->values[0], (RUNS - 1) * sizeof(double));
        suite->series[2].count--;
        size_t places[BENCHMARKS];
        for (size_t j = 0; j < BENCHMARKS; j++) {
            places[j] = (5 * j + seed) % BENCHMARKS;
            reordered->series[places[j]] = suite->series[j];
        }
        ph_observations_adjust(suite->series, BENCHMARKS, RUNS);
        ph_observations_adjust(reordered->series, BENCHMARKS, RUNS);
        for (size_t j = 0; j < BENCHMARKS; j++) {
            const PhAdjustment *one = &suite->series[j].adjusted;
            const PhAdjustment *other = &reordered->series[places[j]].adjusted;
            assert_memory_equal(one->values, other->values,
                                suite->series[j].count * sizeof(double));
            assert_memory_equal(&one->spikes, &other->spikes, sizeof one->spikes);
        }
    }
}

/* The series are sorted by their values, so other units put them in another order. */
static void the_units_of_the_series_change_only_the_rounding(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Suite) suite = suite_with_three_factors(seed);
        g_autoptr(Suite) scaled = suite_with_three_factors(seed);
        slow_down(scaled, BENCHMARKS / 2, 0, 1000);
        ph_observations_adjust(suite->series, BENCHMARKS, RUNS);
        ph_observations_adjust(scaled->series, BENCHMARKS, RUNS);
        for (size_t j = 0; j < BENCHMARKS; j++)
            assert_near(scaled->series[j].adjusted.shared_noise,
                        suite->series[j].adjusted.shared_noise, 1e-9);
    }
}

static void any_values_stay_finite(G_GNUC_UNUSED void **state)
{
    const double extremes[] = {DBL_MAX, DBL_TRUE_MIN, 1e300, 1e-300, 1000, 0, -DBL_MAX};
    for (guint32 seed = 0; seed < 4 * SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Suite) suite = suite_new(seed, 0.1);
        for (size_t i = 0; i < RUNS; i += 1 + seed % 5)
            move_to_other_cpu(suite, i);
        for (size_t j = 0; j < BENCHMARKS; j++) {
            suite->series[j].count = g_rand_int_range(random, 1, RUNS + 1);
            for (size_t i = 0; i < RUNS; i++)
                if (g_rand_int_range(random, 0, 100) < (int)(seed % 4 * j))
                    suite->values[j][i] = extremes[g_rand_int_range(random, 0, j % 3 ? 5 : 7)];
        }
        score(suite, BENCHMARKS, 0, 1, &(Score){0});
        for (size_t j = 0; j < BENCHMARKS; j++)
            for (size_t i = 0; i < suite->series[j].count; i++)
                assert_true(isfinite(ph_observations_values(&suite->series[j])[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_far_below_the_shared_noise_is_found),
        cmocka_unit_test(a_slowdown_of_everything_survives),
        cmocka_unit_test(independent_noise_or_a_few_benchmarks_are_left_alone),
        cmocka_unit_test(a_change_of_cpu_is_no_change),
        cmocka_unit_test(a_pool_of_cpus_hides_no_step_of_a_lone_benchmark),
        cmocka_unit_test(other_benchmarks_spikes_explain_one_result_and_not_two),
        cmocka_unit_test(the_order_of_the_series_changes_no_bit),
        cmocka_unit_test(the_units_of_the_series_change_only_the_rounding),
        cmocka_unit_test(any_values_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
