/* `bisect`, and what reports make of it. */
#include "support/experiments.h"

/* A finding between changes 10 and 27, whose culprit is change 16. */
#define GAP "start; nights 10 1000; edits 5; edit a=1200; edits 10; nights 10 1200;"

static void a_finding_moves_to_its_commit(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, GAP "perfhist report -f json");
    assert_blames(box, 10, 27);
    assert_json(box, "/findings/0/verified", "null");
    g_autofree char *id = g_strdup(json_text(box, "/findings/0/id"));
    assert_contains(json_text(box, "/findings/0/bisect"), "perfhist bisect ");
    assert_contains(json_text(box, "/findings/0/bisect"), id);
    experiment_runs(box, "perfhist bisect %s", id);
    assert_contains(box->out, "change 16");
    assert_contains(box->out, "author");
    assert_contains(box->out, "reproduced: wall-time +");
    assert_logged(box, "built", 6, 7);
    experiment_exits(box, 1, "perfhist report --check -f json");
    assert_blames(box, 15, 16);
    assert_json(box, "/findings/0/verified", "true");
    assert_json(box, "/findings/0/id", id);
    assert_json(box, "/findings/0/bisect", "null");
    experiment_runs(box, "perfhist bisect; perfhist accept %s; perfhist report --check", id);
    assert_logged(box, "built", 0, 0);
}

static void an_event_offers_to_bisect_only_its_regressions(void **state)
{
    Sandbox *box = *state;
    project_runs(box,
                 "repository 4; cd ~/repo; printf '[suite s]\\ncommand = true\\n' >.perfhist.ini;"
                 "count() { printf 'run s/%%s sim-cycles=%%s\\n' a $2 b $2 c $3 |"
                 "  perfhist ingest --commit $1 >&2; };"
                 "count HEAD~3 1000 1000; count HEAD 1200 800; perfhist report -f json");
    assert_json(box, "/findings/2/status", "improvement");
    g_autofree char *improvement = g_strdup(json_text(box, "/findings/2/id"));
    project_runs(box, "cd ~/repo; perfhist report | grep 'perfhist bisect'");
    assert_lacks(box->out, improvement);
}

static void what_an_experiment_confirms_is_new_once(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; nights 10 1000; echo 1300 >a; for night in 1 2 3 4 5; do"
                         "  nights 1 1300; perfhist bisect >/dev/null;"
                         "  perfhist report --new --check >/dev/null || echo new on $night; done");
    assert_string_equal(box->out, "new on 1\n");
}

static void a_false_alarm_is_dismissed(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 1, "start; nights 10 1000; nights 10 1200; perfhist report --check");
    experiment_runs(box, "perfhist bisect");
    assert_contains(box->out, "not reproduced");
    experiment_runs(box, "perfhist report --check -f json");
    assert_json(box, "/findings/0/verified", "false");
    assert_json(box, "/summary/open", "0");
}

static void a_dismissed_finding_is_not_laid_at_another_culprit(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; nights 10 1000; edit a=1200; edits 2; nights 10 1200 1300;"
                         "perfhist bisect -f json");
    assert_int_equal(json_length(box, "/events"), 2);
    experiment_runs(box, "perfhist compare $(rev 3) HEAD -b s/b --check");
    assert_contains(box->out, "not reproduced");
    assert_lacks(box->out, "bisect");
}

static void a_range_without_a_change_shows_what_was_ruled_out(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edits 4; perfhist bisect $(rev 0)..HEAD");
    assert_contains(box->out, "interval");
    assert_logged(box, "built", 2, 2);
}

static void what_cannot_be_told_stays_as_it_was(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, GAP "perfhist bisect --rounds 4");
    assert_contains(box->err, "cannot tell");
    experiment_exits(box, 1, "perfhist report --check -f json");
    assert_blames(box, 10, 27);
    assert_json(box, "/findings/0/verified", "null");
}

static void another_machine_dismisses_nothing(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; nights 10 1000; nights 10 1200;"
                         "sed -i '1a machine = laptop' .perfhist.ini; perfhist bisect");
    assert_contains(box->err, "not reproduced here");
    experiment_exits(box, 1, "perfhist report --check --machine default");
}

static void one_bisection_serves_an_event(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; nights 10 1000; edits 5; edit a=1200 b=1100; edits 9;"
                         "nights 10 1200 1100; perfhist bisect -f json");
    g_autofree char *culprit = project_rev(box, 16);
    assert_json(box, "/findings/0/commit", culprit);
    assert_json(box, "/findings/1/commit", culprit);
    assert_logged(box, "built", 6, 6);
}

static void benchmarks_may_part_ways(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edits 2; edit a=1300; edits 8; edit b=1100; edits 3;"
                         "perfhist bisect $(rev 0)..HEAD -f json");
    g_autofree char *first = project_rev(box, 3);
    g_autofree char *second = project_rev(box, 12);
    assert_json(box, "/findings/0/commit", first);
    assert_json(box, "/findings/1/commit", second);
    assert_json(box, "/findings/1/verified", "true");
}

static void it_steps_around_what_cannot_be_measured(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box,
                    "start; edit; edit a=1200; edit; edit crashes=; edit; edit -crashes broken=;"
                    "edits 4; edit -broken; edits 4; perfhist bisect $(rev 0)..HEAD -f json");
    assert_blames(box, 1, 2);
    assert_contains(box->err, "stepping around");
}

static void a_culprit_among_broken_commits_stays_a_range(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; edits 2; edit broken=; edit a=1200; edit -broken; edits 2;"
                         "perfhist bisect $(rev 0)..HEAD -f json");
    assert_blames(box, 2, 5);
    assert_json(box, "/findings/0/suspect_count", "3");
}

#define MERGED                                                                                     \
    "start; nights 10 1000; git checkout -qb side; edits 2; edit a=1200; edits 2;"                 \
    "git checkout -q main; edits 2; git merge -q --no-edit side; nights 10 1200;"

static void it_enters_a_merged_branch(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, MERGED "perfhist bisect -f json");
    assert_blames(box, 12, 13);
    experiment_runs(box, "perfhist bisect $(rev 0)..HEAD -f json");
    assert_blames(box, 12, 13);
    experiment_runs(box, "cp perfhist.db ..; cd ..; perfhist report -f json");
    assert_blames(box, 12, 13);
    assert_json(box, "/findings/0/suspects/0/subject", "change 13");
}

static void a_merge_can_be_the_culprit_itself(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box, "start; git checkout -qb side; edits 2; git checkout -q main; edit;"
                         "git merge --no-commit side >&2; edit a=1200; edit;"
                         "perfhist bisect $(rev 0)..HEAD -f json");
    assert_blames(box, 3, 4);
}

static void identical_builds_are_not_run(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box,
                    "start; sed -i '1a artifacts = program' .perfhist.ini; edits 9; edit a=1200;"
                    "edits 9; perfhist bisect $(rev 0)..HEAD -b s/a -f json");
    assert_blames(box, 9, 10);
    assert_logged(box, "ran", 20, 30);
}

static void it_resumes_after_an_interrupt(void **state)
{
    Sandbox *box = *state;
    experiment_runs(box,
                    GAP "cp ~/bench.sh ~/plain.sh;"
                        "echo '[ $(wc -l <~/built) -lt 5 ] || kill $(cat ~/pid)' >>~/bench.sh;"
                        "perfhist bisect & echo $! >~/pid; ! wait $!; cp ~/plain.sh ~/bench.sh;"
                        "perfhist report -f json");
    assert_json(box, "/findings/0/verified", "true");
    assert_in_range(json_number(box, "/findings/0/suspect_count"), 4, 5);
    assert_logged(box, "built", 5, 5);
    experiment_runs(box, "perfhist bisect -f json");
    assert_blames(box, 15, 16);
    assert_logged(box, "built", 4, 5);
}

static void a_real_program_is_bisected_to_its_function(void **state)
{
    Sandbox *box = *state;
    if (sandbox_run(box, "command -v valgrind || perf record -q -N -o probe.data true") != 0)
        skip();
    sandbox_write(box, "spin.c",
                  "void spin(long n) { for (volatile long i = 0; i < n; i++) {} }\n"
                  "int main(void) { spin(COUNT * 2000L); }\n");
    experiment_runs(box, "start; cp ~/spin.c .; printf '%%s\\n' '[perfhist]'"
                         " 'build = cc -gdwarf-4 -DCOUNT=$(cat a) -o ./program spin.c'"
                         " '[benchmark spin]' 'command = ./program; ./program' >.perfhist.ini;"
                         "edits 2; edit a=9000; edit; perfhist bisect $(rev 1)..HEAD -f json");
    assert_blames(box, 2, 3);
    assert_json(box, "/findings/0/profiles/0/functions/0/function", "spin");
    assert_near(json_number(box, "/findings/0/profiles/0/functions/0/share"), 1, 0.2);
}

static void what_cannot_be_bisected_is_said(void **state)
{
    Sandbox *box = *state;
    experiment_exits(box, 2, GAP "perfhist bisect HEAD..HEAD~3");
    assert_contains(box->err, "not an ancestor");
    experiment_exits(box, 2, "perfhist bisect 0123abcd");
    assert_contains(box->err, "0123abcd");
    experiment_exits(box, 2,
                     "sed -i 's/suite s/suite t/' .perfhist.ini; perfhist bisect $(first id)");
    experiment_runs(box, "perfhist bisect");
    assert_contains(box->err, "in the settings gives it");
    assert_contains(box->out, "git bisect start");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_finding_moves_to_its_commit),
        sandbox_test(an_event_offers_to_bisect_only_its_regressions),
        sandbox_test(what_an_experiment_confirms_is_new_once),
        sandbox_test(a_false_alarm_is_dismissed),
        sandbox_test(a_dismissed_finding_is_not_laid_at_another_culprit),
        sandbox_test(a_range_without_a_change_shows_what_was_ruled_out),
        sandbox_test(what_cannot_be_told_stays_as_it_was),
        sandbox_test(another_machine_dismisses_nothing),
        sandbox_test(one_bisection_serves_an_event),
        sandbox_test(benchmarks_may_part_ways),
        sandbox_test(it_steps_around_what_cannot_be_measured),
        sandbox_test(a_culprit_among_broken_commits_stays_a_range),
        sandbox_test(it_enters_a_merged_branch),
        sandbox_test(a_merge_can_be_the_culprit_itself),
        sandbox_test(identical_builds_are_not_run),
        sandbox_test(it_resumes_after_an_interrupt),
        sandbox_test(a_real_program_is_bisected_to_its_function),
        sandbox_test(what_cannot_be_bisected_is_said),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
