# Shell functions for tests that need a history. Every count that they make is invented.

# commit SUBJECT [HOUR]: an empty commit, dated HOUR hours into 2020.
commit() {
    date="$((1577836800 + ${2:-1000} * 3600)) +0000"
    GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date git commit -q --allow-empty -m "$1"
}

# repository COUNT [git init's options]: makes ./repo with the commits "change 0" and on, an hour
# apart or in the order that $STRIDE scrambles, and enters it.
repository() {
    count=$1
    shift
    git init -q -b main "$@" "$HOME/repo"
    cd "$HOME/repo"
    awk -v count="$count" -v stride="${STRIDE:-1}" 'BEGIN {
        for (n = 0; n < count; n++)
            printf "commit refs/heads/main\ncommitter Test <test@example.com> %d +0000\n" \
                "data <<END\nchange %d\nEND\n", 1577836800 + n * stride % count * 3600, n
    }' | git fast-import --quiet
    git rev-list --reverse main >"$HOME/ids"
}

# rev N: the id of "change N".
rev() {
    sed -n "$(($1 + 1))p" "$HOME/ids"
}

# run N PERCENT: a run of "parse" at PERCENT of its usual cycles, with a little noise from N.
run() {
    echo "run parse cycles=$(((1000000 + $1 * 7919 % 13 * 300) * $2 / 100)) instructions=2000000"
}

# measure PERCENT N...: ingests such a run at each of the commits, in one table.
measure() {
    percent=$1
    shift
    for n; do
        echo "$(rev "$n"),parse,$(((1000000 + n * 7919 % 13 * 300) * percent / 100)),2000000"
    done | sed '1i commit,benchmark,cycles,instructions' |
        perfhist ingest ${MACHINE:+--machine "$MACHINE"} >/dev/null 2>&1
}

# series BENCHMARK METRIC COUNT:LEVEL...: table rows for the labels n000 and on, COUNT at each
# LEVEL, with $NOISE (0.3%) of noise. A LEVEL of - leaves the labels out.
series() {
    awk -v name="$1" -v metric="$2" -v noise="${NOISE:-0.003}" -v plan="$(shift 2; echo "$*")" '
    function uniform() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
    BEGIN {
        seed = 1234567 + 7919 * length(name metric)
        for (i = 1; i <= split(plan, parts, " "); i++) {
            split(parts[i], part, ":")
            for (j = 0; j < part[1]; j++) {
                error = 2 * noise * (uniform() + uniform() + uniform() - 1.5)
                if (part[2] != "-")
                    printf "n%03d,2020-01-01T%02d:%02d:00Z,%s,%s,%.0f\n", n, n / 60, n % 60, name,
                        metric, part[2] * (1 + error)
                n++
            }
        }
    }'
}

# store [ingest's options]: ingests the rows that `series` wrote to standard input.
store() {
    sed '1i commit,date,benchmark,metric,value' | perfhist ingest "$@" >/dev/null 2>&1
}

# first KEY [report's options]: the first finding's id, or another of its texts.
first() {
    key=$1
    shift
    perfhist report --format json "$@" | tr -d ' \n' | sed 's/.*"findings":\[//' |
        grep -o "\"$key\":\"[^\"]*" | sed -n '1s/.*"//p'
}
