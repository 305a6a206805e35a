#!/bin/sh
# suite.sh run SUITE LOG   runs a suite, and prints its counts, or all of its output if it failed
# suite.sh total LOG...    adds up the logs, and fails unless tests ran and none failed
set -eu

# A suite that crashed, leaked or ran nothing has a failure that no test of its own reported.
tally() {
    awk '
        /^(not )?ok [0-9]+ # SKIP/ { skipped++; seen++; next }
        /^ok [0-9]+ / { passed++; seen++ }
        /^not ok [0-9]+ / { failed++; seen++; reported = 1 }
        /^# exit status / { failed += ($4 != 0 || !seen) && !reported; seen = reported = 0 }
        END {
            printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
            exit failed || !NR
        }' "$@" </dev/null
}

run() {
    status=0
    G_SLICE=always-malloc CMOCKA_MESSAGE_OUTPUT=TAP "$1" >"$2" 2>&1 </dev/null || status=$?
    printf '\n# exit status %d\n' "$status" >>"$2"
    if counts=$(tally "$2"); then
        verdict=ok details=$(sed -n 's/^.*# SKIP */        skipped: /p' "$2")
    else
        verdict=FAIL details=$(cat "$2")
    fi
    # One write, so that suites that run side by side do not mix their lines.
    printf '  %-5s %s (%s)%s\n' "$verdict" "${1##*/tests/}" "$counts" "${details:+
$details}" >"$2.said"
    cat "$2.said"
}

action=$1
shift
case $action in
run) run "$@" ;;
total) tally "$@" ;;
esac
