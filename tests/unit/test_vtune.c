#include "support/check.h"
#include "support/reading.h"

#define PLATFORM "Collection and Platform Info\n"

static void the_tree_gives_counts_and_top_down(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/vtune/uarch-exploration.txt");
    const PhRun *run = run_at(result, 0);
    assert_string_equal(result->format, "vtune");
    assert_int_equal(result->runs->len, 1);
    assert_string_equal(run->cpu, "Intel(R) Xeon(R) Processor code named Icelake");
    assert_near(number_of(run, "wall-time"), 2.5e9, 0);
    assert_near(number_of(run, "cycles"), 8e9, 0);
    assert_near(number_of(run, "instructions"), 6.4e9, 0);
    assert_near(number_of(run, PH_FRONTEND_SHARE), 6, 0);
    assert_near(number_of(run, PH_BAD_SPECULATION_SHARE), 4, 0);
    assert_near(number_of(run, PH_RETIRING_SHARE), 20, 0);
    assert_near(number_of(run, PH_BACKEND_SHARE), 70, 0);
    assert_string_equal(result->warnings->str, "");
}

static void other_figures_are_evidence_under_their_path(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/vtune/uarch-exploration.txt");
    const PhRun *run = run_at(result, 0);
    const PhValue *dram = value_of(run, "back-end-bound/memory-bound/dram-bound");
    assert_string_equal(dram->unit, "%");
    assert_int_equal(dram->direction, PH_DIRECTION_EVIDENCE);
    assert_string_equal(value_of(run, "average-cpu-frequency")->unit, "GHz");
    assert_int_equal(run->values->len, 15);
}

static void csv_is_read_with_any_delimiter(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("fixtures/vtune/hotspots.csv", &text, NULL, NULL));
    for (const char *delimiter = ",\t;"; *delimiter; delimiter++) {
        g_autofree char *saved = g_strdelimit(g_strdup(text), ",", *delimiter);
        g_autoptr(Read) result = read_text(saved);
        const PhRun *run = run_at(result, 0);
        assert_near(number_of(run, "wall-time"), 1.5e9, 0);
        assert_near(number_of(run, "task-clock"), 2.75e9, 0);
        assert_near(number_of(run, "instructions"), 9e9, 0);
        assert_near(number_of(run, "cycles"), 6e9, 0);
        assert_int_equal(run->values->len, 6);
        assert_contains(run->cpu, "Icelake");
    }
}

static void events_add_up_over_core_types(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text(
        PLATFORM
        "\nCPU\n---\nName  Some CPU\n\nSummary\n---\nElapsed Time:  1.000\n\n"
        "Hardware Event Type  Core Type  Hardware Event Count:Self  Events Per Sample\n-----  ---\n"
        "INST_RETIRED.ANY  P-Core  500  100\nINST_RETIRED.ANY  E-Core  200  100\n"
        "INST_RETIRED.ANY_P  E-Core  300  100\nRetire_Latency_INST_RETIRED.ANY  P-Core  9  100\n");
    const PhRun *run = run_at(result, 0);
    assert_near(number_of(run, "instructions"), 700, 0);
    assert_int_equal(run->values->len, 2);
    assert_string_equal(run->cpu, "Some CPU");
}

static void a_hybrid_cpu_has_the_breakdown_of_its_busiest_cores(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text(
        "Elapsed Time: 1.000s\n    Clockticks: 1,000\n"
        "        Performance-core (P-core): 100\n        Efficient-core (E-core): 900\n"
        "    Performance-core (P-core)\n        Retiring: 60.0% of Pipeline Slots\n"
        "    Efficient-core (E-core)\n        Retiring: 30.0% of Pipeline Slots\n" PLATFORM);
    assert_near(number_of(run_at(result, 0), PH_RETIRING_SHARE), 30, 0);
    assert_near(number_of(run_at(result, 0), "p-core/retiring"), 60, 0);
}

static void fractions_and_decimal_commas_are_understood(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text(
        "Elapsed Time: 1,250s\n    Clockticks: 1.000\n    Retiring: 0,250\n"
        "    Front-End Bound: 0,1\n    Bad Speculation: 0,05\n    Back-End Bound: 0,6\n" PLATFORM);
    assert_near(number_of(run_at(result, 0), "wall-time"), 1.25e9, 0);
    assert_near(number_of(run_at(result, 0), "cycles"), 1000, 0);
    assert_near(number_of(run_at(result, 0), PH_RETIRING_SHARE), 25, 0);
}

static void each_report_is_a_run_and_doubts_are_warned_of(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text("Elapsed Time: 1.000s\n    CPI Rate: 1.000\n"
                  "Elapsed Time: 2.000s\n    CPI Rate: 1.000\n    MUX Reliability: 0.400\n");
    assert_near(number_of(run_at(result, 1), "wall-time"), 2e9, 0);
    assert_contains(result->warnings->str, "MUX Reliability is low");
    assert_contains(result->warnings->str, "may be cut short");
}

static void cut_and_comparing_reports_are_refused(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"Elapsed Time: 1.000s\n    Clockticks: 1,000", "input:2: cut short"},
        {"Hierarchy Level,Metric Name,Metric Value\n0,Elapsed Time,1.0\n", "cut short"},
        {"Elapsed Time: 1.000s\n    Clockticks: 1,00\n", "input:2: Clockticks: '1,00' is not"},
        {"Elapsed Time: 2.000s - 1.000s = 1.000s\n" PLATFORM, "compares two results"},
        {"Elapsed Time: 1.000s\nItems: 5\n", "not in a known format"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Read) result = read_text(cases[i][0]);
        assert_contains(result->error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_gives_counts_and_top_down),
        cmocka_unit_test(other_figures_are_evidence_under_their_path),
        cmocka_unit_test(csv_is_read_with_any_delimiter),
        cmocka_unit_test(events_add_up_over_core_types),
        cmocka_unit_test(a_hybrid_cpu_has_the_breakdown_of_its_busiest_cores),
        cmocka_unit_test(fractions_and_decimal_commas_are_understood),
        cmocka_unit_test(each_report_is_a_run_and_doubts_are_warned_of),
        cmocka_unit_test(cut_and_comparing_reports_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
