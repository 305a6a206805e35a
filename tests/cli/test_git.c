/* Real repositories, as teams and their CI have them. */
#include "support/project.h"

#define SLOWER_AT_24 "measure 100 $(seq 0 23); measure 120 $(seq 24 39); "

static void order_is_ancestry_whatever_the_dates_and_arrival(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "STRIDE=17 repository 40; measure 120 $(seq 39 -1 24);"
                      "measure 100 $(seq 1 2 23); measure 100 $(seq 0 2 22);"
                      "perfhist report -f json");
    assert_blames(box, 23, 24);
    project_runs(box, "cd; perfhist report --db repo/perfhist.db -f json");
    assert_blames(box, 23, 24);
}

static void old_results_join_up_across_a_long_unmeasured_stretch(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 3000; measure 120 $(seq 2990 2999); measure 100 $(seq 0 19);"
                      "cd; perfhist report --db repo/perfhist.db -f json");
    assert_blames(box, 19, 2990);
    assert_lacks(box->out, "bridged");
    assert_contains(box->out, "2971");
}

static void skipped_commits_are_suspects_with_a_bisect_line(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40; measure 100 $(seq 0 22); measure 120 $(seq 26 39);"
                      "perfhist report");
    g_autofree char *good = project_rev(box, 22);
    g_autofree char *bad = project_rev(box, 26);
    g_autofree char *bisect = g_strdup_printf("git bisect start %.12s %.12s", bad, good);
    assert_contains(box->out, bisect);
    assert_contains(box->out, "change 23");
    assert_contains(box->out, "change 26");
    assert_lacks(box->out, "change 22");
}

static void an_unmeasured_revision_stands_for_its_ancestor(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40; measure 100 $(seq 0 36); perfhist compare HEAD~20 HEAD");
    g_autofree char *id = project_rev(box, 36);
    id[7] = '\0';
    assert_contains(box->out, id);
    assert_contains(box->out, "3 commits back");
}

static void a_merged_topic_stays_off_the_main_line(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40;" SLOWER_AT_24 "git switch -qc topic $(rev 8);"
                      "for n in 1 2 3 4 5; do commit try$n; run $n 300 | perfhist ingest; done;"
                      "git switch -q main; git merge -q --no-ff -m merge topic;"
                      "run 1 120 | perfhist ingest");
    project_runs(box, "perfhist report -f json");
    assert_blames(box, 23, 24);
    project_runs(box, "perfhist report --branch topic -f json");
    assert_near(json_number(box, "/findings/0/change_pct"), 200, 2);
}

static void three_dots_compare_with_the_merge_base(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40;" SLOWER_AT_24 "git switch -qc topic $(rev 18);"
                      "commit harmless; run 3 100 | perfhist ingest");
    project_runs(box, "perfhist compare main...topic -f json");
    assert_json(box, "/benchmarks/0/status", "unchanged");
    project_runs(box, "cd; perfhist compare --db repo/perfhist.db main...topic -f json");
    assert_json(box, "/benchmarks/0/status", "unchanged");
    project_runs(box, "perfhist compare main..topic -f json");
    assert_json(box, "/benchmarks/0/status", "improvement");
}

static void a_range_leaves_out_what_its_start_holds(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40; git tag -am v1 v1 $(rev 23); git tag v2 $(rev 24);"
                      "git switch -qc stable $(rev 20); commit fix; git tag v1.1;"
                      "git switch -q main;" SLOWER_AT_24 "perfhist report v1..v2 -f json");
    assert_blames(box, 23, 24);
    project_runs(box, "perfhist report v1.1..main -f json");
    assert_blames(box, 23, 24);
    project_runs(box, "cd; perfhist report --db repo/perfhist.db v2.. -f json");
    assert_int_equal(json_length(box, "/findings"), 0);
}

static void rewritten_commits_leave_the_line_and_stay_comparable(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40;" SLOWER_AT_24 "git reset -q --hard $(rev 23); commit redone;"
                      "run 1 100 | perfhist ingest >&2; git reflog expire --expire=now --all;"
                      "git gc -q --prune=now; cd; perfhist report --db repo/perfhist.db -f json");
    assert_int_equal(json_length(box, "/findings"), 0);
    project_exits(box, 1, "perfhist compare HEAD $(rev 39 | cut -c1-8) --check");
}

#define SHALLOW_NIGHTLIES                                                                          \
    "repository 30; export PERFHIST_DB=$HOME/ci.db;"                                               \
    "for n in $(seq 1 2 29); do"                                                                   \
    "  git -C ~/repo branch -f night $(rev $n); cd; rm -rf ci;"                                    \
    "  git clone -q --depth 1 -b night file://$HOME/repo ci; cd ci; git switch -q --detach;"       \
    "  run $n $((n < 20 ? 100 : 120)) | GITHUB_REF=refs/heads/trunk perfhist ingest >&2;"          \
    "done; "

static void gaps_from_shallow_clones_are_bridged_until_sync(void **state)
{
    Sandbox *box = *state;
    project_runs(box, SHALLOW_NIGHTLIES "perfhist report -f json");
    assert_blames(box, 19, 21);
    assert_contains(box->out, "perfhist sync");
    assert_contains(box->out, "git bisect start");
    project_runs(box, "perfhist report --db ~/ci.db -f json");
    assert_contains(box->out, "change 20");
    project_runs(box, "perfhist sync --db ~/ci.db >&2; cd;"
                      "perfhist report --db ci.db --branch trunk -f json");
    assert_blames(box, 19, 21);
    assert_lacks(box->out, "perfhist sync");
    assert_contains(box->out, "change 20");
}

static void a_pull_request_is_judged_against_its_target_at_every_push(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 30; measure 100 $(seq 0 27); git switch -qc feature $(rev 20)");
    for (int push = 1; push <= 2; push++)
        project_exits(
            box, 1,
            "git switch -q feature; commit push; git switch -qC pull main;"
            "GIT_COMMITTER_DATE=2021-01-0%dT00:00:00 git merge -q --no-ff -m pull feature;"
            "cd; rm -rf ci; git clone -q --depth 1 -b pull file://$HOME/repo ci; cd ci;"
            "git switch -q --detach; export PERFHIST_DB=~/repo/perfhist.db"
            " GITHUB_HEAD_REF=feature GITHUB_BASE_REF=main;"
            "run %d 110 | perfhist ingest;"
            "perfhist compare main...HEAD --check || [ $? = 1 ] || exit 9;"
            "perfhist compare HEAD^ HEAD --check && exit 8; perfhist report HEAD --check",
            push, push);
    project_runs(box, "cd; perfhist report --db repo/perfhist.db -f json");
    assert_int_equal(json_length(box, "/findings"), 0);
}

static void the_branch_comes_from_the_ci_service(void **state)
{
    Sandbox *box = *state;
    const char *const cases[][2] = {
        {"GITHUB_HEAD_REF=main GITHUB_BASE_REF=develop", "fork/main"},
        {"GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main TAG_NAME=latest", "fix"},
        {"GITHUB_REF=refs/tags/v1 GITHUB_REF_NAME=v1", "main"},
        {"CI_COMMIT_REF_NAME=v1 CI_COMMIT_TAG=v1", "main"},
        {"CI_COMMIT_REF_NAME=release/1", "release/1"},
        {"TRAVIS_PULL_REQUEST_BRANCH=main TRAVIS_BRANCH=main", "fork/main"},
        {"GIT_BRANCH=origin/next", "next"},
    };
    project_runs(box, "repository 2; git switch -q --detach");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        project_runs(box,
                     "rm -f perfhist.db; run 1 100 | %s CI_JOB_ID=77 perfhist ingest >&2;"
                     "perfhist list batches -f json",
                     cases[i][0]);
        assert_json(box, "/batches/0/branch", cases[i][1]);
        assert_json(box, "/batches/0/job", "77");
    }
}

static void worktrees_subfolders_bare_and_sha256_repositories_work(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40 --object-format=sha256; mkdir -p a/b; cd a/b;" SLOWER_AT_24
                      "test -f ~/repo/perfhist.db; perfhist report -f json");
    assert_blames(box, 23, 24);
    project_runs(box, "git worktree add -q ~/tree $(rev 30); cd ~/tree;"
                      "perfhist report --db ~/repo/perfhist.db -f json");
    assert_blames(box, 23, 24);
    project_runs(box, "git clone -q --bare . ~/bare; cd ~/bare;" SLOWER_AT_24
                      "test -f perfhist.db; perfhist report -f json");
    assert_blames(box, 23, 24);
}

static void uncommitted_changes_draw_a_warning(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 1; echo a >file; git add file; commit file; echo b >untracked;"
                      "run 1 100 | perfhist ingest");
    assert_lacks(box->err, "uncommitted");
    project_runs(box, "echo b >file; run 2 100 | perfhist ingest");
    assert_contains(box->err, "uncommitted");
}

static void labels_work_inside_a_repository(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 2, "repository 3; run 1 100 | perfhist ingest --commit build-1");
    assert_contains(box->err, "'build-1'");
    assert_contains(box->err, "--date");
    project_runs(box, "series parse cycles 20:1000000 10:1200000 | store; perfhist report -f json");
    assert_json(box, "/findings/0/commit", "n020");
    assert_contains(box->out, "follows the stored results");
}

static void git_is_called_as_often_for_a_long_history_as_for_a_short_one(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 400; calls() { GIT_TRACE=~/trace \"$@\" >/dev/null;"
                      "  grep -c built-in ~/trace; rm ~/trace; };"
                      "measure 100 0; few=$(export GIT_TRACE=~/trace; calls measure 100 1 2);"
                      "many=$(export GIT_TRACE=~/trace; calls measure 120 $(seq 3 399));"
                      "test $few = $many; test $(calls perfhist report HEAD~300..HEAD) -le 8");
}

static void a_revision_is_never_an_option_of_git(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 2, "repository 3; measure 100 0 1 2; perfhist compare -- --output=x HEAD");
    assert_contains(box->err, "unknown revision or benchmark '--output=x'");
    project_runs(box, "test ! -e x");
}

static void git_s_own_complaint_reaches_the_user(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 2, "repository 1; echo '[broken' >>.git/config; perfhist report");
    assert_contains(box->err, "bad config line");
}

static void a_label_that_starts_a_blob_s_id_draws_no_remark_from_git(void **state)
{
    Sandbox *box = *state;
    project_runs(
        box,
        "repository 1; measure 100 0; label=$(echo text | git hash-object -w --stdin | cut -c1-4);"
        "run 1 100 | perfhist ingest --commit $label --date 2021-01-01");
    assert_lacks(box->err, "blob");
}

static void a_partial_clone_is_not_made_to_fetch(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 5; git config uploadpack.allowFilter true; cd;"
                      "git clone -q --depth 1 --filter=blob:none file://$HOME/repo ci; cd ci;"
                      "run 1 100 | GIT_TRACE=~/trace perfhist ingest; cat ~/trace");
    assert_contains(box->out, "cat-file");
    assert_lacks(box->out, "upload-pack");
}

static void commits_link_to_the_forge_without_credentials(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40;" SLOWER_AT_24
                      "git remote add origin https://bot:secret@gitlab.example.com/a/b.git;"
                      "perfhist report -f html");
    assert_contains(box->out, "https://gitlab.example.com/a/b/-/commit/");
    assert_lacks(box->out, "secret");
    project_runs(box,
                 "git remote set-url origin git@github.example.com:a/b; perfhist report -f html");
    assert_contains(box->out, "https://github.example.com/a/b/commit/");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(order_is_ancestry_whatever_the_dates_and_arrival),
        sandbox_test(old_results_join_up_across_a_long_unmeasured_stretch),
        sandbox_test(skipped_commits_are_suspects_with_a_bisect_line),
        sandbox_test(an_unmeasured_revision_stands_for_its_ancestor),
        sandbox_test(a_merged_topic_stays_off_the_main_line),
        sandbox_test(three_dots_compare_with_the_merge_base),
        sandbox_test(a_range_leaves_out_what_its_start_holds),
        sandbox_test(rewritten_commits_leave_the_line_and_stay_comparable),
        sandbox_test(gaps_from_shallow_clones_are_bridged_until_sync),
        sandbox_test(a_pull_request_is_judged_against_its_target_at_every_push),
        sandbox_test(the_branch_comes_from_the_ci_service),
        sandbox_test(worktrees_subfolders_bare_and_sha256_repositories_work),
        sandbox_test(uncommitted_changes_draw_a_warning),
        sandbox_test(labels_work_inside_a_repository),
        sandbox_test(git_is_called_as_often_for_a_long_history_as_for_a_short_one),
        sandbox_test(a_revision_is_never_an_option_of_git),
        sandbox_test(git_s_own_complaint_reaches_the_user),
        sandbox_test(a_label_that_starts_a_blob_s_id_draws_no_remark_from_git),
        sandbox_test(a_partial_clone_is_not_made_to_fetch),
        sandbox_test(commits_link_to_the_forge_without_credentials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
