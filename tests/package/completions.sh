#!/bin/bash
# completions.sh PREFIX: presses Tab in bash, zsh and fish, with the completions installed there.
set -euo pipefail
share=$1/share
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export HOME=$work TERM=xterm
unset XDG_CONFIG_HOME XDG_DATA_HOME ZDOTDIR
git init -q -b trunk "$work/repo"
cd "$work/repo"
git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m first
git tag v1.0
touch parse.txt history.db

# What is typed before Tab, and what it must become.
cases=(
    'ing' 'ingest'
    '--vers' '--version'
    'help comp' 'help compare'
    'ingest par' 'ingest parse.txt'
    'ingest --no-c' 'ingest --no-create'
    'ingest --input-format hyp' 'ingest --input-format hyperfine'
    'ingest --commit tru' 'ingest --commit trunk'
    'ingest --machine par' 'ingest --machine par'
    'report --db his' 'report --db history.db'
    'report -f ju' 'report -f junit'
    'report --format=ju' 'report --format=junit'
    'list -f ju' 'list -f ju'
    'list mach' 'list machines'
    'compare v1' 'compare v1.0'
    'compare v1.0...tru' 'compare v1.0...trunk'
    'compare HEAD par' 'compare HEAD parse.txt'
)

# In each shell, perfhist is a function that records its arguments.
record="perfhist() { echo \"\$*\" >>~/completed; }"
echo "$record; . '$share/bash-completion/completions/perfhist'" >~/.bashrc
echo "$record; fpath+=('$share'/zsh/*); autoload -U compinit; compinit -u" >~/.zshrc
mkdir -p ~/.config/fish ~/.local/share/fish/generated_completions
echo "function perfhist; echo \"\$argv\" >>~/completed; end
    set -p fish_complete_path '$share/fish/vendor_completions.d'" >~/.config/fish/config.fish

printf 'perfhist %s\t\n%.0s' "${cases[@]}" >~/typed
echo exit >>~/typed
printf '%.0s%s\n' "${cases[@]}" >~/wanted
for shell in bash zsh fish; do
    rm -f ~/completed
    timeout 60 script -qc "$shell" /dev/null <~/typed >~/screen
    diff -u ~/wanted ~/completed || {
        echo "$shell completes wrongly" >&2
        exit 1
    }
done
