/* `compare --run`, and what a stored experiment says later. */
#include "support/experiments.h"

#define FIRST_METRIC "/benchmarks/0/metrics/0"

static void a_slowdown_is_found_with_its_interval(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 1,
                     "start; edit a=1100; perfhist compare HEAD^ HEAD --run --check -f json");
    assert_json(box, "/benchmarks/0/benchmark", "s/a");
    assert_json(box, "/benchmarks/0/status", "regression");
    assert_json(box, "/benchmarks/1/status", "unchanged");
    assert_json(box, FIRST_METRIC "/noise", "experiment");
    assert_near(json_number(box, FIRST_METRIC "/interval_pct/0"), 9, 1);
    assert_near(json_number(box, FIRST_METRIC "/interval_pct/1"), 11, 1);
    assert_in_range(json_number(box, FIRST_METRIC "/rounds"), 10, 15);
}

static void it_answers_later_without_running(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edit a=1100; perfhist compare HEAD^...HEAD --run -b s/a");
    assert_contains(box->out, "interval");
    assert_logged(box, "ran", 20, 30);
    experiment_exits(box, 1, "perfhist compare HEAD^ HEAD --check -f json");
    assert_json(box, FIRST_METRIC "/noise", "experiment");
    experiment_runs(box, "perfhist compare HEAD HEAD^ --check -f json");
    assert_json(box, "/benchmarks/0/status", "improvement");
    assert_logged(box, "ran", 0, 0);
    experiment_runs(box, "perfhist export -f csv");
    assert_lacks(box->out, "s/a");
}

static void it_outranks_the_history(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 1,
                     "start; nights 12 1000; nights 1 1200 1200;"
                     "perfhist compare HEAD^ HEAD -b s/a --check");
    experiment_runs(box, "perfhist compare HEAD^ HEAD -b s/a --run --check");
    experiment_runs(box, "perfhist compare HEAD^ HEAD -f json");
    assert_json(box, "/benchmarks/0/benchmark", "s/b");
    assert_json(box, FIRST_METRIC "/noise", "history");
    assert_json(box, "/benchmarks/1/status", "unchanged");
    experiment_runs(box, "perfhist report HEAD -b s/a --check; perfhist report -b s/a --check");
}

static void it_fails_the_range_between_its_commits_where_the_history_is_too_noisy(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box,
                    "start; nights 1 1200; git tag v1; nights 1 600; edit a=1500; nights 1 3000;"
                    "nights 1 1300; perfhist report v1..HEAD --check;"
                    "perfhist compare v1 HEAD --run -b s/a");
    experiment_exits(box, 1, "perfhist report v1..HEAD --check -f json");
    assert_json(box, "/headline", "1 open regression");
    assert_json(box, "/findings/0/verified", "true");
    experiment_runs(box, "perfhist accept %s; perfhist report v1..HEAD --check",
                    json_text(box, "/findings/0/id"));
}

static void it_judges_results_that_came_from_two_cpu_models(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; echo run s/a wall-time=1000000 | perfhist ingest --cpu old; edit;"
                         "echo run s/a wall-time=1200000 | perfhist ingest --cpu new;"
                         "perfhist compare HEAD^ HEAD");
    assert_contains(box->out, "cannot be compared");
    experiment_runs(box, "perfhist compare HEAD^ HEAD --run -b s/a >/dev/null;"
                         "perfhist compare HEAD^ HEAD --check");
    assert_lacks(box->out, "cannot be compared");
}

static void it_answers_for_a_cost_that_the_history_lacks(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 1,
                     "start; nights 12 1000; echo 1500 >b; nights 1 1000;"
                     "echo 'echo run a wall-time=1000000 allocations=$(cat b)' >~/bench.sh;"
                     "perfhist compare HEAD^ HEAD --run --check");
    experiment_exits(box, 1, "perfhist compare HEAD^ HEAD --check");
    assert_contains(box->err, "s/a regressed: allocations +50.0%");
}

static void its_regression_can_be_accepted(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edit a=1100; perfhist compare HEAD^ HEAD --run -f json");
    g_autofree char *id = g_strdup(json_text(box, "/benchmarks/0/id"));
    experiment_runs(box, "perfhist accept %s; perfhist compare HEAD^ HEAD --check", id);
    experiment_runs(box, "echo 1300 >a; git commit -qam 'Do more\n\nPerfhist-Accept: s/a +25%%';"
                         "perfhist compare HEAD^ HEAD --run --check");
}

static void one_revision_is_compared_with_the_working_tree(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; echo 800 >a; perfhist compare HEAD --run -f json");
    assert_json(box, "/benchmarks/0/status", "improvement");
    experiment_runs(box, "git status --porcelain --ignored; git worktree list | wc -l");
    assert_string_equal(box->out, " M a\n1\n");
}

static void too_few_rounds_pass_no_gate(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 2,
                     "start; edit a=2000;"
                     "perfhist compare HEAD^ HEAD --run --rounds 3 --check -f json");
    assert_json(box, "/benchmarks/0/status", "inconclusive");
    assert_contains(box->out, "\"interval_pct\":[-100,null]");
    assert_contains(json_text(box, "/notes/0"), "--rounds");
    assert_contains(json_text(box, "/check/reason"), "rounds");
    assert_logged(box, "ran", 6, 6);
}

static void the_time_limit_ends_it(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edit; echo sleep 0.3 >>~/bench.sh;"
                         "perfhist compare HEAD^ HEAD --run --time-limit 2s");
    assert_logged(box, "ran", 2, 8);
}

static void a_hang_ends_at_the_shorter_limit(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 2,
                     "start; edit; echo sleep 600 >>~/bench.sh;"
                     "perfhist compare HEAD^ HEAD --run --time-limit 1s");
    assert_contains(box->err, "bench.sh");
    experiment_exits(box, 2,
                     "echo timeout = 1s >>.perfhist.ini;"
                     "perfhist compare HEAD^ HEAD --run --time-limit 1h");
    assert_contains(box->err, "bench.sh");
}

static void an_exact_count_takes_one_round(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edit a=1020;"
                         "echo 'echo >>~/ran; echo run a sim-instructions=$(cat a)' >~/bench.sh;"
                         "perfhist compare HEAD^ HEAD --run -f json");
    assert_json(box, "/benchmarks/0/status", "regression");
    assert_near(json_number(box, FIRST_METRIC "/interval_pct/0"), 2, 1e-9);
    assert_logged(box, "ran", 2, 2);
}

static void a_benchmark_that_is_decided_stops(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box,
                    "start; edit a=1500 b=1500;"
                    "printf '[suite t]\\ncommand = echo run c wall-time=$(shuf -i 100-200 -n1)\\n'"
                    " >>.perfhist.ini; perfhist compare HEAD^ HEAD --run --rounds 40 -f json");
    assert_json(box, "/benchmarks/2/metrics/0/rounds", "40");
    assert_logged(box, "ran", 20, 30);
}

static void a_failure_is_shown_and_the_rest_goes_on(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 2, "start; edit crashes=; perfhist compare HEAD^ HEAD --run");
    assert_contains(box->err, "bench.sh");
    assert_contains(box->err, "out of cheese");
    experiment_exits(box, 2,
                     "printf '[suite t]\\ncommand = echo run c allocations=5\\n' >>.perfhist.ini;"
                     "perfhist compare HEAD^ HEAD --run -f json");
    assert_int_equal(json_length(box, "/benchmarks"), 1);
    assert_json(box, "/check/status", "unjudged");
    experiment_exits(box, 2, "edit broken=; perfhist compare HEAD~2 HEAD --run");
    assert_contains(box->err, "test ! -e broken");
}

static void a_benchmark_that_the_older_side_lacks_is_new(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edit 'c=run c allocations=5';"
                         "printf '[suite t]\\ncommand = cat c\\n' >>.perfhist.ini;"
                         "perfhist compare HEAD^ HEAD --run --check -f json");
    assert_json(box, "/benchmarks/0/status", "added");
    assert_contains(box->err, "counts as new");
    experiment_exits(box, 2, "perfhist compare HEAD^ HEAD --run -b t/c");
    experiment_exits(box, 2, "perfhist compare HEAD HEAD^ --run");
}

static void waiting_is_named_and_not_profiled(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edit a=0.01; echo 0.2 >a; printf '[benchmark nap]\\n"
                         "command = sleep $(cat a)\\nmeasure = clock\\n' >.perfhist.ini;"
                         "perfhist compare HEAD --run -f json");
    assert_json(box, "/benchmarks/0/cause", "waiting");
    assert_lacks(box->out, "sampled-");
    assert_lacks(box->out, "sim-");
}

static void what_cannot_be_run_is_refused(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 2, "start; edit; perfhist compare HEAD^ HEAD --rounds 5");
    assert_contains(box->err, "--run");
    experiment_exits(box, 2, "perfhist compare HEAD^ nowhere --run");
    assert_contains(box->err, "'nowhere'");
    experiment_exits(box, 2, "perfhist compare HEAD^ HEAD --run -b s/c");
    assert_contains(box->err, "--benchmark");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_slowdown_is_found_with_its_interval),
        sandbox_test(it_answers_later_without_running),
        sandbox_test(it_outranks_the_history),
        sandbox_test(it_fails_the_range_between_its_commits_where_the_history_is_too_noisy),
        sandbox_test(it_judges_results_that_came_from_two_cpu_models),
        sandbox_test(it_answers_for_a_cost_that_the_history_lacks),
        sandbox_test(its_regression_can_be_accepted),
        sandbox_test(one_revision_is_compared_with_the_working_tree),
        sandbox_test(too_few_rounds_pass_no_gate),
        sandbox_test(the_time_limit_ends_it),
        sandbox_test(a_hang_ends_at_the_shorter_limit),
        sandbox_test(an_exact_count_takes_one_round),
        sandbox_test(a_benchmark_that_is_decided_stops),
        sandbox_test(a_failure_is_shown_and_the_rest_goes_on),
        sandbox_test(a_benchmark_that_the_older_side_lacks_is_new),
        sandbox_test(waiting_is_named_and_not_profiled),
        sandbox_test(what_cannot_be_run_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
