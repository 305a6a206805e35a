#!/bin/sh
# cron.sh CLONE FOLDER: measures the newest commit of a clone that nothing else uses, and keeps the
# database, its backup, the report and the last log in FOLDER. It prints only when something is
# wrong, which is when cron sends mail.
set -eu
mkdir -p "$2"
folder=$(realpath "$2")
cd "$1"
export PATH="$PATH:/usr/local/bin" PERFHIST_DB="$folder/perfhist.db"

exec 9>"$folder/lock"
flock --nonblock 9 || {
    echo "The last night's benchmarks are still running." >&2
    exit 2
}

# Once there is a backup, a missing database is an error and not a fresh start.
guard=
[ ! -e "$folder/backup.db" ] || guard=--no-create

status=0
{
    git pull --quiet --ff-only &&
        ci/measure.sh &&
        perfhist ingest ${guard:+"$guard"} results/* &&
        perfhist merge --db "$folder/backup.db" "$PERFHIST_DB" &&
        perfhist report --output "$folder/report.html" &&
        perfhist report --check
} >"$folder/log" 2>&1 9>&- || status=$?
[ "$status" = 0 ] || cat "$folder/log"
exit "$status"
