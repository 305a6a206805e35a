#include "support/check.h"
#include "support/described.h"

#define RULE "-------------------------------------------------------------------------------\n"
#define DOTS "...............................................................................\n"
#define END "===============================================================================\n"
#define TABLE                                                                                      \
    RULE "Case\n" RULE "a.cpp:1\n" DOTS "\n"                                                       \
         "benchmark name                       samples       iterations    est run time\n"         \
         "                                     mean          low mean      high mean\n" RULE
#define COUNTS "           100             2        3.5 ms \n"
#define NAMED "parse                               " COUNTS
#define MEAN "                                            1.5 m         1.4 m         1.6 m \n"
#define DEVIATION "                                              2 s          1 ms           3 s \n"
#define RESULT "Case/parse x100: wall-time=90000000000 ns ~2e+09\n"

static char *names_in(const char *path)
{
    g_autoptr(Read) result = read_file(path);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < result->runs->len; i++)
        g_string_append_printf(names, "%s\n", run_at(result, i)->benchmark);
    return g_string_free(names, FALSE);
}

static void both_reporters_of_both_versions_give_the_same_names(G_GNUC_UNUSED void **state)
{
    static const char *const paths[] = {"fixtures/catch2/v2.txt", "fixtures/catch2/v2.xml",
                                        "fixtures/catch2/v3.txt", "fixtures/catch2/v3.xml"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *names = names_in(paths[i]);
        assert_string_equal(
            names, "Fibonacci/10\n"
                   "Fibonacci/a name so long that the table has to wrap it over three of its "
                   "lines, or even over four of them, as <here> & now\n"
                   "Fibonacci/deep/25\n"
                   "A test case whose own name is also so long that the console reporter has to "
                   "wrap it in two/outer/inner/10\n"
                   "A test case whose own name is also so long that the console reporter has to "
                   "wrap it in two/namespace::class_name::member_function_with_a_long_name\n"
                   "Generated/fib\nGenerated/fib#2\nWrong/before\nChatty/quiet\n");
    }
}

static void the_mean_is_stored_and_failures_are_warned_of(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"fixtures/catch2/v3.txt", "Fibonacci/deep/25 x10: wall-time=574307 ns ~130059\n"},
        {"fixtures/catch2/v3.xml", "Fibonacci/deep/25 x10: wall-time=542062 ns ~99930.7\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Read) result = read_file(cases[i][0]);
        g_autofree char *text = describe(result);
        assert_contains(text, cases[i][1]);
        assert_contains(text, "'Generated/fib' comes again");
        assert_contains(text, "'Broken/throws' failed, and is not stored");
        assert_contains(text, "'Wrong' failed, so some of its benchmarks may not have run");
    }
}

static void without_analysis_the_mean_is_in_the_first_row(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/catch2/no-analysis.txt");
    g_autofree char *text = describe(result);
    assert_int_equal(result->runs->len, 3);
    assert_contains(text, "Fibonacci/10 x10: wall-time=2156.63 ns\n");
}

static void what_a_benchmark_prints_is_no_name_or_result(G_GNUC_UNUSED void **state)
{
    assert_text_gives(TABLE NAMED MEAN DEVIATION END, RESULT);
    assert_text_gives(RULE "a banner\n" TABLE "loading\n" NAMED "1 ms\n" MEAN DEVIATION END,
                      RESULT);
    assert_text_gives(TABLE "parse                                hello\nhello\n" COUNTS
                            "hello\n" MEAN DEVIATION END,
                      RESULT);
}

static void
output_after_the_counts_never_gives_a_benchmark_the_next_one_s_time(G_GNUC_UNUSED void **state)
{
    assert_text_gives(TABLE
                      "parse                                tick\n"
                      "            100             1     6.2 ms tick\ntick\n" MEAN DEVIATION END,
                      RESULT);
    assert_text_gives(TABLE "lost                                " COUNTS NAMED MEAN DEVIATION END,
                      RESULT "input: 'Case/lost' failed, and is not stored\n");
    assert_text_gives(TABLE "lost                                 tick\n" NAMED MEAN DEVIATION END,
                      RESULT "input: 'Case/lost' failed, and is not stored\n");
    assert_text_gives(
        RULE "Case\n" RULE DOTS "benchmark name     samples    iterations    mean\n" RULE
             "parse                                tick\n"
             "            100             1 took 5 ms\ntook 6 ms\n      2.5 ms then 7 ms\n" END,
        "Case/parse x100: wall-time=2500000 ns\n");
}

static void a_name_s_width_is_counted_in_characters(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text(TABLE "größere Mengen für häufige Fälle zu   \n" NAMED MEAN DEVIATION END);
    assert_string_equal(run_at(result, 0)->benchmark,
                        "Case/größere Mengen für häufige Fälle zu parse");
}

static void a_second_program_s_equal_names_draw_a_warning(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text("a is a Catch2 v3.5.0 host application.\n" TABLE NAMED MEAN DEVIATION END
                  "b is a Catch2 v3.5.0 host application.\n" TABLE NAMED MEAN DEVIATION END);
    assert_string_equal(run_at(result, 1)->benchmark, "Case/parse");
    assert_contains(result->warnings->str, "--suite");
}

static void a_report_that_is_cut_short_or_broken_says_so(G_GNUC_UNUSED void **state)
{
    assert_text_refused(TABLE NAMED MEAN, "cut short");
    assert_text_gives(TABLE NAMED MEAN DEVIATION "a.cpp:2: SKIPPED:\n", RESULT
                      "input: 'Case' was skipped, so some of its benchmarks may not have run\n");
    assert_text_gives(TABLE NAMED MEAN DEVIATION,
                      RESULT "input: Catch2's closing totals are missing; did the run finish?\n");
    assert_text_refused("<Catch2TestRun name=\"a\">\n<TestCase name=\"b\">\n", "cut short");
    assert_text_refused("<Catch2TestRun name=\"a\">\n1 < 2\n</Catch2TestRun>\n", "--out FILE");
}

static void an_empty_name_ends_its_table_with_a_warning(G_GNUC_UNUSED void **state)
{
    static const char *const rows[] = {
        "5                                              171     343.71 us               \n"
        "662.751 ns                              605.628 ns    735.694 ns               \n"
        "73.7926 ns                              12.5403 ns    96.0372 ns               \n"
        "                                                                             a \n"
        "5                                               16     342.56 us               \n",
        /* A time without a fraction makes this look like the counts of a benchmark named 5. */
        ("5                                              171        340 us               \n"
         "662.751 ns                              605.628 ns    735.694 ns               \n"),
        "5                                               18    8.86279 us             b \n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strconcat(TABLE, rows[i], TABLE NAMED MEAN DEVIATION END, NULL);
        assert_text_gives(
            text,
            RESULT "input: a benchmark in 'Case/' has no name, which shifts the "
                   "table's columns, so it and the rest of its table are not stored; name it\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_reporters_of_both_versions_give_the_same_names),
        cmocka_unit_test(the_mean_is_stored_and_failures_are_warned_of),
        cmocka_unit_test(without_analysis_the_mean_is_in_the_first_row),
        cmocka_unit_test(what_a_benchmark_prints_is_no_name_or_result),
        cmocka_unit_test(output_after_the_counts_never_gives_a_benchmark_the_next_one_s_time),
        cmocka_unit_test(a_name_s_width_is_counted_in_characters),
        cmocka_unit_test(a_second_program_s_equal_names_draw_a_warning),
        cmocka_unit_test(a_report_that_is_cut_short_or_broken_says_so),
        cmocka_unit_test(an_empty_name_ends_its_table_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
