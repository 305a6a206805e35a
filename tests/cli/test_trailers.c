/* Acceptance in a commit's message. */
#include "support/project.h"

/* A measured main branch, and a topic whose one commit has this message and is 30% slower. */
static void make_topic(Sandbox *box, const char *line)
{
    project_runs(box,
                 "rm -rf $HOME/repo; repository 20; measure 100 $(seq 0 19); git switch -qc topic;"
                 "commit \"$(printf 'Check bounds\\n\\n%%s' '%s')\"; run 1 130 | perfhist ingest",
                 line);
}

static void a_line_accepts_up_to_its_size_in_matching_benchmarks(void **state)
{
    static const struct {
        const char *line;
        int status;
        const char *warning;
    } cases[] = {
        {"Perfhist-Accept: parse +35% bounds checks", 0},
        {"perfhist-accept: \"p*\" 32,5 %: bounds checks", 0},
        {"Perfhist-Accept: pars? bounds checks", 0},
        {"Perfhist-Accept: parse +25%", 1},
        {"Perfhist-Accept: prase +35%", 1, "matches no benchmark"},
        {"Perfhist-Accept:", 1, "cannot be read"},
        {"Perfhist-Accept: parse +5", 1, "cannot be read"},
        {"Perfhist-Accept: parse slower by 5%", 1, "cannot be read"},
    };
    Sandbox *box = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        make_topic(box, cases[i].line);
        project_exits(box, cases[i].status,
                      "cd $HOME/repo; perfhist compare main...topic --check -f json");
        if (cases[i].status == 0)
            assert_json(box, "/benchmarks/0/note", "bounds checks");
        if (cases[i].warning)
            assert_contains(box->err, cases[i].warning);
        else
            assert_lacks(box->err, "warning");
    }
}

static void the_line_that_a_failed_gate_prints_passes_it_in_a_later_commit(void **state)
{
    Sandbox *box = *state;
    make_topic(box, "");
    project_runs(box, "cd $HOME/repo; ! perfhist compare main...topic --check 2>said >&2;"
                      "commit \"$(printf 'Accept the cost\\n\\n'; grep ^Perfhist-Accept said)\";"
                      "run 2 130 | perfhist ingest >&2; perfhist compare main...topic --check;"
                      "cat said");
    assert_contains(box->out, "\nPerfhist-Accept: parse +3");
}

static void a_line_survives_a_squash_and_hides_no_later_regression(void **state)
{
    Sandbox *box = *state;
    make_topic(box, "");
    project_runs(box,
                 "cd $HOME/repo; git switch -q main;"
                 "commit \"$(printf 'Check bounds (#7)\\n\\n* Perfhist-Accept: parse\\n* Tidy')\";"
                 "git tag squashed; nights() { for n in $(seq 12); do run $n $1 | perfhist ingest;"
                 "  commit night; done >&2; run 0 $1 | perfhist ingest >&2; }; nights 130;"
                 "perfhist report --check; perfhist compare squashed^ HEAD --check;"
                 "(cd ..; perfhist report --db repo/perfhist.db --branch main --check);"
                 "commit slower; nights 160");
    project_exits(box, 1, "cd $HOME/repo; perfhist report --check");
    project_exits(box, 1, "cd $HOME/repo; perfhist compare squashed^ HEAD --check");
}

static void a_line_follows_its_benchmark_through_renames(void **state)
{
    Sandbox *box = *state;
    make_topic(box, "Perfhist-Accept: parse +35%");
    project_runs(
        box, "cd $HOME/repo; perfhist rename parse json/parse; perfhist rename json/parse decode;"
             "perfhist compare main...topic --check; perfhist report --check");
    assert_lacks(box->err, "warning");
    project_exits(
        box, 1,
        "cd $HOME/repo; other() { run 1 $1 | sed s/parse/lex/ | perfhist ingest --commit $2; };"
        "for n in 17 18 19; do other 100 $(rev $n); done; other 130 topic; perfhist rename lex "
        "parse;"
        "perfhist compare main...topic --check");
    assert_contains(box->err, "check failed: parse regressed");
}

static void limits_add_up_over_all_of_a_comparisons_commits(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "repository 1; count() { commit \"$(printf \"Work\\n\\n%%s\" \"$2\")\";"
                  " printf 'benchmark,sim-instructions\\np,%%s' $1 | perfhist ingest; };"
                  "count 1000; count 1000; git tag base; count 1200 'Perfhist-Accept: p +22%%';"
                  "count 1500; perfhist compare base HEAD --check");
    project_runs(box, "cd $HOME/repo; commit 'Perfhist-Accept: p +25%%';"
                      "printf 'benchmark,sim-instructions\\np,1500' | perfhist ingest;"
                      "perfhist compare base HEAD --check");
}

static void no_line_is_offered_for_a_step_before_the_newest_commit(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "repository 22; measure 100 $(seq 0 19); measure 130 20 21;"
                  "perfhist report HEAD --check");
    assert_lacks(box->err, "Perfhist-Accept");
}

static void a_merge_brings_in_its_commits_lines(void **state)
{
    Sandbox *box = *state;
    make_topic(box, "Perfhist-Accept: parse +35%");
    project_runs(box, "cd $HOME/repo; git switch -q main; git merge -q --no-ff -m Merge topic;"
                      "run 3 130 | perfhist ingest >&2; perfhist report HEAD --check");
    assert_contains(box->out, "accepted");
}

static void a_limit_on_a_rate_is_written_as_the_report_shows_it(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 1; rate() { for v in 1 2 3; do echo p,$1$v; done |"
                      "  sed '1i benchmark,throughput' | perfhist ingest; }; rate 1000;"
                      "commit \"$(printf 'Slow\\n\\nPerfhist-Accept: p 21%%%%')\"; rate 800;"
                      "perfhist compare HEAD^ HEAD --check");
    assert_contains(box->out, "-20.0%, regression, accepted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_line_accepts_up_to_its_size_in_matching_benchmarks),
        sandbox_test(the_line_that_a_failed_gate_prints_passes_it_in_a_later_commit),
        sandbox_test(a_line_survives_a_squash_and_hides_no_later_regression),
        sandbox_test(a_line_follows_its_benchmark_through_renames),
        sandbox_test(limits_add_up_over_all_of_a_comparisons_commits),
        sandbox_test(no_line_is_offered_for_a_step_before_the_newest_commit),
        sandbox_test(a_merge_brings_in_its_commits_lines),
        sandbox_test(a_limit_on_a_rate_is_written_as_the_report_shows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
