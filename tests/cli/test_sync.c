/* Keeping what git knows: tips, tags, authors, what merges bring in, and where commits link to. */
#include "support/project.h"

static void removing_the_tip_moves_it_to_its_parent_whatever_the_dates(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "STRIDE=7 repository 10; measure 100 $(seq 0 9);"
                      "perfhist remove --commit HEAD --yes >&2;"
                      "sqlite3 perfhist.db 'SELECT subject FROM branch JOIN commits ON id = tip'");
    assert_string_equal(box->out, "change 8\n");
}

#define TAGS "perfhist list commits -f csv | grep -o 'v[0-9]' | xargs"

static void sync_forgets_a_deleted_tag_but_not_one_that_was_never_fetched(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 3; git tag v1 HEAD^; git tag v2; measure 100 0 1 2;"
                      "export PERFHIST_DB=$PWD/perfhist.db; cp perfhist.db before.db;"
                      "git clone -q --no-tags . ../bare; (cd ../bare; perfhist sync) >&2;" TAGS ";"
                      "git tag -d v1 >&2; perfhist sync >&2; perfhist merge before.db >&2;" TAGS);
    assert_string_equal(box->out, "v2 v1\nv2\n");
}

#define ACCEPTED                                                                                   \
    "sqlite3 $HOME/h.db \"SELECT subject, replace(acceptances, char(10), '+') FROM commits"        \
    " WHERE acceptances IS NOT NULL ORDER BY subject\" | xargs"

static void a_merge_gets_only_the_lines_that_it_brought_in(void **state)
{
    Sandbox *box = *state;
    project_runs(
        box, "repository 2; export PERFHIST_DB=$HOME/h.db; git branch topic;"
             "accept() { commit \"$(printf '%%s\\n\\nPerfhist-Accept: %%s' $1 $1)\"; };"
             "accept old; git switch -q topic; accept one; git merge -m back main >&2; accept two;"
             "git switch -q main; git merge --no-ff -m merge topic >&2;"
             "git clone -q --depth 1 file://$PWD ../shallow;"
             "(cd ../shallow; run 1 100 | perfhist ingest) >&2;" ACCEPTED ";"
             "perfhist sync >&2;" ACCEPTED ";"
             "rm $PERFHIST_DB; measure 100 0; run 1 100 | perfhist ingest >&2;" ACCEPTED);
    assert_string_equal(box->out, "\nmerge|one+two old|old\nmerge|one+two old|old\n");
}

static void sync_completes_the_commits_of_format_1(void **state)
{
    Sandbox *box = *state;
    project_runs(box,
                 "repository 12; sqlite3 perfhist.db <\"$SOURCE/fixtures/database/format-1.sql\";"
                 "perfhist sync; sqlite3 perfhist.db"
                 " 'SELECT author, count(*) FROM commits WHERE in_git GROUP BY 1'");
    assert_contains(box->out, "Added 0 commits");
    assert_contains(box->out, ".\nTest|12\n");
}

static void links_follow_instead_of_and_never_name_an_ssh_alias(void **state)
{
    static const char *const cases[][2] = {
        {"gh:o/r", "https://github.com/o/r/commit/"},
        {"ssh://git@ssh.github.com:443/o/r.git", "https://github.com/o/r/commit/"},
        {"https://gitlab.com/mirrored/r", "https://gitlab.com/mirrored/r/-/commit/"},
        {"git@gitlab.example.org:o/r.git", "https://gitlab.example.org/o/r/-/commit/"},
        {"git@github.com-work:o/r.git"},
        {"git@work.github.com:o/r.git"},
        {"github-work:o/r.git"},
    };
    Sandbox *box = *state;
    project_runs(box, "repository 2; for n in 0 1; do echo run p sim-instructions=$((n + 1))000 |"
                      " perfhist ingest --commit $(rev $n); done;"
                      "git config url.https://github.com/.insteadOf gh:;"
                      "git config url./srv/mirror/.insteadOf https://gitlab.com/mirrored/");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        project_runs(box,
                     "git config remote.origin.url %s; perfhist compare HEAD^ HEAD -f markdown",
                     cases[i][0]);
        if (cases[i][1])
            assert_contains(box->out, cases[i][1]);
        else
            assert_lacks(box->out, "https://");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(removing_the_tip_moves_it_to_its_parent_whatever_the_dates),
        sandbox_test(sync_forgets_a_deleted_tag_but_not_one_that_was_never_fetched),
        sandbox_test(a_merge_gets_only_the_lines_that_it_brought_in),
        sandbox_test(sync_completes_the_commits_of_format_1),
        sandbox_test(links_follow_instead_of_and_never_name_an_ssh_alias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
