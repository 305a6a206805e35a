/* push and pull, against a bare repository in the sandbox. */
#include "support/project.h"

/* `clone NAME` makes a shallow clone and enters it. `all` prints what a user can see. */
#define HELPERS                                                                                    \
    IN_PROJECT                                                                                     \
    "remote=$HOME/remote.git; export MACHINE=ci;"                                                  \
    "clone() { git clone -q --depth 1 file://$remote $HOME/$1; cd $HOME/$1; };"                    \
    "refs() { git -C $remote for-each-ref --format='%%(refname)' refs/perfhist; };"                \
    "all() { perfhist export; perfhist list triage -f csv; perfhist list commits -f csv;"          \
    " sqlite3 perfhist.db 'SELECT * FROM profiles' | sort; };"                                     \
    "publish() { tree=$(printf '100644 blob %%s\\tperfhist.db\\n' $(git hash-object -w $1) |"      \
    " git mktree); git push -qf origin $(git commit-tree -m history $tree):refs/perfhist/$2; };"

#define runs(box, ...) assert_runs(box, HELPERS __VA_ARGS__)
#define exits(box, status, ...) assert_exits(box, status, HELPERS __VA_ARGS__)

static void make_team(Sandbox *box)
{
    runs(box, "repository 40; git tag v1 $(rev 3); git init -q --bare -b main $remote;"
              "git remote add origin $remote; git push -q origin main;"
              "measure 100 $(seq 0 19); measure 130 $(seq 20 29)");
}

static void a_shallow_clone_pulls_all_that_was_pushed(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box,
         "perfhist ingest -m ci -b walk \"$SOURCE/fixtures/valgrind/cachegrind-rows.out\";"
         "perfhist accept $(first id) --note known; perfhist rename parse read;"
         "perfhist push -m ci; all >../wanted; git status --porcelain | grep -v perfhist.db || :");
    assert_contains(box->out, "Pushed 31 runs of ci and 2 decisions to origin.\n");
    runs(box, "clone laptop; perfhist pull; all | diff ../wanted -; perfhist pull;"
              "perfhist report v1..main >&2; perfhist push -m ci; refs | wc -l");
    assert_string_equal(box->out,
                        "Pulled 31 new runs from origin.\nPulled 0 new runs from origin.\n"
                        "Nothing new for origin.\n1\n");
}

static void racing_pushes_all_arrive_while_refs_are_joined(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "night() { run $1 100 | perfhist ingest --db $1.db -m m$1 2>/dev/null;"
              " perfhist push --db $1.db -m m$1; };"
              "for n in $(seq 30); do night $n; done;"
              "for n in $(seq 31 38); do (clone $n; night $n) & jobs=\"$jobs $!\"; done;"
              "for job in $jobs; do wait $job; done; night 39;"
              "refs | grep -x refs/perfhist/history; test $(refs | wc -l) -lt 10;"
              "git -C $remote fsck --strict; clone laptop; perfhist pull");
    assert_contains(box->out, "Pulled 39 new runs");
}

static void a_night_sends_only_that_night(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "perfhist push -m ci; refs >../before; measure 130 30; perfhist push -m ci;"
              "git -C $remote show $(refs | grep -vxFf ../before):perfhist.db >../pack.db;"
              "sqlite3 ../pack.db 'SELECT count(*) FROM run; SELECT subject FROM commits'");
    assert_true(g_str_has_suffix(box->out, "\n1\nchange 30\n"));
}

static void a_laptop_shares_its_triage_and_nothing_private(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(
        box,
        "perfhist push -m ci >&2; clone laptop; perfhist pull >&2; perfhist accept $(first id) >&2;"
        "git switch -qc secret; commit 'Secret plan'; run 1 50 | perfhist ingest -m mine >&2;"
        "perfhist push; perfhist push -m ci");
    assert_contains(box->out, "Pushed triage alone to origin: 1 decision.");
    assert_contains(box->out, "Nothing new");
    runs(box, "perfhist pull; perfhist report --check --allow-ancestor; sqlite3 perfhist.db .dump");
    assert_lacks(box->out, "ecret");
    assert_lacks(box->out, "'mine'");
    exits(box, 2, "perfhist push -m cj");
    assert_contains(box->err, "no machine 'cj'");
}

static void a_pull_does_not_undo_a_removal(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box,
         "publish perfhist.db database; perfhist push -m ci; perfhist remove --commit $(rev 29) -y;"
         "all >../wanted; perfhist pull; all | diff ../wanted -; cd ..;"
         "perfhist report --db repo/perfhist.db");
    assert_contains(box->out, "change 20");
}

static void the_earliest_copy_of_a_batch_reaches_everyone(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "put() { printf 'run p cycles=%%s\\n' \"$@\" | perfhist ingest -m ci; };"
              "clone early; put 1 2 3; clone late; put 1 2; put 1 2 3;"
              "for job in late early late; do cd ../$job; perfhist pull; perfhist push -m ci;"
              " all >../$job.txt; done; diff ../early.txt ../late.txt");
    assert_true(g_str_has_suffix(box->out, "Nothing new for origin.\n"));
}

static void a_batch_is_sent_again_when_it_gains_runs_but_not_when_it_loses_them(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "clone job; printf 'run p cycles=1\\nrun q cycles=2\\n' >runs.txt;"
              "perfhist ingest -m ci runs.txt; perfhist push -m ci; perfhist remove -b q -y;"
              "perfhist push -m ci");
    assert_contains(box->out, "Nothing new for origin");
    runs(box, "cd ../job; perfhist push --replace -y; perfhist ingest -m ci runs.txt;"
              "perfhist push -m ci; clone laptop; perfhist pull");
    assert_contains(box->out, "Pulled 2 new runs");
}

static void replacing_asks_and_is_not_undone_by_other_copies(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    exits(box, 2,
          "publish perfhist.db database; perfhist push -m ci; (clone old; perfhist pull);"
          "perfhist remove --commit $(rev 29) -y; perfhist push --replace");
    assert_contains(box->err, "nothing was pushed; add --yes");
    runs(box, "perfhist push --replace --yes; refs; cd ../old; perfhist pull; perfhist push -m ci;"
              "clone new; perfhist pull");
    assert_contains(box->out, "with 29 runs and 0 decisions.\nrefs/perfhist/history\nPulled 0");
    assert_contains(box->out, "Pulled 29 new runs");
}

static void the_scripts_history_is_taken_over(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(
        box,
        "sqlite3 ../old.db <\"$SOURCE/fixtures/database/format-1.sql\"; publish ../old.db database;"
        "clone job; perfhist pull; perfhist export >../wanted;"
        "perfhist push -m default; perfhist push -m arm;"
        "git push -q origin :refs/perfhist/database;"
        "clone laptop; perfhist pull; perfhist export | diff ../wanted -; grep -c . ../wanted");
    assert_contains(box->out, "Pulled 15 new runs");
}

static void a_remote_that_is_gone_is_no_fresh_start(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    exits(box, 2, "perfhist push -m ci --remote $HOME/gone.git");
    assert_contains(box->err, "gone.git");
    exits(box, 2, "perfhist pull --db new.db --remote $HOME/gone.git");
    assert_contains(box->err, "gone.git");
    exits(box, 2, "perfhist pull --db new.db --no-create");
    runs(box, "perfhist pull --db new.db; test ! -e new.db");
    assert_contains(box->out, "origin has no history yet");
    runs(box, "perfhist push -m ci >&2; git push -q origin :$(refs); perfhist push -m ci");
    assert_contains(box->out, "Pushed 30 runs");
}

static void a_push_that_is_refused_or_killed_is_sent_again(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    exits(box, 2,
          "printf '#!/bin/sh\\necho read-only token >&2; exit 1' >$remote/hooks/pre-receive;"
          "chmod +x $remote/hooks/pre-receive; perfhist push -m ci");
    assert_contains(box->err, "read-only token");
    /* The ref has been made, but perfhist never learns of it. */
    runs(box,
         "mv $remote/hooks/pre-receive $remote/hooks/post-receive;"
         "printf '#!/bin/sh\\nkill -9 $(cat $HOME/pid)' >$remote/hooks/post-receive;"
         "sh -c 'echo $$ >$HOME/pid; exec perfhist push -m ci' || rm $remote/hooks/post-receive;"
         "perfhist push -m ci; clone laptop; perfhist pull");
    assert_string_equal(box->out, "Pushed 30 runs of ci and 0 decisions to origin.\n"
                                  "Pulled 30 new runs from origin.\n");
}

/* Git answers three requests, which deliver a whole pack, and then the script does its `$1`. */
#define CUT_SHORT                                                                                  \
    "cut_short() { mkdir -p ../bin; printf '#!/bin/sh\\n"                                          \
    "case \"$*\" in *cat-file*) for n in 1 2 3; do read line; echo $line | %%s \"$@\"; done; "     \
    "%%s;;"                                                                                        \
    " *) exec %%s \"$@\";; esac' $(command -v git) \"$1\" $(command -v git) >../bin/git;"          \
    " chmod +x ../bin/git; PATH=$HOME/bin:$PATH sh -c 'echo $$ >$HOME/pid; exec perfhist pull'; "  \
    "};"

static void a_pull_that_is_cut_short_changes_nothing_and_is_made_again(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "perfhist push -m ci; (clone laptop; perfhist pull; all >../before);"
              "for n in 30 31 32; do measure 130 $n; perfhist push -m ci; done; all >../wanted");
    exits(box, 2, CUT_SHORT "cd ../laptop; cut_short 'echo out of memory >&2; exit 1'");
    assert_contains(box->err, "out of memory");
    runs(box, CUT_SHORT "cd ../laptop; cut_short 'kill -9 $(cat $HOME/pid)' || test $? = 137;"
                        "all | diff ../before -; perfhist pull; all | diff ../wanted -");
    assert_string_equal(box->out, "Pulled 3 new runs from origin.\n");
}

static void damage_is_named_at_every_pull_and_costs_nothing_else(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "perfhist push -m ci; head -c 9000 perfhist.db >../cut.db; publish ../cut.db new/x;"
              "clone laptop");
    for (int again = 0; again < 2; again++) {
        exits(box, 2, "cd ../laptop; perfhist pull");
        assert_contains(box->err, "the database is damaged");
    }
    runs(box, "cd ../laptop; perfhist push --replace -y; clone other; perfhist pull");
    assert_contains(box->out, "Pulled 30 new runs");
}

static void a_push_with_one_changed_letter_is_damaged(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "perfhist push -m ci; ref=$(git ls-remote origin 'refs/perfhist/*' | cut -f2);"
              "git -C $remote show $ref:perfhist.db | LC_ALL=C sed s/parse/parsf/g >../edited.db;"
              "sqlite3 ../edited.db 'PRAGMA quick_check; SELECT name FROM benchmark';"
              "publish ../edited.db ${ref#refs/perfhist/}; clone laptop");
    assert_contains(box->out, "ok\nparsf\n");
    exits(box, 2, "cd ../laptop; perfhist pull");
    assert_contains(box->err, "its checksum is wrong");
}

static void a_partial_clone_and_another_address_change_nothing(void **state)
{
    Sandbox *box = *state;
    make_team(box);
    runs(box, "perfhist push -m ci; git -C $remote config uploadpack.allowFilter true;"
              "git clone -q --filter=blob:none file://$remote ../partial; cd ../partial;"
              "git config fetch.pruneTags true; git tag mine; perfhist pull; git tag;"
              "perfhist push -m ci --remote $remote/");
    assert_contains(box->out, "Pulled 30 new runs from origin.\nmine\nNothing new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_shallow_clone_pulls_all_that_was_pushed),
        sandbox_test(racing_pushes_all_arrive_while_refs_are_joined),
        sandbox_test(a_night_sends_only_that_night),
        sandbox_test(a_laptop_shares_its_triage_and_nothing_private),
        sandbox_test(a_pull_does_not_undo_a_removal),
        sandbox_test(the_earliest_copy_of_a_batch_reaches_everyone),
        sandbox_test(a_batch_is_sent_again_when_it_gains_runs_but_not_when_it_loses_them),
        sandbox_test(replacing_asks_and_is_not_undone_by_other_copies),
        sandbox_test(the_scripts_history_is_taken_over),
        sandbox_test(a_remote_that_is_gone_is_no_fresh_start),
        sandbox_test(a_push_that_is_refused_or_killed_is_sent_again),
        sandbox_test(a_pull_that_is_cut_short_changes_nothing_and_is_made_again),
        sandbox_test(damage_is_named_at_every_pull_and_costs_nothing_else),
        sandbox_test(a_push_with_one_changed_letter_is_damaged),
        sandbox_test(a_partial_clone_and_another_address_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
