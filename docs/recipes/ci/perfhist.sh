#!/bin/sh
# perfhist.sh install [PACKAGE...]   installs perfhist from $PERFHIST_FROM, and these apt packages
# perfhist.sh fetch                  adds the stored history to $PERFHIST_DB
# perfhist.sh save DB...             adds these to the stored history, and that to $PERFHIST_DB
#
# The database is kept in the repository's remote, under a ref that clones do not fetch.
set -eu
remote=${PERFHIST_REMOTE:-origin}
ref=refs/perfhist/database
database=${PERFHIST_DB:-perfhist.db}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
copy=$work/perfhist.db

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

download() {
    case $PERFHIST_FROM in
    *://*) curl --fail --silent --show-error --location --output "$1" "$PERFHIST_FROM" ;;
    *) cp "$PERFHIST_FROM" "$1" ;;
    esac
}

install_perfhist() {
    case $PERFHIST_FROM in
    *.deb)
        download "$work/perfhist.deb"
        chmod -R a+rX "$work"
        apt_install "$work/perfhist.deb"
        return
        ;;
    *.tar.gz)
        download "$work/perfhist.tar.gz"
        tar -xf "$work/perfhist.tar.gz" -C "$work" --strip-components=1
        ;;
    *) git clone --quiet --depth=1 "$PERFHIST_FROM" "$work" ;;
    esac
    # The job's CC is for the project that is measured. Root's make must find all built.
    env -u CC -u CFLAGS make -s -C "$work" -j"$(nproc)" deps all
    as_root env -u CC -u CFLAGS make -s -C "$work" install
}

# Gets $copy, and sets $stored to the ref's commit, or to nothing before the first save. A remote
# that cannot be reached is an error, never a fresh start.
fetch_database() {
    rm -f "$copy"
    stored=$(git ls-remote "$remote" "$ref")
    if [ -z "$stored" ]; then
        echo "No history is stored yet under $ref." >&2
        return
    fi
    git fetch --quiet --no-tags "$remote" "+$ref:$ref"
    stored=$(git rev-parse "$ref")
    git cat-file blob "$stored:perfhist.db" >"$copy"
}

# A database that is here already may hold results of its own.
keep_copy() {
    if [ -e "$database" ]; then perfhist merge --db "$database" "$copy"; else mv "$copy" "$database"; fi
}

# One commit without a parent, so that the remote need not keep every night's copy.
commit_database() {
    blob=$(git hash-object -w --no-filters "$copy")
    tree=$(printf '100644 blob %s\tperfhist.db\n' "$blob" | git mktree)
    git -c user.name=perfhist -c user.email=perfhist@localhost commit-tree -m 'Benchmark history' "$tree"
}

# The lease refuses the push if another job has saved since the fetch; then merge into its result.
save_database() {
    for attempt in 1 2 3 4 5; do
        fetch_database
        perfhist merge --db "$copy" "$@"
        commit=$(commit_database)
        if git push --quiet --force-with-lease="$ref:$stored" "$remote" "$commit:$ref"; then
            keep_copy
            return
        fi
        sleep "$attempt"
    done
    echo "The history was not saved: may this job push to the repository?" >&2
    return 1
}

action=${1-}
[ $# = 0 ] || shift
case $action in
install)
    [ $# = 0 ] || dpkg -s "$@" >/dev/null 2>&1 || apt_install "$@"
    [ -z "${PERFHIST_FROM-}" ] || install_perfhist
    perfhist --version || {
        echo "Set PERFHIST_FROM to a .deb, a .tar.gz or a git URL of perfhist." >&2
        exit 1
    }
    ;;
fetch)
    fetch_database
    [ -z "$stored" ] || keep_copy
    ;;
save) save_database "$@" ;;
*)
    echo "usage: $0 install [PACKAGE...] | fetch | save DB..." >&2
    exit 2
    ;;
esac
