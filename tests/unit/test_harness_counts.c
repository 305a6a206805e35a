/* nanobench, gungraun, divan and GNU time: the tools that print counts beside or for times. */
#include "support/check.h"
#include "support/described.h"

#define NANOBENCH_HEADER "| ms/op | op/s | err% | total | benchmark\n|--:|--:|--:|--:|:--\n"
#define DIVAN_HEADER "text      fastest │ slowest │ median │ mean │ samples │ iters\n"
#define DIVAN_TIMES "1 ns │ 4 ns │ 2 ns │ 3 ns │ 100 │ 200\n"
#define TIMED(command, elapsed)                                                                    \
    "\tCommand being timed: \"" command "\"\n"                                                     \
    "\tElapsed (wall clock) time (h:mm:ss or m:ss): " elapsed "\n"
#define EXITED "\tExit status: 0\n"

static void nanobench_s_table_gives_times_and_counters(G_GNUC_UNUSED void **state)
{
    assert_file_gives(
        "fixtures/nanobench/table.md",
        "parse a|b x0: wall-time=1250 ns ~18.5325, instructions=6000, cycles=4000, branches=1000, "
        "branch-misses=25\n"
        "sort/100 x0: wall-time=80 ns ~7.11648, instructions=400, cycles=250, branches=50, "
        "branch-misses=0\n"
        "hashing/crc x0: wall-time=0.03125 ns {for each byte}\n"
        "fixtures/nanobench/table.md: 'empty' has no name or no time, and is not stored\n");
}

static void nanobench_s_run_length_is_no_result(G_GNUC_UNUSED void **state)
{
    assert_text_gives("| ns/op | op/s | error % | ins/op | cyc/op | total sec | benchmark\n"
                      "|--:|--:|--:|--:|--:|--:|:--\n"
                      "| 8.70 | 114,942,528.74 | 0.0% | 8.00 | 28.00 | 0.20 | add\n",
                      "add x0: wall-time=8.7 ns, instructions=8, cycles=28\n");
    assert_text_gives(NANOBENCH_HEADER "| 2.50 | 400.00 | 0.0% | 0.03 | `a``b`\n",
                      "a`b x0: wall-time=2500000 ns\n");
}

static void nanobench_s_rows_must_fit_their_header(G_GNUC_UNUSED void **state)
{
    assert_text_refused(NANOBENCH_HEADER "| 2.50 | 400.00 | 0.0% | 0.03 | `lo", "cut short");
    assert_text_refused(NANOBENCH_HEADER "| 2.50 | 400.00 | 0.0% | 8.00 | 4.00 | 0.03 | `a`\n",
                        "does not fit its header");
    g_autoptr(Read) result = read_text(NANOBENCH_HEADER "| 2.50 | 400.00 | 0.0% | 0.03 | `a`\n"
                                                        "| 5.00 | 200.00 | 0.0% | 0.03 | `a`\n");
    assert_contains(result->warnings->str, "--suite");
}

static void nanobench_s_context_joins_the_name(G_GNUC_UNUSED void **state)
{
    assert_text_gives("| relative | 95% CI | kind | ns/op | op/s | total | benchmark\n"
                      "| 100.0% | | deep | 2.00 | 500,000,000.00 | 0.01 | `a`\n"
                      "| coefficient | err% | complexity\n| 8e-10 | 1.2% | O(n)\n"
                      "| 50.0% | 1% .. 2% | flat | 4.00 | 250,000,000.00 | 0.01 | `a`\n",
                      "a/kind=deep x0: wall-time=2 ns\na/kind=flat x0: wall-time=4 ns\n");
}

static void nanobench_s_epochs_are_runs_for_one_unit(G_GNUC_UNUSED void **state)
{
    assert_file_gives(
        "fixtures/nanobench/results.json",
        "sort/100: wall-time=80 ns\nsort/100: wall-time=82 ns\n"
        "hashing/crc: wall-time=2 ns {for each byte}, instructions=4 {for each byte}, "
        "cycles=2 {for each byte}, branches=0.4 {for each byte}, "
        "branch-misses=0.004 {for each byte}\n");
}

static void gungraun_gives_new_totals_under_valgrind_s_names(G_GNUC_UNUSED void **state)
{
    assert_file_gives(
        "fixtures/gungraun/tools.txt",
        "text::parsing::parse short: sim-estimated-cycles=2960 {gungraun's caches}, "
        "sim-instructions=2000, sim-cache-references=10 {gungraun's caches}, "
        "sim-cache-misses=4 {gungraun's caches}, sim-cycles=2500 {gungraun's caches}\n"
        "text::parsing::threads: allocated-bytes=1024 bytes, allocations=8, "
        "peak-memory=512 bytes {the heap alone}, sim-instructions=800\n");
}

static void gungraun_s_other_forms_are_read(G_GNUC_UNUSED void **state)
{
    assert_text_gives("\033[32ma::b::c\033[0m :() -> target/release/c\n| Baselines: 1|2\n"
                      "| Instructions: 5|4 (+25%)\n| Bc: N/A|3\n\nRegressions:\n\n  a::b::d x:\n"
                      "    Instructions (4 -> 5): +25% exceeds limit of +5%\n",
                      "a::b::c: sim-instructions=5\n");
    assert_text_gives("one\n  Instructions: 5 (No change)\n  L1 Accesses: 7 (No change)\n\n"
                      "two\n  Instructions: 6\n  L1 Accesses: 8\n",
                      "one: sim-instructions=5\ntwo: sim-instructions=6\n");
}

static void gungraun_s_descriptions_are_no_part_of_a_name(G_GNUC_UNUSED void **state)
{
    assert_text_gives("a::b () -> echo\n  Instructions: 1|N/A\na::c x:\n  Instructions: 2|N/A\n"
                      "a::d y:two\nlines\n  Instructions: 3|N/A\n",
                      "a::b: sim-instructions=1\na::c x: sim-instructions=2\n"
                      "a::d y: sim-instructions=3\n");
}

static void gungraun_s_json_gives_the_new_totals(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/gungraun/schema-7.txt");
    const PhRun *run = run_at(result, 0);
    assert_string_equal(run->benchmark, "text::parsing::parse short");
    assert_true(number_of(run, "sim-instructions") == 2000);
    assert_true(number_of(run, "sim-L1-dcache-load-misses") == 5);
    assert_true(number_of(run, "sim-cycles") == 2500);
    assert_file_gives("fixtures/gungraun/schema-6.json",
                      "text::parsing::threads: allocations=8, sim-instructions=800\n");
    assert_text_refused("{\"version\":\"3\",\"benchmark_file\":\"\",\"benchmark_exe\":\"\","
                        "\"module_path\":\"a::b\"}\n",
                        "not 3; give the text");
    assert_text_refused("{\n\"benchmark_file\": \"\",\n\"benchmark_exe\": \"\",\n", "cut short");
}

static void gungraun_warns_of_what_it_cannot_store(G_GNUC_UNUSED void **state)
{
    assert_text_gives("a::b\n  Instructions: 5|N/A\n  ======= CACHEGRIND ====\n"
                      "  Instructions: 9|N/A\na::c\n",
                      "a::b: sim-instructions=5\n"
                      "input: the figures of CACHEGRIND are not stored\n"
                      "input: 'a::c' has no counts, and is not stored; did it fail?\n");
    assert_text_refused("a::b\n  Instructions: 5|N/A\n  L1 Hits: 12", "cut short");
    assert_text_refused("  Instructions: 5|N/A\n", "no benchmark's name");
    assert_text_refused("a::b\n  Instructions: 5|N/A\n?\n  Instructions: 6|N/A\n",
                        "no benchmark's name");
}

static void divan_gives_medians_rates_and_allocations(G_GNUC_UNUSED void **state)
{
    assert_file_gives(
        "fixtures/divan/tree.txt",
        "text::join::10 x100: wall-time=41.25 ns, throughput=242400000 ops/s, allocations=1, "
        "allocated-bytes=1500 bytes, grow-count=2 (evidence), grow-bytes=24 bytes (evidence)\n"
        "text::join::two words x100: wall-time=1500 ns, byte-throughput=2147483648 bytes/s, "
        "allocations=0, allocated-bytes=0 bytes\n"
        "text::split::Vec<u8>::t=4 x4: wall-time=90000000000 ns, allocations=0, "
        "allocated-bytes=0 bytes\n"
        "fixtures/divan/tree.txt: 'text::slow' was ignored\n");
}

static void divan_survives_output_and_warns_of_a_panic(G_GNUC_UNUSED void **state)
{
    assert_text_gives(
        DIVAN_HEADER "├─ a      hello\nhello\n" DIVAN_TIMES
                     "╰─ b      thread 'main' panicked at src/lib.rs:1:1:\n",
        "text::a x100: wall-time=2 ns\n"
        "input: the log shows a crash, a timeout or a failed step, so benchmarks may be missing\n"
        "input: 'text::b' has no times, and is not stored; did it panic?\n");
    assert_text_gives(DIVAN_HEADER "├─ a      " DIVAN_TIMES,
                      "text::a x100: wall-time=2 ns\n"
                      "input: the tree ends early, after 'text::a'; did the run finish?\n");
    assert_text_refused(DIVAN_HEADER "╰─ a  1 B │ 1 B │ 1 B │ 1 B │ 1 │ 1\n", "is not a time");
}

static void gnu_time_gives_a_run_for_each_execution(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/gnu-time/gzip.txt");
    g_autofree char *text = describe(result);
    assert_int_equal(result->runs->len, 2);
    assert_contains(text, "user-time=410000000 ns, system-time=10000000 ns, "
                          "wall-time=430000000 ns, peak-memory=1929216 bytes, ");
    assert_contains(text, "task-clock=420000000 ns, page-faults=208, context-switches=9\n");
    assert_string_equal(result->warnings->str, "");
    assert_text_gives(TIMED("a", "1:02:03") EXITED, ": wall-time=3723000000000 ns\n");
    assert_text_gives(TIMED("a", "2:03.45") EXITED, ": wall-time=123450000000 ns\n");
}

static void gnu_time_warns_of_failures_mixtures_and_its_coarse_clock(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) failed = read_file("fixtures/gnu-time/failures.txt");
    assert_int_equal(failed->runs->len, 1);
    assert_contains(failed->warnings->str, "\"false\" failed");
    assert_contains(failed->warnings->str, "was ended by a signal");
    g_autoptr(Read) mixed = read_text(TIMED("a", "0:01.00") EXITED TIMED("b", "0:00.02") EXITED);
    assert_contains(mixed->warnings->str, "--suite");
    assert_contains(mixed->warnings->str, "too coarse");
    assert_text_refused(TIMED("a", "0:01.00"), "cut short");
    assert_text_refused(TIMED("a", "0:01.00") EXITED
                        "Elapsed (wall clock) time (h:mm:ss or m:ss): 0:01.00\n",
                        "lacks its line");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nanobench_s_table_gives_times_and_counters),
        cmocka_unit_test(nanobench_s_run_length_is_no_result),
        cmocka_unit_test(nanobench_s_rows_must_fit_their_header),
        cmocka_unit_test(nanobench_s_context_joins_the_name),
        cmocka_unit_test(nanobench_s_epochs_are_runs_for_one_unit),
        cmocka_unit_test(gungraun_gives_new_totals_under_valgrind_s_names),
        cmocka_unit_test(gungraun_s_other_forms_are_read),
        cmocka_unit_test(gungraun_s_descriptions_are_no_part_of_a_name),
        cmocka_unit_test(gungraun_s_json_gives_the_new_totals),
        cmocka_unit_test(gungraun_warns_of_what_it_cannot_store),
        cmocka_unit_test(divan_gives_medians_rates_and_allocations),
        cmocka_unit_test(divan_survives_output_and_warns_of_a_panic),
        cmocka_unit_test(gnu_time_gives_a_run_for_each_execution),
        cmocka_unit_test(gnu_time_warns_of_failures_mixtures_and_its_coarse_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
