/* One list of changes and one acceptance rule: the headline, the gate and `accept` agree. */
#include "support/project.h"

/* Two commits of five runs each, which only a comparison can tell apart. */
#define TWO_COMMITS                                                                                \
    "runs() { for v in 1 2 3 4 5; do echo $1,parse,$(($2 * 10000 + v * 100)); done |"              \
    "  sed '1i commit,benchmark,cycles' | perfhist ingest >&2; }; runs a 100; runs b 110;"

static void a_finding_from_a_comparison_can_be_accepted(void **state)
{
    Sandbox *box = *state;
    project_runs(box, TWO_COMMITS "perfhist accept $(first id) --note known >&2;"
                                  "perfhist report --check -f json");
    assert_json(box, "/findings/0/accepted", "true");
    assert_json(box, "/findings/0/note", "known");
    assert_json(box, "/summary/open", "0");
}

static void an_acceptance_covers_no_larger_regression_under_the_same_id(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  TWO_COMMITS "perfhist accept $(first id) >&2;"
                              "perfhist remove --commit b --yes >&2; runs b 900;"
                              "perfhist report --check -f json");
    assert_json(box, "/headline", "1 open regression");
    assert_json(box, "/findings/0/accepted", "false");
}

static void an_acceptance_survives_a_rename(void **state)
{
    Sandbox *box = *state;
    project_runs(box, TWO_COMMITS "perfhist accept $(first id); perfhist rename parse decode;"
                                  "perfhist report --check; perfhist compare a b --check");
}

static void an_id_that_only_its_own_gate_shows_stays_accepted_after_a_rename(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "series parse cycles 20:1200000 20:1000000 | store; perfhist compare n039 n010 "
                  "--check -f json");
    project_runs(box,
                 "perfhist accept %s; perfhist rename parse decode; perfhist rename default ci;"
                 "perfhist compare n039 n010 --check",
                 json_text(box, "/benchmarks/0/id"));
}

/* Later results show that the whole machine slowed at n020, so the count's fall decides there. */
static void an_id_that_later_names_an_improvement_is_accepted_without_a_size(void **state)
{
    Sandbox *box = *state;
    project_exits(
        box, 1,
        "(series p wall-time 20:1000000 38:2000000;"
        " NOISE=0 series p sim-cycles 20:1000 38:980; for other in qq rrr; do"
        " series $other wall-time 22:1000000 1:2000000 1:1000000 34:2000000; done) | store;"
        "perfhist report ..n023 --check");
    project_runs(box, "perfhist accept $(first id ..n023); perfhist report ..n023 --check >&2");
    assert_contains(box->out, "p, time as measured so far at n020.");
}

static void the_id_of_a_slower_time_does_not_accept_a_count_at_another_commit(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "(series p wall-time 20:1000000 1:2000000 20:1000000;"
                  " NOISE=0 series p sim-cycles 22:1000 19:1100) | store;"
                  "perfhist accept $(first id n020) >&2; perfhist report n020 --check >&2;"
                  "perfhist report --check");
    assert_contains(box->err, "sim-cycles +10.0% at n022");
}

/* The step at n020 has recovered by the tip, where `accept n020` would find nothing open. */
#define RECOVERED_STEP                                                                             \
    "(series p cycles 20:1000000 20:1300000 20:1000000;"                                           \
    " series qq cycles 20:1000000 20:1300000 20:1000000) | store;"

static void the_command_that_a_range_prints_passes_its_gate(void **state)
{
    Sandbox *box = *state;
    project_runs(box,
                 RECOVERED_STEP "perfhist report ..n030 | grep -o 'perfhist accept.*' | sh >&2;"
                                "perfhist report ..n030 --check");
    assert_contains(box->out, "No open regressions, 2 accepted");
}

static void accepting_up_to_a_revision_passes_the_range_that_ends_there(void **state)
{
    Sandbox *box = *state;
    project_runs(box, RECOVERED_STEP "perfhist accept --before n030 >&2;"
                                     "perfhist report ..n030 --check");
    assert_contains(box->out, "No open regressions, 2 accepted");
}

static void a_benchmark_that_began_inside_a_range_is_judged(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "(series old cycles 60:1000; series p cycles 10:- 25:1000000 25:1300000) | store;"
                  "perfhist report n005.. -b p --check");
    project_runs(box, "perfhist accept $(first id); perfhist report n005.. -b p --check");
}

static void an_id_from_compare_is_accepted_from_any_branch(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "repository 30; measure 100 $(seq 0 29); git switch -qc topic $(rev 20);"
                  "commit slow; run 1 130 | perfhist ingest >&2; git switch -q main;"
                  "perfhist compare main...topic --check -f json");
    g_autofree char *id = g_strdup(json_text(box, "/benchmarks/0/id"));
    assert_json(box, "/findings/0/id", id);
    assert_contains(box->err, id);
    project_runs(box,
                 "cd $HOME/repo; perfhist accept %s; perfhist compare main...topic --check;"
                 "perfhist report topic --check",
                 id);
    project_exits(box, 1, "cd $HOME/repo; perfhist accept %s --undo; perfhist report topic --check",
                  id);
    project_runs(box,
                 "cd $HOME/repo; perfhist accept $(first id topic); perfhist report topic --check");
}

static void accepted_steps_add_up_in_a_comparison(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "series p cycles 20:1000000 20:1200000 20:1500000 | store;"
                  "perfhist accept $(first id); perfhist compare n010 n059 --check");
    project_runs(box, "perfhist accept $(first id); perfhist compare n010 n059 --check");
}

static void accepting_a_comparison_accepts_the_steps_inside_it_and_no_others(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "series p cycles 20:1000000 20:1200000 20:1500000 20:1600000 | store;"
                      "perfhist compare n010 n050 -f json");
    project_exits(box, 1, "perfhist accept %s >&2; perfhist report --check -f json",
                  json_text(box, "/benchmarks/0/id"));
    assert_json(box, "/summary/accepted", "2");
    assert_json(box, "/findings/0/commit", "n060");
}

static void the_id_of_a_spike_does_not_accept_an_earlier_regression(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "series p cycles 20:1000000 20:1200000 1:1500000 20:1200000 | store;"
                  "perfhist accept $(first id n040) >&2; perfhist report n040 --check >&2;"
                  "perfhist report --check");
    assert_contains(box->err, "at n020");
}

static void a_retired_benchmark_fails_no_gate(void **state)
{
    Sandbox *box = *state;
    project_runs(box,
                 "(series old cycles 20:1000000 10:1300000; series new cycles 60:1000) | store;"
                 "perfhist report --check -f json");
    assert_json(box, "/findings/0/retired", "true");
    assert_json(box, "/summary/open", "0");
    project_exits(box, 1, "perfhist report ..n029 --check");
}

static void a_benchmark_that_is_measured_now_and_then_is_not_retired(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "(series weekly cycles $(for n in $(seq 24); do"
                  "   echo 1:$((n > 12 ? 1300000 : 1000000)) 6:-; done);"
                  " series daily cycles 166:1000) | store; perfhist report --check -f json");
    assert_json(box, "/benchmarks/0/benchmark", "weekly");
    assert_json(box, "/benchmarks/0/status", "regression");
    assert_json(box, "/findings/0/retired", "false");
}

static void a_change_is_the_same_in_every_report_that_holds_it(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "NOISE=0.02 series faint cycles 150:1000000 30:1020000 | store;"
                      "seq -f n179,,s%%g,cycles,1000 3000 | store; perfhist report -f json");
    g_autofree char *commit = g_strdup(json_text(box, "/findings/0/commit"));
    g_autofree char *confirmed = g_strdup(json_text(box, "/findings/0/confirmed"));
    const double change_pct = json_number(box, "/findings/0/change_pct");
    const char *const commands[] = {"report -b faint", "report n130..", "report n130.. -b faint"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        project_runs(box, "perfhist %s -f json", commands[i]);
        assert_json(box, "/findings/0/commit", commit);
        assert_json(box, "/findings/0/confirmed", confirmed);
        assert_near(json_number(box, "/findings/0/change_pct"), change_pct, 0);
    }
    project_runs(box, "perfhist history faint -f json");
    assert_json(box, "/series/0/findings/0/commit", commit);
    assert_json(box, "/series/0/findings/0/confirmed", confirmed);
}

static void a_range_shows_its_true_part_of_a_compounding_drift(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "series p cycles $(awk 'BEGIN { for (n = 0; n < 200; n++)"
                      "  printf \"1:%%.0f \", 1e6 * 1.01 ^ n }') | store;"
                      "perfhist report n179.. -f json");
    assert_near(json_number(box, "/findings/0/change_pct"), 22.0, 1);
    project_runs(box, "perfhist history p n099.. -f json");
    assert_near(json_number(box, "/series/0/points/0/level"), 2.705e6, 3e4);
}

static void a_drift_and_a_step_at_one_commit_have_their_own_ids(void **state)
{
    Sandbox *box = *state;
    project_runs(box,
                 "(series p wall-time $(seq -f 1:%%.0f 2000000 -10000 1410000);"
                 "NOISE=0 series p sim-cycles 59:1000 1:1100) | store; perfhist report -f json");
    assert_json(box, "/findings/0/commit", "n059");
    assert_json(box, "/findings/1/commit", "n059");
    assert_string_not_equal(json_text(box, "/findings/0/id"), json_text(box, "/findings/1/id"));
}

/* Four benchmarks with steps at random, and three runs at each commit. */
static char *random_history(GRand *rand, int length)
{
    static const double factors[] = {0.8, 1.03, 1.1, 1.5};
    const double noise = 0.01 * g_rand_int_range(rand, 0, 3);
    double levels[] = {1e6, 1e6, 1e6, 1e6};
    GString *table = g_string_new("commit,date,benchmark,wall-time\n");
    for (int n = 0; n < length; n++) {
        for (size_t b = 0; b < G_N_ELEMENTS(levels); b++) {
            if (g_rand_int_range(rand, 0, length) < 2)
                levels[b] *= factors[g_rand_int_range(rand, 0, G_N_ELEMENTS(factors))];
            const double batch = levels[b] * (1 + noise * g_rand_double_range(rand, -1, 1));
            for (int run = 0; run < 3; run++)
                g_string_append_printf(table, "n%03d,2020-01-01T00:%02d:00Z,b%zu,%.0f\n", n, n, b,
                                       batch * g_rand_double_range(rand, 0.997, 1.003));
        }
    }
    return g_string_free(table, FALSE);
}

/* The ids of the findings that fail the gate, none of which comes twice. */
static char *failing_ids(Sandbox *box)
{
    GString *ids = g_string_new(NULL);
    for (size_t i = 0; i < json_length(box, "/findings"); i++) {
        g_autofree char *fails = g_strdup_printf("/findings/%zu/fails", i);
        g_autofree char *id = g_strdup_printf("/findings/%zu/id", i);
        assert_lacks(ids->str, json_text(box, id));
        if (g_str_equal(json_text(box, fails), "true"))
            g_string_append_printf(ids, " %s", json_text(box, id));
    }
    return g_string_free(ids, FALSE);
}

/* Tells whether the gate failed. */
static bool check_agreement(Sandbox *box, const char *command)
{
    project_runs(box, "perfhist %s -f json", command);
    const bool has_failed = g_str_equal(json_text(box, "/check/status"), "failed");
    g_autofree char *ids = failing_ids(box);
    assert_true(has_failed == (*ids != '\0'));
    if (!has_failed)
        return false;
    assert_true(json_number(box, "/summary/open") > 0);
    project_exits(box, 1, "perfhist %s --check", command);
    project_runs(box, "perfhist accept %s; perfhist %s --check; perfhist accept --undo %s", ids,
                 command, ids);
    return true;
}

static void whatever_fails_a_gate_is_in_the_headline_and_can_be_accepted(void **state)
{
    static const int lengths[] = {2, 3, 6, 12, 40};
    Sandbox *box = *state;
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    int failures = 0;
    for (size_t trial = 0; trial < 3 * G_N_ELEMENTS(lengths); trial++) {
        const int length = lengths[trial % G_N_ELEMENTS(lengths)];
        g_autofree char *table = random_history(rand, length);
        project_runs(box, "rm -f perfhist.db; perfhist ingest <<END\n%sEND", table);
        const int newer = g_rand_int_range(rand, 1, length);
        const int older = g_rand_int_range(rand, 0, newer);
        g_autofree char *range = g_strdup_printf("report n%03d..n%03d", older, newer);
        g_autofree char *commit = g_strdup_printf("report n%03d", newer);
        g_autofree char *sides = g_strdup_printf("compare n%03d n%03d", older, newer);
        const char *const commands[] = {range, commit, sides, "report"};
        for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
            failures += check_agreement(box, commands[i]);
    }
    assert_true(failures >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_finding_from_a_comparison_can_be_accepted),
        sandbox_test(an_acceptance_covers_no_larger_regression_under_the_same_id),
        sandbox_test(an_acceptance_survives_a_rename),
        sandbox_test(an_id_that_only_its_own_gate_shows_stays_accepted_after_a_rename),
        sandbox_test(an_id_that_later_names_an_improvement_is_accepted_without_a_size),
        sandbox_test(the_id_of_a_slower_time_does_not_accept_a_count_at_another_commit),
        sandbox_test(the_command_that_a_range_prints_passes_its_gate),
        sandbox_test(accepting_up_to_a_revision_passes_the_range_that_ends_there),
        sandbox_test(a_benchmark_that_began_inside_a_range_is_judged),
        sandbox_test(an_id_from_compare_is_accepted_from_any_branch),
        sandbox_test(accepted_steps_add_up_in_a_comparison),
        sandbox_test(accepting_a_comparison_accepts_the_steps_inside_it_and_no_others),
        sandbox_test(the_id_of_a_spike_does_not_accept_an_earlier_regression),
        sandbox_test(a_retired_benchmark_fails_no_gate),
        sandbox_test(a_benchmark_that_is_measured_now_and_then_is_not_retired),
        sandbox_test(a_change_is_the_same_in_every_report_that_holds_it),
        sandbox_test(a_range_shows_its_true_part_of_a_compounding_drift),
        sandbox_test(a_drift_and_a_step_at_one_commit_have_their_own_ids),
        sandbox_test(whatever_fails_a_gate_is_in_the_headline_and_can_be_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
