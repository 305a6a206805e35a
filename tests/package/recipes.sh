#!/bin/bash
# Runs the shell steps of docs/recipes against scratch repositories, with the perfhist on the PATH.
# Each job gets a fresh clone and the variables that its service documents. The measurements are
# real: the recipes' own measure.sh runs a small program under cachegrind.
set -euo pipefail
recipes=$(realpath "$(dirname "$0")/../../docs/recipes")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
clean=(env -i PATH="$PATH" HOME="$work" GIT_CONFIG_NOSYSTEM=1)

fail() {
    cat "$work/log" >&2
    echo "recipes: $service: $*" >&2
    exit 1
}

exits() {
    local status=0
    "${@:2}" >"$work/log" 2>&1 || status=$?
    ((status == $1)) || fail "'${*:2}' exits $status, not $1"
}

holds() {
    grep -qE -- "$2" "$1" || fail "no '$2' in ${1#"$work"/}: $(head -c 2000 "$1")"
}

# Runs git in the developer's own clone.
project() {
    "${clean[@]}" git -C "$work/project" -c user.name=Test -c user.email=test@example.com "$@"
}

# change SUBJECT ROUNDS: commits and pushes a benchmark whose cost is in proportion to ROUNDS.
change() {
    echo "/* $1 */ int main(void) { for (volatile int i = 0; i < $2; i++) {} }" >"$work/project/bench.c"
    project add --all
    project commit --quiet --message "$1"
    project push --quiet origin HEAD
}

new_project() {
    rm -rf "${work:?}"/*
    git init --quiet --bare --initial-branch=main "$work/origin"
    git init --quiet --initial-branch=main "$work/project"
    project remote add origin "$work/origin"
    cp -r "$recipes/ci" "$work/project"
    change 'Add the benchmark' 500000
}

# job REVISION SCRIPT [VARIABLE=VALUE...]: with the artifacts of earlier jobs in jobs/.
job() {
    rm -rf "$work/job" "$work/summary.md"
    git clone --quiet "file://$work/origin" "$work/job"
    git -C "$work/job" fetch --quiet origin "$1"
    git -C "$work/job" checkout --quiet --detach FETCH_HEAD
    [[ ! -d $work/jobs ]] || cp -r "$work/jobs" "$work/job"
    shellcheck --shell=bash - <<<"$2" || return 3
    (cd "$work/job" && "${clean[@]}" "${@:3}" bash -eo pipefail -c "$2")
}

# github_job FILE JOB REVISION [VARIABLE=VALUE...]
github_job() {
    local file=$recipes/github/$1.yml variables
    mapfile -t variables < <(yq -r ".env + .jobs.$2.env | to_entries[] | \"\(.key)=\(.value)\"" "$file" |
        sed "s/\${{ matrix.cc }}/$cc/; s/\${{ vars.* }}//")
    job "$3" "$(yq -r ".jobs.$2.steps[].run // empty" "$file")" "${variables[@]}" \
        GITHUB_SHA="$(git -C "$work/origin" rev-parse "$3")" GITHUB_REF="$3" \
        GITHUB_REF_NAME="${3#refs/*/}" GITHUB_STEP_SUMMARY="$work/summary.md" "${@:4}"
}

# gitlab_job JOB REVISION [VARIABLE=VALUE...]
gitlab_job() {
    local file=$recipes/gitlab-ci.yml name=\"benchmark-$1\" variables
    mapfile -t variables < <(yq -r \
        ".\".perfhist\".variables + .$name.variables | to_entries[] | \"\(.key)=\(.value)\"" "$file")
    job "$2" "$(yq -r ".$name.script[]" "$file")" CC="$cc" "${variables[@]}" \
        CI_COMMIT_SHA="$(git -C "$work/origin" rev-parse "$2")" CI_COMMIT_REF_NAME="${2#refs/*/}" "${@:3}"
}

github_measure() { github_job nightly measure refs/heads/main; }
gitlab_measure() { gitlab_job measure refs/heads/main CI_COMMIT_BRANCH=main; }
github_report() { github_job nightly report refs/heads/main; }
gitlab_report() { gitlab_job report refs/heads/main CI_COMMIT_BRANCH=main; }
github_release() { github_job release release "refs/tags/$1"; }
gitlab_release() { gitlab_job release "refs/tags/$1" CI_COMMIT_TAG="$1"; }

github_gate() {
    project checkout --quiet --detach main
    project merge --quiet --no-ff --message Merge topic
    project push --quiet --force origin HEAD:refs/pull/1/merge
    project checkout --quiet topic
    github_job pull-request gate refs/pull/1/merge GITHUB_HEAD_REF=topic GITHUB_BASE_REF=main
}

gitlab_gate() {
    gitlab_job gate refs/heads/topic CI_MERGE_REQUEST_DIFF_BASE_SHA="$(project merge-base main topic)" \
        CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main
}

# night STATUS: the matrix, then the job that joins it.
night() {
    rm -rf "$work/jobs"
    mkdir "$work/jobs"
    for cc in gcc clang; do
        exits 0 "${service}_measure"
        find "$work/job" -name "*$cc.db" -exec cp {} "$work/jobs" \;
    done
    exits "$1" "${service}_report"
    rm -r "$work/jobs"
}

release() {
    project tag "$1"
    project push --quiet origin "$1"
    exits 0 "${service}_release" "$1"
}

# shellcheck disable=SC2016 # for the job's shell
accept_all='ci/perfhist.sh fetch
    for id in $(perfhist report --format json | jq -r ".findings[].id"); do
        perfhist accept "$id" --note "the price of a feature"
    done
    ci/perfhist.sh save perfhist.db'

# hosted SERVICE SUMMARY: SUMMARY is where its gate leaves the Markdown.
hosted() {
    service=$1
    new_project
    night 2 # there is nothing to compare with yet
    release v1.0

    project checkout --quiet -b topic
    change 'Reword a comment' 500000
    exits 0 "${service}_gate"
    change 'Do more rounds' 900000
    exits 1 "${service}_gate"
    holds "$2" 'bench.*\+[0-9]+'
    [[ $service == github ]] || holds "$work/job/benchmarks.xml" '<failure'

    project checkout --quiet main
    change 'Tidy up' 500000
    night 0
    change 'Do still more rounds' 1000000
    night 1
    holds "$work/log" 'hosted-gcc'
    holds "$work/log" 'hosted-clang'
    holds "$work/job/report.html" 'Do still more rounds'
    release v1.1
    holds "$work/job/release.html" 'Do still more rounds'

    change 'Tidy up again' 1000000
    night 1
    exits 0 job main "$accept_all"
    night 0
}

# A hook lets a rival save between this job's fetch and its push.
racing_saves_keep_both() {
    service=race
    new_project
    cd "$work/project"
    local name
    for name in mine rival; do
        echo "run $name cycles=1000" | exits 0 "${clean[@]}" perfhist ingest --db "$name.db"
    done
    exits 0 "${clean[@]}" ci/perfhist.sh save mine.db
    echo 'run later cycles=1000' | exits 0 "${clean[@]}" perfhist ingest --db mine.db
    # shellcheck disable=SC2016 # for the hook's shell
    printf '#!/bin/sh\nrm "$0"\nci/perfhist.sh save rival.db\n' >.git/hooks/pre-push
    chmod +x .git/hooks/pre-push
    exits 0 "${clean[@]}" ci/perfhist.sh save mine.db
    exits 0 "${clean[@]}" ci/perfhist.sh fetch
    exits 0 "${clean[@]}" perfhist list benchmarks
    for name in mine rival later; do holds "$work/log" "$name"; done
    exits 128 "${clean[@]}" PERFHIST_REMOTE="$work/gone" ci/perfhist.sh save mine.db
    cd /
}

local_results_survive() {
    service=local
    new_project
    cd "$work/project"
    echo 'run unsaved cycles=1000' | exits 0 "${clean[@]}" perfhist ingest
    echo 'run saved cycles=1000' | exits 0 "${clean[@]}" perfhist ingest --db job.db
    exits 0 "${clean[@]}" ci/perfhist.sh fetch
    exits 0 "${clean[@]}" ci/perfhist.sh save job.db
    exits 0 "${clean[@]}" ci/perfhist.sh fetch
    exits 0 "${clean[@]}" perfhist list benchmarks
    holds "$work/log" '\<unsaved'
    holds "$work/log" '\<saved'
    cd /
}

cron() {
    service=cron
    new_project
    git clone --quiet "$work/origin" "$work/clone"
    local command=("${clean[@]}" "$recipes/cron.sh" "$work/clone" "$work/kept")
    exits 2 "${command[@]}"
    change 'Tidy up' 500000
    exits 0 "${command[@]}"
    [[ ! -s $work/log ]] || fail 'a quiet night sends mail'
    change 'Do more rounds' 900000
    exits 1 "${command[@]}"
    holds "$work/log" 'Do more rounds'
    rm "$work/kept/perfhist.db"
    exits 2 "${command[@]}"
}

hosted github "$work/summary.md"
hosted gitlab "$work/job/benchmarks.md"
racing_saves_keep_both
local_results_survive
cron
