#include "support/check.h"
#include "support/reading.h"

#define RULE "+---+---+---+\n"
#define EVENTS RULE "| Event | Counter | HWThread 0 |\n" RULE

static void threads_are_added_once_and_time_is_not(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/likwid/two-threads.txt");
    const PhRun *run = run_at(result, 0);
    assert_string_equal(result->format, "likwid");
    assert_int_equal(result->runs->len, 1);
    assert_null(run->benchmark);
    assert_string_equal(run->cpu, "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz");
    assert_near(number_of(run, "wall-time"), 1.25e9, 0);
    assert_near(number_of(run, "cycles"), 4e9, 0);
    assert_near(number_of(run, "instructions"), 7e9, 0);
    assert_near(number_of(run, "uops_retired"), 7e9, 0);
    assert_near(number_of(run, "runtime-unhalted"), 1.6e9, 0);
    assert_int_equal(value_of(run, "runtime-unhalted")->direction, PH_DIRECTION_EVIDENCE);
}

static void ratios_are_weighted_by_cycles(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/likwid/two-threads.txt");
    assert_near(number_of(run_at(result, 0), PH_RETIRING_SHARE), 43.75, 1e-9);
    assert_near(number_of(run_at(result, 0), PH_BACKEND_SHARE), 41.25, 1e-9);
    assert_null(ph_run_find(run_at(result, 0), "cpi"));
}

static void each_region_is_a_benchmark(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/likwid/regions.csv");
    assert_string_equal(run_at(result, 0)->benchmark, "parse");
    assert_int_equal(result->runs->len, 2);
    const PhRun *run = run_at(result, 1);
    assert_string_equal(run->benchmark, "emit");
    assert_near(number_of(run, "wall-time"), 32009000, 0);
    assert_near(number_of(run, "branch-misses"), 4000000, 0);
    assert_near(number_of(run, "call-count"), 20, 0);
}

static void a_spreadsheets_copy_reads_the_same(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("fixtures/likwid/regions.csv", &text, NULL, NULL));
    g_autoptr(Read) result = read_text(g_strdelimit(g_strdelimit(text, ",", ';'), ".", ','));
    assert_string_equal(run_at(result, 1)->benchmark, "emit");
    assert_near(number_of(run_at(result, 1), "wall-time"), 32009000, 0);
}

static void groups_that_took_turns_make_one_scaled_run(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text("Group 1: Custom\n" EVENTS "| Runtime (RDTSC) [s] | TSC | 1.000000e+00 |\n"
                  "| INSTR_RETIRED_ANY | FIXC0 | 100 |\n| L1D_REPLACEMENT | PMC0 | 10 |\n" RULE
                  "Group 2: Custom\n" EVENTS "| Runtime (RDTSC) [s] | TSC | 3.000000e+00 |\n"
                  "| INSTR_RETIRED_ANY | FIXC0 | 200 |\n" RULE "Group 1: Custom\n" EVENTS
                  "| Runtime (RDTSC) [s] | TSC | 2.000000e+00 |\n"
                  "| INSTR_RETIRED_ANY | FIXC0 | 7 |\n" RULE);
    const PhRun *run = run_at(result, 0);
    assert_near(number_of(run, "wall-time"), 4e9, 0);
    assert_near(number_of(run, "instructions"), 300, 0);
    assert_near(number_of(run, "l1d_replacement"), 40, 0);
    assert_near(value_of(run, "l1d_replacement")->running, 0.25, 0);
    assert_near(number_of(run_at(result, 1), "instructions"), 7, 0);
}

static void uncore_boxes_add_up_and_failed_counters_are_absent(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text("Group 1: Custom\n" EVENTS "| Runtime (RDTSC) [s] | TSC | 1 |\n"
                  "| INSTR_RETIRED_ANY | FIXC0 | 5 |\n"
                  "| INSTR_RETIRED_ANY | PMC0 | 6 |\n"
                  "| CAS_COUNT_RD | MBOX0C0 | 3 |\n"
                  "| CAS_COUNT_RD | MBOX1C0 | 4 |\n"
                  "| CAS_COUNT_RD | MBOX2C0 | - |\n"
                  "| CAS_COUNT_WR | MBOX0C1 | nan |\n"
                  "| CPU_CLK_UNHALTED_CORE | FIXC1 | 1.844674e+19 |\n" RULE);
    const PhRun *run = run_at(result, 0);
    assert_near(number_of(run, "instructions"), 5, 0);
    assert_near(number_of(run, "cas_count_rd"), 7, 0);
    assert_null(ph_run_find(run, "cas_count_wr"));
    assert_null(ph_run_find(run, "cycles"));
    assert_contains(result->warnings->str, "CPU_CLK_UNHALTED_CORE is left out");
}

static void mpi_ranks_are_threads(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text(
        "Region: halo\nGroup: 1\n" RULE "| Event | Counter | a:0:0 | b:1:0 |\n" RULE
        "| Runtime (RDTSC) [s] | TSC | 1.5 | 2 |\n| INSTR_RETIRED_ANY | FIXC0 | 3 | 4 |\n" RULE);
    assert_string_equal(run_at(result, 0)->benchmark, "halo");
    assert_near(number_of(run_at(result, 0), "wall-time"), 2e9, 0);
    assert_near(number_of(run_at(result, 0), "instructions"), 7, 0);
}

static void a_cell_that_is_no_number_is_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text("Group 1: Custom\n" EVENTS "| INSTR_RETIRED_ANY | FIXC0 | 1x |\n" RULE);
    assert_contains(result->error, "input:5: '1x' is not a number");
}

static void a_cut_anywhere_leaves_whole_runs_or_none(G_GNUC_UNUSED void **state)
{
    const char *const paths[] = {"fixtures/likwid/two-threads.txt", "fixtures/likwid/regions.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Read) whole = read_file(paths[i]);
        g_autofree char *text = NULL;
        size_t length = 0;
        assert_true(g_file_get_contents(paths[i], &text, &length, NULL));
        while (length-- > 0) {
            text[length] = '\0';
            g_autoptr(Read) cut = read_text(text);
            for (guint run = 0; !cut->error && run < cut->runs->len; run++)
                assert_int_equal(run_at(cut, run)->values->len, run_at(whole, run)->values->len);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_added_once_and_time_is_not),
        cmocka_unit_test(ratios_are_weighted_by_cycles),
        cmocka_unit_test(each_region_is_a_benchmark),
        cmocka_unit_test(a_spreadsheets_copy_reads_the_same),
        cmocka_unit_test(groups_that_took_turns_make_one_scaled_run),
        cmocka_unit_test(uncore_boxes_add_up_and_failed_counters_are_absent),
        cmocka_unit_test(mpi_ranks_are_threads),
        cmocka_unit_test(a_cell_that_is_no_number_is_refused),
        cmocka_unit_test(a_cut_anywhere_leaves_whole_runs_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
