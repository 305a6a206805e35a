/* A folder given in place of result files. */
#include "support/project.h"

static void a_folder_stands_for_the_result_files_below_it(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "mkdir -p out/deep out/.cache; ln -s .. out/deep/loop;"
                      "echo 'BenchmarkA 1 5 ns/op' >out/a.txt;"
                      "echo 'BenchmarkB 1 6 ns/op' >out/deep/b.txt;"
                      "echo 'BenchmarkC 1 7 ns/op' >out/.cache/c.txt;"
                      "echo '<html>' >out/index.html; perfhist ingest --commit a out");
    assert_contains(box->out, "Stored 2 runs (2 values) of 2 benchmarks");
    assert_contains(box->err, "out: left out 1 file in no known format: out/index.html");
}

static void a_folder_without_results_or_with_a_bad_file_is_refused(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 2, "mkdir out; perfhist ingest --commit a out");
    assert_contains(box->err, "out: the folder has no file in a known format");
    project_exits(box, 2,
                  "echo 'BenchmarkA 1 5 ns/op' >out/a.txt;"
                  "echo '{\"machine_info\": {' >out/b.json; perfhist ingest --commit a out");
    assert_contains(box->err, "out/b.json:1: the JSON is cut short");
}

static void asv_s_folder_is_a_history_even_with_a_failed_build(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "cp -r \"$SOURCE/fixtures/asv/results\" .;"
                      "echo '{\"commit_hash\": \"abc\", \"params\": {\"machine\": \"box\"},"
                      "\"results\": {\"time_a\": null}}' >failed.json; cp failed.json results/box;"
                      "perfhist ingest results");
    assert_contains(box->out, "of 5 benchmarks at 2 commits on box/virtualenv-py3.14");
    assert_contains(box->err, "failed.json: left out 1 result that failed");
    assert_null(strstr(box->err, "no known format"));
    project_runs(box, "perfhist ingest results");
    assert_contains(box->out, "Nothing new");
    project_exits(box, 2, "perfhist ingest failed.json");
    assert_contains(box->err, "no results");
}

static void callgrind_s_threads_add_up_across_files(void **state)
{
    Sandbox *box = *state;
    project_runs(box,
                 "mkdir out; : >out/a.out; for t in 1 2 3; do"
                 " printf '# callgrind format\\npid: 9\\ncmd: a\\npart: 1\\nthread: %%s\\nevents: "
                 "Ir\\nfn=f\\n1 %%s00\\ntotals: %%s00\\n' $t $t $t >out/a.out-0$t; done");
    static const char *const operands[] = {"out", "out/a.out*", "out/a.out",
                                           "out/a.out-03 out/a.out-0[12]"};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        project_runs(box, "perfhist ingest --commit c%zu %s && perfhist export --commit c%zu", i,
                     operands[i], i);
        assert_contains(box->out, "Stored 1 run");
        assert_contains(box->out, "sim-instructions,600,");
        assert_null(strstr(box->err, "warning"));
    }
    project_runs(box, "perfhist ingest --commit d out/a.out-01");
    assert_contains(box->err, "only one of its run's threads");
}

static void a_folder_is_compared_with_the_suite_that_it_was_stored_as(void **state)
{
    Sandbox *box = *state;
    project_exits(
        box, 1,
        "mkdir out; count() { printf 'benchmark,sim-instructions\\n%%s,%%s' $1 $2 >out/$1.csv; };"
        "count p 1000; count q 1000; perfhist ingest --commit v1 --suite server/ out;"
        "count q 1200; perfhist compare v1 out --suite server --check");
    assert_contains(box->err, "check failed: server/q regressed: sim-instructions +20.0%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_folder_is_compared_with_the_suite_that_it_was_stored_as),
        sandbox_test(a_folder_stands_for_the_result_files_below_it),
        sandbox_test(a_folder_without_results_or_with_a_bad_file_is_refused),
        sandbox_test(asv_s_folder_is_a_history_even_with_a_failed_build),
        sandbox_test(callgrind_s_threads_add_up_across_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
