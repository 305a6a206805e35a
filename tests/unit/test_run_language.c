#include "support/check.h"
#include "support/reading.h"

static void a_run_may_span_lines_and_a_later_count_wins(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text("# two runs\nrun sort cycles=1 instructions=8\nrun hash cycles=3\n\n  RUN\tsort  "
                  "CPU-Cycles=9,223,372,036,854,775,807\nreport sort\ncompare sort hash");
    assert_string_equal(result->format, "run");
    assert_int_equal(result->runs->len, 2);
    assert_string_equal(run_at(result, 0)->benchmark, "sort");
    assert_int_equal(value_of(run_at(result, 0), "cycles")->number.whole, INT64_MAX);
    assert_near(number_of(run_at(result, 0), "instructions"), 8, 0);
    assert_near(number_of(run_at(result, 1), "cycles"), 3, 0);
}

static void a_script_pasted_from_a_web_page_reads_the_same(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text("run\u00a0voil\u00e0\u00a0branches=4\u00a0cycles=5\n");
    assert_string_equal(run_at(result, 0)->benchmark, "voil\u00e0");
    assert_near(number_of(run_at(result, 0), "cycles"), 5, 0);
}

static void times_and_sizes_may_have_a_unit(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text("run a wall-time=1.5ms task-clock=1_200 max-rss=2MiB "
                                       "retiring=33.5% throughput=3ops/ms cycles:u=7\n");
    const PhRun *run = run_at(result, 0);
    assert_near(number_of(run, "wall-time"), 1500000, 0);
    assert_near(number_of(run, "task-clock"), 1200, 0);
    assert_near(number_of(run, "peak-memory"), 2097152, 0);
    assert_near(number_of(run, "retiring"), 33.5, 0);
    assert_near(number_of(run, "throughput"), 3000, 0);
    assert_near(number_of(run, "cycles:u"), 7, 0);
}

static void a_bad_counter_refuses_the_input_with_its_line(G_GNUC_UNUSED void **state)
{
    const char *const words[] = {"cycles",
                                 "cycles=",
                                 "=1",
                                 "cylces=1",
                                 "cycles=+1",
                                 "cycles=1e3",
                                 "cycles=2.0",
                                 "cycles=12,34,567",
                                 "cycles=1,00",
                                 "cycles=,100",
                                 "cycles=100,",
                                 "cycles=1,000_000",
                                 "cycles=1234,567",
                                 "cycles=9223372036854775808",
                                 "wall-time=3MiB",
                                 "wall-time=ms",
                                 "wall-time=1,5ms"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        g_autofree char *text = g_strdup_printf("run a instructions=1\nrun b %s\n", words[i]);
        g_autofree char *wanted = g_strdup_printf("input:2: run b: bad counter %s", words[i]);
        g_autoptr(Read) result = read_text(text);
        assert_string_equal(result->error, wanted);
        assert_int_equal(result->runs->len, 0);
    }
}

static void a_slip_in_a_command_names_its_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) misspelt = read_text("rnu a cycles=1\nrun b cycles=2\n");
    assert_contains(misspelt->error, "input:1: unknown command 'rnu'");
    g_autoptr(Read) nameless = read_text("run cycles=1 instructions=2\n");
    assert_string_equal(nameless->error, "input:1: run: need a name before cycles=1");
    g_autoptr(Read) parameter = read_text("run size=10 cycles=2\n");
    assert_string_equal(run_at(parameter, 0)->benchmark, "size=10");
}

static void a_script_is_told_from_prose(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) only_reports = read_text("# nothing defined\r\ncompare a b\r\n");
    assert_string_equal(only_reports->format, "run");
    assert_contains(only_reports->error, "no results");
    g_autoptr(Read) prose = read_text("Run the benchmarks first.\nReport any change\n");
    assert_null(prose->format);
}

static void a_run_without_counters_draws_a_warning(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text("run empty\nrun full cycles=1\n");
    assert_int_equal(result->runs->len, 1);
    assert_contains(result->warnings->str, "run empty has no counters");
}

static void a_key_may_be_spelled_as_perf_spells_its_event(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text("run a cycles:ppp=1 cpu/instructions/u=2 BR_RETIRED=3\n");
    assert_near(number_of(run_at(result, 0), "cycles"), 1, 0);
    assert_near(number_of(run_at(result, 0), "instructions:u"), 2, 0);
    assert_near(number_of(run_at(result, 0), "branches"), 3, 0);
    g_autoptr(Read) hybrid = read_text("run a cpu_core/cycles/=1 cpu_atom/cycles/=2\n");
    assert_contains(hybrid->error, "bad counter cpu_core/cycles/=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_may_span_lines_and_a_later_count_wins),
        cmocka_unit_test(a_script_pasted_from_a_web_page_reads_the_same),
        cmocka_unit_test(times_and_sizes_may_have_a_unit),
        cmocka_unit_test(a_bad_counter_refuses_the_input_with_its_line),
        cmocka_unit_test(a_slip_in_a_command_names_its_line),
        cmocka_unit_test(a_script_is_told_from_prose),
        cmocka_unit_test(a_run_without_counters_draws_a_warning),
        cmocka_unit_test(a_key_may_be_spelled_as_perf_spells_its_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
