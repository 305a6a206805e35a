/* The readers of perf report and perf annotate. */
#include "readers/sampled.h"
#include "support/check.h"
#include "support/costs.h"
#include "support/reading.h"

#define FIXTURES "fixtures/perf-record/"
#define CLOCK "sampled-cpu-clock"
#define PERIOD 250000 /* of the fixtures' samples, in ns */

#define HEADING(event) "# Samples: 100 of event '" event "'\n# Event count (approx.): 1000\n#\n"
#define TITLES "# Overhead  Symbol\n# ........  ......\n#\n"
#define LISTING " Percent | Source code & Disassembly of a for cycles (10 samples)\n"

static void a_report_gives_a_total_with_its_sampling_error(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file(FIXTURES "report.txt");
    const PhRun *run = run_at(result, 0);
    assert_string_equal(result->format, "perf-report");
    assert_int_equal(number_of(run, CLOCK), 197 * PERIOD);
    assert_string_equal(value_of(run, CLOCK)->unit, "ns");
    assert_near(value_of(run, CLOCK)->deviation, sqrt(197) * PERIOD, 1);
    assert_int_equal(run->repeats, 0);
    assert_near(cost_of(run, CLOCK, "sum_matrix", ANY_LINE), 137 * PERIOD, PERIOD / 4.0);
    assert_int_equal(cost_of(run, CLOCK, "", ANY_LINE), 0);
    assert_costs_add_up(run);
}

static void a_report_by_source_line_gives_lines(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file(FIXTURES "report-lines.txt");
    const PhRun *run = run_at(result, 0);
    assert_near(cost_of(run, CLOCK, "sum_matrix", 17), 135 * PERIOD, PERIOD / 4.0);
    assert_string_equal(file_of(run, "sum_matrix"), "/src/demo/matrix.c");
    assert_string_equal(file_of(run, "post_alloc_hook"), "");
}

static void children_and_call_chains_add_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file(FIXTURES "report-children.txt");
    const PhRun *run = run_at(result, 0);
    assert_near(cost_of(run, CLOCK, "fill_matrix", ANY_LINE), 0.1152 * number_of(run, CLOCK), 1);
    assert_true(cost_of(run, CLOCK, "", ANY_LINE) > 0);
    assert_near(cost_of(run, "sampled-page-faults", "fill_matrix", ANY_LINE), 0.9735 * 4154, 1);
    assert_costs_add_up(run);
}

static void fields_may_be_separated(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text(HEADING("cycles:P") "#  Samples\t Period\tShared Object\tSource:Line\tSymbol\n"
                                      " 70\t 700\ta\tmy dir/a.c:3\t[.] f.isra.0\n"
                                      " 30\t 300\tlibz.so.1\t??:0\t[.] 0x0000000000001234\n");
    const PhRun *run = run_at(result, 0);
    assert_int_equal(cost_of(run, "sampled-cycles", "f", 3), 700);
    assert_string_equal(file_of(run, "f"), "my dir/a.c");
    assert_int_equal(cost_of(run, "sampled-cycles", "(no symbol in libz)", 0), 300);
}

static void kinds_of_core_add_up_and_reports_do_not(G_GNUC_UNUSED void **state)
{
#define TABLE(event) HEADING(event) TITLES "   100,00%  [.] f\n\n"
    g_autoptr(Read) result =
        read_text(TABLE("cpu_atom/cycles/P") TABLE("cpu_core/cycles/P") TABLE("cpu_atom/cycles/P"));
    assert_int_equal(number_of(run_at(result, 0), "sampled-cycles"), 2000);
    assert_costs_add_up(run_at(result, 0));
    assert_int_equal(number_of(run_at(result, 1), "sampled-cycles"), 1000);
}

static void events_lose_their_modifiers_but_not_their_scope(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"cpu-cycles:ppp", "sampled-cycles"},
        {"cycles:Pu", "sampled-cycles:u"},
        {"cycles:uk", "sampled-cycles"},
        {"cpu_core/cycles:Pu/", "sampled-cycles:u"},
        {"cpu/cache-misses,period=100/k", "sampled-cache-misses:k"},
        {"cycles/period=100/", "sampled-cycles"},
        {"cpu-clock:uhH", "sampled-cpu-clock"},
        {"sched:sched_switch", "sampled-sched:sched_switch"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *metric = ph_sampled_metric(cases[i][0]);
        assert_string_equal(metric, cases[i][1]);
    }
}

static void an_annotation_gives_samples_by_line_and_no_total(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{FIXTURES "annotate.txt", ""},
                                           {FIXTURES "annotate-lines.txt", "/src/demo/matrix.c"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Read) result = read_file(cases[i][0]);
        const PhRun *run = run_at(result, 0);
        assert_int_equal(run->values->len, 0);
        /* As perf report counts them in report-lines.txt. */
        assert_int_equal(cost_of(run, CLOCK, "sum_matrix", 17), 135);
        assert_int_equal(cost_of(run, CLOCK, "fill_matrix", 9), 12);
        assert_int_equal(cost_of(run, CLOCK, "fill_matrix", 8), 4);
        assert_string_equal(file_of(run, "sum_matrix"), cases[i][1]);
    }
}

static void an_inlined_line_of_no_known_file_is_not_the_callers(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text(LISTING " : 5 0000000000001000 <Grid::sum(int) const>:\n"
                                               " : 6 _ZNK4Grid3sumEi():\n :\n : 21 x++;\n"
                                               " 30.00 : 1000: inc %eax\n"
                                               " : 23 mix():\n : 4 return a * 31;\n"
                                               " 70.00 : 1002: imul $31,%eax\n");
    assert_int_equal(cost_of(run_at(result, 0), "sampled-cycles", "Grid::sum", 20), 3);
    assert_int_equal(cost_of(run_at(result, 0), "sampled-cycles", "Grid::sum", 0), 7);
}

static void damage_is_refused_with_its_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {HEADING("cycles") TITLES "    60.00%  [.] f\n", "input:7: cut short"},
        {HEADING("cycles") TITLES, "input:6: cut short"},
        {HEADING("cycles") TITLES "    6x.00%  [.] f\n", "input:7: this row does not fit"},
        {HEADING("cycles") TITLES "    60.00%  [.] f\n    60.00%  [.] g\n", "input:8: damaged"},
        {HEADING("cycles") "# Overhead  Command\n# ........  .......\n", "input:5: no Symbol"},
        {HEADING("cycles") TITLES "\033[31m   100.00%\033[m  [.] f\n", "input:7: colour codes"},
        {LISTING " : 5 01 <f>:\n 90.00 : 1: nop\n 90.00 : 2: nop\n", "input:4: damaged"},
        {" 90.00 : 1: nop\n" LISTING, "input:1: an instruction before"},
        {HEADING("anon group { cycles, branches }"), "--no-group"},
        {LISTING " : 5 0000000000001000 <f>:\n 30.00 : 1000: nop\n", "input:3: cut short"},
        {"Samples: 9 of event 'cycles', Event count (approx.): 9, [percent: local period]\n",
         "use perf annotate --stdio"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_profile_refused(cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_gives_a_total_with_its_sampling_error),
        cmocka_unit_test(a_report_by_source_line_gives_lines),
        cmocka_unit_test(children_and_call_chains_add_nothing),
        cmocka_unit_test(fields_may_be_separated),
        cmocka_unit_test(kinds_of_core_add_up_and_reports_do_not),
        cmocka_unit_test(events_lose_their_modifiers_but_not_their_scope),
        cmocka_unit_test(an_annotation_gives_samples_by_line_and_no_total),
        cmocka_unit_test(an_inlined_line_of_no_known_file_is_not_the_callers),
        cmocka_unit_test(damage_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
