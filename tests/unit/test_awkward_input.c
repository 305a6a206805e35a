/* Inputs of the kinds that fuzzing, and saving the fixtures in other ways, showed to be misread. */
#include "support/check.h"
#include "support/described.h"

static void criterion_bounds_the_wrong_way_round_are_refused(void **state)
{
    (void)state;
    assert_text_refused("sum time: [3 ns 2 ns 1 ns]\n",
                        "input:1: the bounds of 'sum' are the wrong");
    assert_text_refused("sum time: [1 ms 2 ns 3 ns]\n",
                        "input:1: the bounds of 'sum' are the wrong");
}

static void a_unit_that_is_a_number_is_refused(void **state)
{
    (void)state;
    assert_text_refused("1,-5,a-b,1000,100.00,,\n", "the unit of a-b, '-5', is a number");
    assert_text_refused("[{\"benchmark\": \"a\", \"mode\": \"avgt\", \"primaryMetric\": "
                        "{\"score\": 1, \"scoreUnit\": \"ns/op\"}, \"secondaryMetrics\": "
                        "{\"gc\": {\"score\": 1, \"scoreUnit\": \"2\"}}}]",
                        "the unit of gc, '2', is a number");
}

static void json_numbers_in_quotes_are_numbers(void **state)
{
    (void)state;
    assert_text_gives("{\"benchmarks\": [{\"fullname\": \"t\", \"stats\": "
                      "{\"median\": \"2\", \"mean\": 3, \"rounds\": \"500\"}}]}",
                      "t x500: wall-time=2000000000 ns\n");
    assert_text_gives("{\"benchmarks\": [{\"name\": \"b\", \"real_time\": \"7\"}]}",
                      "b: wall-time=7 ns\n");
}

static void json_labels_that_look_like_numbers_are_no_metrics(void **state)
{
    (void)state;
    assert_text_gives("{\"benchmarks\": [{\"fullname\": \"t\", \"stats\": {\"median\": 2, "
                      "\"rounds\": 1}, \"extra_info\": {\"python\": \"3.11\"}}]}",
                      "t: wall-time=2000000000 ns\n");
    assert_text_gives("{\"benchmarks\": [{\"name\": \"64\", \"real_time\": 7, \"label\": \"5\"}]}",
                      "64: wall-time=7 ns\n");
}

static void a_unit_in_full_width_brackets_is_a_unit(void **state)
{
    (void)state;
    assert_text_gives("benchmark,Wall time\uff08ms\uff09\nparse,2\n",
                      "parse: wall-time=2000000 ns\n");
}

static void perf_stat_rows_saved_by_a_spreadsheet_are_all_read(void **state)
{
    (void)state;
    g_autoptr(Read) read = read_text("# started on Monday,,,,,,\n"
                                     ",,,,,,\n"
                                     "2.5,msec,task-clock,2500000,100,0.9,CPUs utilized\n"
                                     "5000,,cycles,2500000,100,,\n"
                                     "<not counted>,,branches,0,0,,\n"
                                     "3000,,instructions,2082500,83.3,0.6,insn per cycle\n"
                                     "70,,cache-misses,2083250,83.33,,\n");
    const PhRun *run = run_at(read, 0);
    assert_int_equal(run->values->len, 4);
    assert_near(number_of(run, "task-clock"), 2500000, 0);
    assert_near(number_of(run, "cycles"), 5000, 0);
    assert_near(value_of(run, "instructions")->running, 0.833, 1e-9);
    assert_contains(read->warnings->str, "branches not counted");
}

static void a_count_that_a_spreadsheet_rounded_is_refused(void **state)
{
    (void)state;
    assert_text_refused("5,,branches,2500000,100,,\n1.23E+11,,cycles,2500000,100,,\n",
                        "input:2: the count of cycles is not a number");
}

static void a_workloads_own_csv_is_not_taken_for_such_rows(void **state)
{
    (void)state;
    g_autoptr(Read) read = read_text("1,read,small_file,123456,42,\n"
                                     "2,,rows,5,7,\n"
                                     "5000,,cycles,2500000,100.00,,\n");
    assert_int_equal(read->runs->len, 1);
    assert_int_equal(run_at(read, 0)->values->len, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(criterion_bounds_the_wrong_way_round_are_refused),
        cmocka_unit_test(a_unit_that_is_a_number_is_refused),
        cmocka_unit_test(json_numbers_in_quotes_are_numbers),
        cmocka_unit_test(json_labels_that_look_like_numbers_are_no_metrics),
        cmocka_unit_test(a_unit_in_full_width_brackets_is_a_unit),
        cmocka_unit_test(perf_stat_rows_saved_by_a_spreadsheet_are_all_read),
        cmocka_unit_test(a_count_that_a_spreadsheet_rounded_is_refused),
        cmocka_unit_test(a_workloads_own_csv_is_not_taken_for_such_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
