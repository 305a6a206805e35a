/* The JSON of Bencher, github-action-benchmark's custom tools, BenchmarkDotNet and asv. */
#include "support/check.h"
#include "support/described.h"

#define ASV_FILE(rest)                                                                             \
    "{\"commit_hash\": \"abc\", \"params\": {\"machine\": \"box\"}, \"python\": \"3.6\", " rest "}"

static void bmf_measures_get_bencher_s_units(G_GNUC_UNUSED void **state)
{
    assert_file_gives("fixtures/bmf/version-0.json",
                      "parse x0: wall-time=1250.5 ns, throughput=800000 ops/s\n"
                      "make x0: build-time=87500000000 ns, file-size=4096 bytes, warnings=3\n");
    /* A measure of the user's has no unit, so it is not taken for a known time. */
    assert_text_gives("{\"a\": {\"wall-time\": {\"value\": 2}}}", "a x0: custom-wall-time=2\n");
}

static void bmf_variants_stay_apart(G_GNUC_UNUSED void **state)
{
    assert_file_gives("fixtures/bmf/version-1.json",
                      "copy/kind=deep/threads=2 x0: wall-time=40 ns, latency-p99=90 ns\n"
                      "copy x0: wall-time=20 ns\n");
}

static void bmf_that_lacks_something_says_so(G_GNUC_UNUSED void **state)
{
    assert_text_gives("{\"a\": {\"latency\": {\"value\": null}, \"n\": {\"value\": 1}}}",
                      "a x0: n=1\ninput: 'a' has no value for 'latency'\n");
    assert_text_refused("{\"a\": {\"n\": {\"value\": 1}}, \"b\": 5}", "'b' has no object");
    assert_text_refused("{\"a\": {\"n\": {\"value\": 1}}", "cut short");
}

static void custom_results_are_named_by_their_units(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/custom-json/results.json");
    g_autofree char *text = describe(result);
    assert_contains(text, "load x0: wall-time=12500000 ns\nload x0: bytes=2097152 bytes\n"
                          "serve x0: req/s=900 req/s\naccuracy x0: %=97 %\n");
    assert_contains(text, "'Percent' does not show whether lower is better");
    assert_null(strstr(text, "--suite"));
}

static void custom_results_are_not_pooled_or_dropped_in_silence(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text("[{\"name\": \"a\", \"unit\": \"ms\", \"value\": 1},"
                                       "{\"name\": \"a\", \"unit\": \"s\", \"value\": \"2\"},"
                                       "{\"unit\": \"s\", \"value\": 3},"
                                       "{\"name\": \"b\", \"unit\": \"s\", \"value\": null}]");
    assert_int_equal(result->runs->len, 2);
    assert_contains(result->warnings->str, "--suite");
    assert_contains(result->warnings->str, "result 3 has no name");
    assert_contains(result->warnings->str, "'b' has no value");
}

static void benchmarkdotnet_jobs_stay_apart(G_GNUC_UNUSED void **state)
{
    assert_file_gives("fixtures/benchmarkdotnet/jobs.json",
                      "Shop.Text.Join(Size: 64): wall-time=120.5 ns, allocated-bytes=152 bytes, "
                      "Gen0Collects=0.05 (evidence)\n"
                      "Shop.Text.Join(Size: 64): wall-time=122.5 ns\n"
                      "Shop.Text.Join/.NET 8.0: wall-time=110 ns\n"
                      "Shop.Text.Join/Runtime=.NET 9.0/Server=True: wall-time=100 ns\n"
                      "fixtures/benchmarkdotnet/jobs.json: 'Shop.Text.Join/ShortRun' failed, and "
                      "is not stored\n");
}

static void benchmarkdotnet_without_samples_gives_its_median(G_GNUC_UNUSED void **state)
{
    assert_text_gives("{\"Benchmarks\": [{\"FullName\": \"A.B\", \"Statistics\": "
                      "{\"N\": 15, \"Median\": 7, \"Mean\": 8, \"StandardDeviation\": 2}}]}",
                      "A.B x15: wall-time=7 ns ~2\n");
}

static void asv_results_have_their_commit_machine_and_units(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/asv/results/box/d462d102-virtualenv-py3.14.json");
    g_autofree char *text = describe(result);
    assert_int_equal(result->runs->len, 5);
    assert_string_equal(run_at(result, 0)->machine, "box/virtualenv-py3.14");
    assert_string_equal(run_at(result, 0)->cpu, "Test CPU");
    assert_contains(text, "d462d102 2026-12-25T18:59:29Z text.Join.time_join(1000, 'a') x6: "
                          "wall-time=12829.7 ns ~94.1438 {benchmark version 62c81bfa2954}\n");
    assert_contains(text, "text.Skip.track_words(1) x0: words/s=40 words/s");
    assert_contains(text, "text.peakmem_list x0: peak-memory=26984448 bytes");
    assert_contains(text, "text.track_size x0: value=12 ");
    assert_contains(text, "left out 1 result that failed, such as 'text.time_broken'");
}

static void asv_samples_are_runs(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_file("fixtures/asv/results/box/1aa748b1-virtualenv-py3.14.json");
    g_autofree char *text = describe(result);
    assert_int_equal(result->runs->len, 12);
    assert_contains(text, "time_join(10, 'a'): wall-time=471.223 ns {benchmark version 62c81bfa");
}

static void asv_format_1_is_read(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result = read_text(ASV_FILE(
        "\"requirements\": {\"six\": \"1.2\"}, \"results\": {\"time_a\": 2, \"mem_b\": {"
        "\"params\": [[\"1\", \"2\"], [\"x\", \"y\"]], \"result\": [10, 20, NaN, 40]},"
        "\"time_c\": {\"result\": [1], \"stats\": [{\"q_25\": 1, \"q_75\": 1, \"repeat\": 9}]}}"));
    g_autofree char *text = describe(result);
    assert_string_equal(run_at(result, 0)->machine, "box/py3.6-six1.2");
    assert_contains(text, "time_a x0: wall-time=2000000000 ns\n");
    assert_contains(text, "mem_b(1, y) x0: object-size=20 bytes\n");
    assert_contains(text, "mem_b(2, y) x0: object-size=40 bytes\n");
    assert_contains(text, "time_c x9: wall-time=1000000000 ns\n");
    assert_string_equal(result->warnings->str, "");
}

static void an_asv_version_of_the_user_s_own_is_kept_whole(G_GNUC_UNUSED void **state)
{
    g_autoptr(Read) result =
        read_text(ASV_FILE("\"results\": {\"time_a\": 2}, \"benchmark_version\": {\"time_a\": "
                           "\"2024-01-31, take 2\"}"));
    assert_string_equal(value_of(run_at(result, 0), "wall-time")->setup,
                        "benchmark version 2024-01-31, take 2");
}

static void asv_files_that_cannot_be_understood_say_so(G_GNUC_UNUSED void **state)
{
    assert_text_refused(ASV_FILE("\"version\": 3, \"results\": {}"), "format 3 is newer");
    assert_text_refused(ASV_FILE("\"results\": {\"time_a\": {\"params\": [[]], \"result\": [1]}}"),
                        "one result for each combination");
    g_autoptr(Read) result = read_text(ASV_FILE("\"results\": {\"track_a\": 5}"));
    assert_contains(result->warnings->str, "without their units");
}

static void a_repeated_key_draws_a_warning(G_GNUC_UNUSED void **state)
{
#define MEASURES "{\"n\": {\"value\": 1}}"
    assert_text_gives(
        "{\"a\": " MEASURES ",\n\"a\": {\"n\": {\"value\": 2}}}",
        "a x0: n=2\ninput: the key \"a\" on line 2 repeats one in its object, and only "
        "a key's last value is read (1 value lost in all); give each a name of its own\n");
    static const char *const cases[][2] = {
        {"{\"a\": {\"n\": {\"value\": 1}, \"n\" : {\"value\": 2}}}", "key \"n\" on line 1"},
        {"{\"a/b\": " MEASURES ", \"a\\/b\": " MEASURES "}", "key \"a\\/b\""},
        {"{\"a\": " MEASURES ", /* \" } */ // {\n'a': " MEASURES "}", "key 'a' on line 2"},
        {"{\"a\": " MEASURES ", \"a\": {}}\n{\"b\": " MEASURES ", \"b\": " MEASURES "}",
         "2 values lost"},
        {"{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1, \"time_unit\": \"ns\", "
         "\"real_time\": 2}]}",
         "key \"real_time\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Read) result = read_text(cases[i][0]);
        assert_contains(result->warnings->str, cases[i][1]);
    }
}

static void keys_of_other_objects_and_within_strings_are_no_repeats(G_GNUC_UNUSED void **state)
{
    assert_text_gives("{\"n\": " MEASURES ", \"value\": " MEASURES "}",
                      "n x0: n=1\nvalue x0: n=1\n");
    assert_text_gives("[{\"extra\": \"\\\"name\\\": } it's \\\\\", \"name\": \"unit\", \"unit\": "
                      "\"ns\", \"value\": 1}]",
                      "unit x0: wall-time=1 ns\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bmf_measures_get_bencher_s_units),
        cmocka_unit_test(bmf_variants_stay_apart),
        cmocka_unit_test(bmf_that_lacks_something_says_so),
        cmocka_unit_test(custom_results_are_named_by_their_units),
        cmocka_unit_test(custom_results_are_not_pooled_or_dropped_in_silence),
        cmocka_unit_test(benchmarkdotnet_jobs_stay_apart),
        cmocka_unit_test(benchmarkdotnet_without_samples_gives_its_median),
        cmocka_unit_test(asv_results_have_their_commit_machine_and_units),
        cmocka_unit_test(asv_samples_are_runs),
        cmocka_unit_test(asv_format_1_is_read),
        cmocka_unit_test(an_asv_version_of_the_user_s_own_is_kept_whole),
        cmocka_unit_test(asv_files_that_cannot_be_understood_say_so),
        cmocka_unit_test(a_repeated_key_draws_a_warning),
        cmocka_unit_test(keys_of_other_objects_and_within_strings_are_no_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
