/* Input at the limits of docs/limits.md is read; past them it is refused, under a cap on memory. */
#include "support/sandbox.h"

#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif

/* The address sanitizer reserves terabytes. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define CAP(kib) ""
#else
#define CAP(kib) "ulimit -v " #kib ";"
#endif

#define HELPERS                                                                                    \
    "times_over() { yes \"$2\" | head -n \"$1\"; };"                                               \
    "letters() { head -c \"$1\" /dev/zero | tr '\\0' \"${2:-x}\"; };"                              \
    "try() { perfhist ingest --commit c --benchmark b --dry-run -f json \"$@\"; };"
#define TABLE "echo benchmark,metric,value;"
#define GO_RESULT "'BenchmarkSum 1 5 ns/op'"

#define assert_read(box, script) assert_runs(box, "%s", CAP(2000000) HELPERS script)
#define assert_refused(box, script, message)                                                       \
    do {                                                                                           \
        assert_exits(box, 2, "%s", CAP(2000000) HELPERS script);                                   \
        assert_contains((box)->err, message);                                                      \
    } while (0)

static void endless_bytes_that_are_no_results_are_refused(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "try /dev/zero", "/dev/zero: not UTF-8 text");
    assert_refused(box, "yes 'compiling the next file' | try", "limit of 16 MiB for other output");
}

static void results_are_found_after_much_other_output(void **state)
{
    Sandbox *box = *state;
    assert_read(box, "{ times_over 15000 $(letters 1023); echo " GO_RESULT "; } | try");
    assert_string_equal(json_text(box, "/understood/0/benchmark"), "BenchmarkSum");
}

/* The files are holes after their start, and a hole that was read would be refused as NUL bytes. */
static void a_file_past_its_size_is_refused_unread(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "{ " TABLE "times_over 400000 a,m,1; } >t; truncate -s 4097M t; try t",
                   "t: over the limit of 4096 MiB for a file");
    assert_refused(box, "times_over 9000 " GO_RESULT " >g; truncate -s 1025M g; try g",
                   "g: over the limit of 1024 MiB for a file");
}

static void an_endless_pipe_is_refused_at_that_size(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "{ echo 'events: Ir'; yes \"# $(letters 9999)\"; } | try",
                   "standard input: over the limit of 1024 MiB for a file");
    assert_refused(box, "yes \"run $(letters 999) cycles=1\" | try", "limit of 64 MiB for a file");
    assert_refused(box, "yes \"run $(letters 999) cycles=1\" | perfhist analyze",
                   "limit of 64 MiB for a file");
    assert_refused(box,
                   "{ echo '{\"results\": [{\"command\": \"a\", \"times\": ['; yes 1,; } | try",
                   "over the limit of 128 MiB for a document");
}

static void a_table_of_over_a_gigabyte_streams_in(void **state)
{
    Sandbox *box = *state;
    assert_runs(box, "%s",
                CAP(300000) HELPERS "{ echo benchmark,metric,value,note;"
                                    "  times_over 18000 a,m,1,$(letters 60000); } |"
                                    "perfhist ingest --commit c -f json");
    assert_int_equal(json_number(box, "/ingested/0/runs"), 18000);
}

static void only_a_table_may_hold_over_a_million_runs(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "yes 'test a ... bench: 1 ns/iter (+/- 0)' | try",
                   "standard input:1000001: over the limit of 1000000 runs");
    assert_read(box, "{ " TABLE "times_over 1000001 a,m,1; } | try");
    assert_int_equal(json_number(box, "/understood/0/runs"), 1000001);
}

static void whatever_holds_on_to_the_runs_is_stopped_short_of_the_cap(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "{ " TABLE "yes a,m,1; } | perfhist analyze",
                   "over the limit of 1000 MiB of memory for a file");
}

static void json_is_refused_before_its_tree_is_built(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "{ echo '[{\"jmhVersion\": 1},'; times_over 2000000 {},; echo {}]; } | try",
                   "over the limit of 1000 MiB of memory for a JSON document");
}

static void json_nests_64_deep(void **state)
{
    Sandbox *box = *state;
#define NESTED(depth)                                                                              \
    "echo '{\"results\": [{\"command\": \"a\", \"mean\": 1}], \"x\":'"                             \
    "\"$(letters " #depth " '[')$(letters " #depth " ']')}\" | try"
    assert_read(box, NESTED(63));
    assert_refused(box, NESTED(64), "standard input:1: over the limit of 64 levels of nesting");
    assert_refused(box, NESTED(1000000), "over the limit of 64 levels of nesting");
}

static void a_line_has_4_mib(void **state)
{
    Sandbox *box = *state;
    assert_read(box, "{ echo " GO_RESULT "; letters 4194304; echo; } | try");
    assert_refused(box, "{ echo " GO_RESULT "; letters 4194305; echo; } | try",
                   "standard input:2: over the limit of 4 MiB for a line");
    assert_refused(box, "{ " TABLE "yes | tr -d '\\n'; } | try", "limit of 4 MiB for a line");
    assert_refused(box, "{ " TABLE "echo 'a,m,\"'; yes; } | try", "a quote is still open");
    assert_refused(box,
                   "yes '{\"Time\":0,\"Action\":\"output\",\"Output\":\"'$(letters 99)'\"}' | try",
                   "over the limit of 4 MiB for a line");
}

/* Input is read in blocks of 64 KiB, and an ending read as two would make the lines' numbers wrong.
 */
static void a_line_ending_may_straddle_two_blocks(void **state)
{
    Sandbox *box = *state;
    assert_refused(
        box, "{ printf '#'; letters 65534; printf '\\r\\nwalk\\r\\n'; } | try --input-format run",
        "standard input:2: unknown command 'walk'");
}

static void a_name_has_4096_bytes(void **state)
{
    Sandbox *box = *state;
    assert_read(box, "{ " TABLE "echo $(letters 4096),$(letters 4096),1; } | try");
    assert_refused(box, "{ " TABLE "echo $(letters 4097),m,1; } | try",
                   "standard input:2: the benchmark 'xxx");
    assert_contains(box->err, "is over the limit of 4096 bytes");
    assert_refused(box, "{ " TABLE "echo a,$(letters 4097),1; } | try", "limit of 4096 bytes");
    assert_refused(box,
                   "echo run a cycles=1 | perfhist ingest --commit c --machine $(letters 4097)",
                   "over the limit of 4096 bytes");
}

static void a_run_has_4096_metrics(void **state)
{
    Sandbox *box = *state;
    static const char *const scripts[] = {
        TABLE "seq -f a,m%.0f,1 $n",
        "echo benchmark,$(seq -s, -f m%.0f $n); echo a,$(seq -s, $n)",
        "echo '# started on Monday'; seq -f 1,,e%.0f,1,100.00,, $n",
        "echo BenchmarkSum 1 $(seq -f '1 u%.0f' $n)",
        "echo '{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1';"
        "seq -f ',\"m%.0f\": 1' 2 $n; echo '}]}'",
        "printf 'Elapsed Time: 1s\\n  Paused Time: 0s\\n'; seq -f '  M%.0f: 1' 3 $n",
        "printf 'TABLE,Group 1 Raw,X,%s\\nEvent,Counter,Core 0,\\n' $n;"
        "echo 'Runtime (RDTSC) [s],TSC,1,'; seq -f E%.0f,PMC0,1, 2 $n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        assert_runs(box, "%s n=4096; { %s; } | try", HELPERS, scripts[i]);
        assert_int_equal(json_length(box, "/understood"), 4096);
        assert_exits(box, 2, "%s n=100000; { %s; } | try", CAP(2000000) HELPERS, scripts[i]);
        assert_contains(box->err, "over the limit of 4096 metrics");
    }
}

static void a_tables_metric_names_are_bounded(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "{ " TABLE "seq 99999 | sed \"s/.*/&,&$(letters 999),1/\"; } | try",
                   "over the limit of 32 MiB for a table's metric names");
}

static void perf_stats_rows_are_bounded(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "seq -f CPU%.0f,1,,cycles,1,100.00,, 1e9 | try",
                   "over the limit of 500000 rows that nothing divides");
    assert_refused(box, "{ echo '# started on Monday'; yes 1,,cycles,1,100.00,,; } | try",
                   "over the limit of 500000 rows for a run or an interval");
    assert_refused(box, "seq -f 1,,cpu_%.0f/cycles/,1,100.00,, 5 | try", "more than 4 core types");
}

static void regions_and_forks_are_bounded(void **state)
{
    Sandbox *box = *state;
    assert_refused(box,
                   "seq -f 'TABLE,Region %.0f,Group 1 Raw,X,1\nEvent,Counter,Core 0,\n"
                   "Runtime (RDTSC) [s],TSC,1,' 1e9 | try",
                   "over the limit of 100000 regions");
    assert_refused(
        box,
        "echo '[{\"benchmark\": \"a\", \"mode\": \"avgt\", \"primaryMetric\":"
        "{\"scoreUnit\": \"ns/op\", \"rawData\": ['\"$(times_over 1000 [1],)[1]]}}]\" | try",
        "over the limit of 1000 forks");
}

static void profiles_are_bounded(void **state)
{
    Sandbox *box = *state;
    assert_refused(box,
                   "{ echo \"# Samples: 1 of event 'cycles'\"; echo '# Event count (approx.): 1';"
                   "  echo '# Period;Symbol'; yes '1;[.] f'; } | try",
                   "over the limit of 2000000 rows for an event");
    assert_refused(box,
                   "{ echo 'Percent | Source code & Disassembly of a for cycles (1 samples)';"
                   "  yes '1.00 : 10: nop'; } | try",
                   "over the limit of 2000000 sampled instructions");
    assert_refused(box, "echo events: Ir $(seq -f E%.0f 64) | try", "over the limit of 64 events");
    assert_refused(box, "{ printf 'events: Ir\\nfn=f\\n'; yes '1 4503599627370496'; } | try",
                   "standard input:4: the counts add up to more than 2^53");
}

static void warnings_stop_after_a_hundred(void **state)
{
    Sandbox *box = *state;
    assert_read(box, "{ echo " GO_RESULT "; seq -f '--- FAIL: Benchmark%.0f' 500; } | try");
    assert_contains(box->err, "'Benchmark100' failed");
    assert_lacks(box->err, "'Benchmark101' failed");
    assert_contains(box->err, "further warnings are not shown");
}

static void the_settings_have_1_mib(void **state)
{
    Sandbox *box = *state;
    assert_refused(box, "seq -f '[rule %.0f]' 100000 >.perfhist.ini; echo run a cycles=1 | try",
                   "over the limit of 1 MiB for the settings");
}

static void a_refused_file_stores_nothing(void **state)
{
    Sandbox *box = *state;
    assert_read(box, "echo run a cycles=1 | perfhist ingest --commit c; perfhist export >before");
    assert_refused(
        box,
        "{ seq -f 'Benchmark%.0f 1 5 ns/op' 999; letters 5000000; } | perfhist ingest --commit c",
        "over the limit of 4 MiB for a line");
    assert_read(box, "perfhist export | cmp - before");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(endless_bytes_that_are_no_results_are_refused),
        sandbox_test(results_are_found_after_much_other_output),
        sandbox_test(a_file_past_its_size_is_refused_unread),
        sandbox_test(an_endless_pipe_is_refused_at_that_size),
        sandbox_test(a_table_of_over_a_gigabyte_streams_in),
        sandbox_test(only_a_table_may_hold_over_a_million_runs),
        sandbox_test(whatever_holds_on_to_the_runs_is_stopped_short_of_the_cap),
        sandbox_test(json_is_refused_before_its_tree_is_built),
        sandbox_test(json_nests_64_deep),
        sandbox_test(a_line_has_4_mib),
        sandbox_test(a_line_ending_may_straddle_two_blocks),
        sandbox_test(a_name_has_4096_bytes),
        sandbox_test(a_run_has_4096_metrics),
        sandbox_test(a_tables_metric_names_are_bounded),
        sandbox_test(perf_stats_rows_are_bounded),
        sandbox_test(regions_and_forks_are_bounded),
        sandbox_test(profiles_are_bounded),
        sandbox_test(warnings_stop_after_a_hundred),
        sandbox_test(the_settings_have_1_mib),
        sandbox_test(a_refused_file_stores_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
