/* Results that come by way of a CI log, a terminal, a mail or a web page. */
#include "support/check.h"
#include "support/described.h"

static const char *const samples[] = {
    "fixtures/perf-stat/default.txt",
    "fixtures/perf-stat/append.csv",
    "fixtures/perf-stat/intervals-per-cpu.json",
    "fixtures/likwid/two-threads.txt",
    "fixtures/vtune/uarch-exploration.txt",
    "fixtures/valgrind/cachegrind-columns.log",
    "fixtures/go/two-packages.txt",
    "fixtures/go/events.jsonl",
    "fixtures/cargo/criterion.txt",
    "fixtures/cargo/libtest.txt",
};

static void assert_unchanged_by(const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(samples[i], &text, NULL, NULL));
        g_autofree char *changed =
            g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
        g_autoptr(Read) clean = read_text(text);
        g_autofree char *wanted = describe(clean);
        assert_null(clean->error);
        assert_text_gives(changed, wanted);
    }
}

static void what_precedes_each_line_is_dropped(G_GNUC_UNUSED void **state)
{
    const char *const prefixes[] = {
        "2025-01-06T10:00:00.1234567Z ",
        "benchmark\tRun\t2025-01-06T10:00:00.1234567Z ",
        "2025-01-06T10:00:00.123456Z 01E ",
        "[2025-01-06T10:00:00.123Z] ",
        "[2025-01-06 10:00:00] ",
        "10:00:00  ",
        "2025-01-06T10:00:00.123456Z 00O+",
        "2025-01-06T10:00:00+01:00 ",
        "00:00:01.234 ",
        "(10:00:00) ",
        "#12 3.456 ",
        "> > ",
        "    ",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        assert_unchanged_by("^", prefixes[i]);
}

static void colours_and_no_break_spaces_are_dropped(G_GNUC_UNUSED void **state)
{
    assert_unchanged_by("\\b", "\033[1;31m\033(B");
    assert_unchanged_by(" ", "\u00a0");
}

static void criterions_progress_does_not_hide_a_name(G_GNUC_UNUSED void **state)
{
    const char *const starts[] = {
        "Benchmarking a: Collecting 100 samples ia\n",
        "Benchmarking a:\n",
        "Benchmarking aBenchmarking a: Analyzinga ",
        "a\nBenchmarking a: Warming up\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *text =
            g_strconcat("Gnuplot not found\n", starts[i], "  time:   [2 ns 2 ns 2 ns]\n", NULL);
        assert_text_gives(text, "a x100: wall-time=2 ns\n");
    }
}

static void an_old_cachegrinds_l2_is_the_last_level(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text("==1== I refs: 900\n==1== I1 misses: 9\n"
                                       "==1== L2i misses: 4\n==1== D refs: 30 (20 rd + 10 wr)\n"
                                       "==1== D1 misses: 8 (5 rd + 3 wr)\n"
                                       "==1== L2d misses: 3 (2 rd + 1 wr)\n");
    assert_near(number_of(run_at(result, 0), "sim-cache-misses"), 7, 0);
}

static void an_abbreviated_count_is_refused(G_GNUC_UNUSED void **state)
{
    assert_text_refused("Elapsed Time: 2.5s\nClockticks: 6.4 G\n", "input:2: Clockticks: '6.4 G'");
}

static void other_output_of_a_harness_gets_the_option_to_use(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"Benchmark   Time   CPU   Iterations\nBM_a   5 ns   5 ns   100\n", "--benchmark_out"},
        {"name,iterations,real_time,cpu_time,time_unit\nBM_a,100,5,5,ns\n", "--benchmark_out"},
        {"Benchmark 1: ls\n  Time (mean ± σ):  1.0 ms ± 0.1 ms\n", "--export-json"},
        {"command,mean,stddev,median\nls,1,0,1\n", "--export-json"},
        {"Benchmark  (n)  Mode  Cnt  Score  Error  Units\nA.b  1  avgt  5  2.0  ns/op\n",
         "-rf json"},
        {"Benchmark,Mode,Threads,Samples,Score,Unit\nA.b,avgt,1,5,2.0,ns/op\n", "-rf json"},
        {"Name (time in us)  Min  Max\ntest_a  1.0  2.0\n", "--benchmark-json"},
        {"name  old time/op  new time/op\nA-2  5ns  6ns\n", "benchstat"},
        {"Events recorded:  Ir\n", "the file that valgrind wrote"},
        {"fruit,price\na,1\n", "if it is a table, give"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text_refused(cases[i][0], cases[i][1]);
}

static char *with_prefix(const char *prefix, const char *text)
{
    GString *log = g_string_new(text);
    g_autofree char *start = g_strconcat("\n", prefix, NULL);
    g_string_replace(log, "\n", start, 0);
    return g_string_free(g_string_append_c(g_string_prepend(log, prefix), '\n'), FALSE);
}

static void a_logs_prefix_never_becomes_a_name(G_GNUC_UNUSED void **state)
{
    static const char *const prefixes[] = {"2024-05-01T10:00:00Z ",
                                           "2024-05-01 10:00:00,123 ",
                                           "May  1 10:00:00 ci cargo[77]: ",
                                           "bench-1  | ",
                                           "[job 7] ",
                                           "remote: "};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *log =
            with_prefix(prefixes[i], "count words             time:   [1 ns 1 ns 1 ns]\n"
                                     "a name that is too long for its line\n"
                                     "                        time:   [2 ns 2 ns 2 ns]");
        assert_text_gives(log, "count words x100: wall-time=1 ns\n"
                               "a name that is too long for its line x100: wall-time=2 ns\n");
    }
    g_autoptr(Read) result = read_text("web count                   time:   [1 ns 1 ns 1 ns]\n");
    assert_contains(result->warnings->str, "may start with a log's prefix");
}

static void a_result_behind_other_output_is_read(G_GNUC_UNUSED void **state)
{
    assert_text_gives("goos: linux\nloading...BenchmarkA-2 \t 10\t 5 ns/op\nPASS\n",
                      "BenchmarkA-2: wall-time=5 ns\n");
    assert_text_gives("loading...test a ... bench: 5 ns/iter (+/- 1)\n", "a x0: wall-time=5 ns\n");
    assert_text_gives("Benchmarking a: Analyzing\nloadinga      time:   [1 ns 1 ns 1 ns]\n",
                      "a x100: wall-time=1 ns\n");
}

static void progress_that_is_ahead_of_the_results_renames_none(G_GNUC_UNUSED void **state)
{
    assert_text_gives("Benchmarking up/a: Analyzing\nBenchmarking a: Analyzing\n"
                      "up/a  time:   [1 ns 1 ns 1 ns]\na  time:   [2 ns 2 ns 2 ns]\n",
                      "up/a x100: wall-time=1 ns\na x100: wall-time=2 ns\n");
}

#define GO_RESULT "goos: linux\npkg: p\nBenchmarkA-2 \t 10\t 5 ns/op\n"
#define CRITERION_RESULT "a  time:   [1 ns 1 ns 1 ns]\n"
#define NANOBENCH_RESULT                                                                           \
    "| ns/op | op/s | err% | total | benchmark\n| 1,000.00 | 1,000,000.00 | 1.0% | 0.01 | `a`\n"
#define PANIC "thread 'main' panicked at src/lib.rs:1:1:\n"

static void what_a_log_loses_draws_one_warning(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {GO_RESULT "BenchmarkB-2 \tpanic: oh\nexit status 2\nFAIL\tp\t1s\nFAIL\n", "a panic: oh"},
        {GO_RESULT "BenchmarkB-2 \tSIGQUIT: quit\n*** Test killed with quit\nFAIL\tp\t9s\n",
         "a crash: SIGQUIT"},
        {GO_RESULT "BenchmarkB-2 \tsignal: killed\nFAIL\tp\t1s\n", "p failed, so"},
        {GO_RESULT "PASS\nFAIL\tq [build failed]\nFAIL\n", "q failed to build"},
        {GO_RESULT "PASS\ntest b ... bench: 1 ns/iter (+/- 0)\n", "--input-format cargo"},
        {GO_RESULT "PASS\n  Time (mean ± σ):  1.0 ms ± 0.1 ms\n", "--export-json"},
        {GO_RESULT "Segmentation fault (core dumped)\n", "a crash, a timeout"},
        {GO_RESULT "run.sh: line 3:  41 Killed       ./bench\n", "a crash, a timeout"},
        {GO_RESULT "10:00:00 ##[error]The operation was canceled.\n", "a crash, a timeout"},
        {CRITERION_RESULT "ERROR: Job failed: execution took longer than 1h\n",
         "a crash, a timeout"},
        {CRITERION_RESULT "//a:bench    TIMEOUT in 300.1s\n", "a crash, a timeout"},
        {CRITERION_RESULT "Benchmarking b: Warming up for 3 s\n", "'b' began but has no result"},
        {CRITERION_RESULT "error: could not compile `b`\n", "cargo failed on line 2"},
        {CRITERION_RESULT PANIC, "panic is on line 2"},
        {CRITERION_RESULT "panic: oh\n", "a crash, a timeout"},
        {"[job 7] BenchmarkA-2 \t 10\t 5 ns/op\n[job 7] Killed\n", "a crash, a timeout"},
        {GO_RESULT PANIC, "a crash, a timeout"},
        {NANOBENCH_RESULT PANIC, "a crash, a timeout"},
        {NANOBENCH_RESULT "loading...thread 'main' (41) panicked at a.rs:1:1:\n",
         "a crash, a timeout"},
        {NANOBENCH_RESULT "error: could not compile `b`\n", "a crash, a timeout"},
        {NANOBENCH_RESULT "Traceback (most recent call last):\n", "a crash, a timeout"},
        {NANOBENCH_RESULT "Exception in thread \"main\" java.lang.Error\n", "a crash, a timeout"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Read) result = read_text(cases[i][0]);
        assert_int_equal(result->runs->len, 1);
        assert_contains(result->warnings->str, cases[i][1]);
        assert_string_equal(strchr(result->warnings->str, '\n'), "\n");
    }
}

static void unit_tests_in_a_log_are_no_second_tool(G_GNUC_UNUSED void **state)
{
    assert_text_gives("running 1 test\ntest a ... ok\ntest result: ok.\n" GO_RESULT "PASS\n",
                      "p.BenchmarkA-2: wall-time=5 ns\n");
}

static void a_compressed_file_is_refused_as_one(G_GNUC_UNUSED void **state)
{
    assert_text_refused("\x1f\x8b\x08", "compressed with gzip");
    assert_text_refused("PK\x03\x04", "save it as CSV");
}

static void go_s_results_are_read_behind_any_prefix(G_GNUC_UNUSED void **state)
{
    assert_text_gives(
        "[job 9] goos: linux\n[job 10] pkg: p\n[job 11] BenchmarkA-2 \t 10\t 5 ns/op\n",
        "p.BenchmarkA-2: wall-time=5 ns\n");
}

static void a_result_that_lost_its_name_takes_no_other(G_GNUC_UNUSED void **state)
{
    assert_text_gives("a\n  time:   [1 ns 1 ns 1 ns]\n  time:   [+1% +2% +3%] (p = 0.00 < 0.05)\n"
                      "  time:   [9 ns 9 ns 9 ns]\n",
                      "a x100: wall-time=1 ns\n"
                      "input: 1 result without a benchmark's name, and not stored\n");
    g_autoptr(Read) result =
        read_text("a\nBenchmarking b: Warming up\n  time:   [2 ns 2 ns 2 ns]\n");
    assert_string_equal(run_at(result, 0)->benchmark, "a");
}

static void every_format_is_read_behind_a_prefix(G_GNUC_UNUSED void **state)
{
    static const char *const paths[] = {
        "fixtures/benchmarkdotnet/jobs.json",
        "fixtures/bmf/version-0.json",
        "fixtures/catch2/v3.txt",
        "fixtures/catch2/v3.xml",
        "fixtures/custom-json/results.json",
        "fixtures/divan/tree.txt",
        "fixtures/gnu-time/gzip.txt",
        "fixtures/google-benchmark/repetitions.json",
        "fixtures/gungraun/tools.txt",
        "fixtures/jmh/two-modes.json",
        "fixtures/nanobench/table.md",
        "fixtures/perf-stat/default.txt",
        "fixtures/table/long.csv",
    };
    static const char *const prefixes[] = {"2025-01-06T10:00:00.1234567Z ", "bench-1  | ",
                                           "[job 7] ", "remote: ", "bench  | "};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(paths[i], &text, NULL, NULL));
        g_autoptr(Read) clean = read_text(text);
        g_autofree char *wanted = describe(clean);
        assert_null(clean->error);
        for (size_t j = 0; j < G_N_ELEMENTS(prefixes); j++) {
            g_autofree char *log = with_prefix(prefixes[j], g_strchomp(text));
            assert_text_gives(log, wanted);
        }
    }
}

static void json_and_tables_amid_other_results_draw_a_warning(G_GNUC_UNUSED void **state)
{
#define HYPERFINE "{\"results\": [{\"command\": \"a\", \"times\": [1]}]}\n"
#define TABLE "benchmark,time_ms\na,5\n"
    static const char *const cases[][2] = {
        {GO_RESULT "10:00:00 " HYPERFINE, "--input-format hyperfine"},
        {HYPERFINE GO_RESULT, "--input-format go"},
        {HYPERFINE "{\"a\": {\"latency\": {\"value\": 1}}}\n", "line 2 is not hyperfine's"},
        {"{\"level\": \"info\"}\n" HYPERFINE, "line 1 is not hyperfine's"},
        {"{\"Action\":\"output\",\"Output\":\"BenchmarkA 1 5 ns/op\\n\"}\n" CRITERION_RESULT,
         "--input-format cargo"},
        {GO_RESULT TABLE, "--input-format go"},
        {GO_RESULT "10:00:00 benchmark,time_ms\n10:00:01 a,5\n", "save the table as a file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Read) result = read_text(cases[i][0]);
        assert_int_equal(result->runs->len, 1);
        assert_contains(result->warnings->str, cases[i][1]);
    }
    g_autoptr(Read) both = read_text(HYPERFINE "and then\n" HYPERFINE);
    assert_int_equal(both->runs->len, 2);
}

static void results_behind_a_prefix_on_some_lines_draw_a_warning(G_GNUC_UNUSED void **state)
{
    static const char *const files[][2] = {
        {"fixtures/bmf/version-0.json", "its bmf results behind a prefix"},
        {"fixtures/custom-json/results.json", "its custom-json results behind a prefix"},
        {"fixtures/google-benchmark/repetitions.json",
         "its google-benchmark results behind a prefix"},
        {"fixtures/jmh/two-modes.json", "its jmh results behind a prefix"},
    };
    static const char *const prefixes[] = {"[job 7] ", "remote: ", "web  | ", "12/25 INFO "};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(files[i][0], &text, NULL, NULL));
        for (size_t j = 0; j < G_N_ELEMENTS(prefixes); j++) {
            g_autofree char *part = with_prefix(prefixes[j], text);
            g_autofree char *log = g_strconcat(GO_RESULT, part, "PASS\n", NULL);
            g_autoptr(Read) result = read_text(log);
            assert_int_equal(result->runs->len, 1);
            assert_contains(result->warnings->str, files[i][1]);
        }
    }
    static const char *const cases[][2] = {
        {GO_RESULT "results=" HYPERFINE, "its hyperfine results behind"},
        {GO_RESULT "INFO: {\n  \"a\": {\"n\": {\"value\": 1}}\n}\n", "its bmf results behind"},
        {"[job 7] " HYPERFINE HYPERFINE, "its hyperfine results behind"},
        {NANOBENCH_RESULT "[job 7] BenchmarkA-2 \t 10\t 5 ns/op\n", "its go results behind"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Read) result = read_text(cases[i][0]);
        assert_int_equal(result->runs->len, 1);
        assert_contains(result->warnings->str, cases[i][1]);
    }
}

static void a_prefix_that_hides_nothing_draws_no_warning(G_GNUC_UNUSED void **state)
{
    assert_text_gives(GO_RESULT "INFO {\"command\": \"a\", \"results\": 3}\n[job 7] done\n",
                      "p.BenchmarkA-2: wall-time=5 ns\n");
    assert_text_gives("go test\n[job 7] goos: linux\n[job 7] BenchmarkA-2 \t 10\t 5 ns/op\n",
                      "BenchmarkA-2: wall-time=5 ns\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_precedes_each_line_is_dropped),
        cmocka_unit_test(colours_and_no_break_spaces_are_dropped),
        cmocka_unit_test(criterions_progress_does_not_hide_a_name),
        cmocka_unit_test(an_old_cachegrinds_l2_is_the_last_level),
        cmocka_unit_test(an_abbreviated_count_is_refused),
        cmocka_unit_test(other_output_of_a_harness_gets_the_option_to_use),
        cmocka_unit_test(a_logs_prefix_never_becomes_a_name),
        cmocka_unit_test(a_result_behind_other_output_is_read),
        cmocka_unit_test(progress_that_is_ahead_of_the_results_renames_none),
        cmocka_unit_test(what_a_log_loses_draws_one_warning),
        cmocka_unit_test(unit_tests_in_a_log_are_no_second_tool),
        cmocka_unit_test(a_compressed_file_is_refused_as_one),
        cmocka_unit_test(go_s_results_are_read_behind_any_prefix),
        cmocka_unit_test(a_result_that_lost_its_name_takes_no_other),
        cmocka_unit_test(every_format_is_read_behind_a_prefix),
        cmocka_unit_test(json_and_tables_amid_other_results_draw_a_warning),
        cmocka_unit_test(results_behind_a_prefix_on_some_lines_draw_a_warning),
        cmocka_unit_test(a_prefix_that_hides_nothing_draws_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
