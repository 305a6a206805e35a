#!/bin/sh
# Yours to edit: build the checkout, and leave result files that perfhist reads in results/.
set -eu
rm -rf results
mkdir results

make --always-make bench

# Simulated counts repeat even on shared runners, given cache sizes that do not follow the host's.
# On a quiet machine of your own, prefer
#   perf stat -r 10 -o results/bench.txt ./bench
valgrind --quiet --tool=cachegrind --cache-sim=yes --branch-sim=yes \
    --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64 \
    --cachegrind-out-file=results/bench.out ./bench
