name: Benchmark gate

on: pull_request

permissions:
  contents: read

env:
  PERFHIST_FROM: ${{ vars.PERFHIST_FROM }}
  PERFHIST_DB: perfhist.db

jobs:
  gate:
    runs-on: ubuntu-24.04
    env:
      CC: gcc
      MACHINE: hosted-gcc
    steps:
      # This is the pull request merged into its target, so the first parent is the target's tip.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: ci/perfhist.sh install valgrind "$CC"
      - run: ci/perfhist.sh fetch
      - name: Measure the target
        run: |
          git checkout --quiet "$GITHUB_SHA^"
          ci/measure.sh
          perfhist ingest --machine "$MACHINE" --branch "$GITHUB_BASE_REF" results/*
      - name: Measure the pull request
        run: |
          git checkout --quiet "$GITHUB_SHA"
          ci/measure.sh
          perfhist ingest --machine "$MACHINE" results/*
      - name: Judge it
        run: |
          perfhist compare HEAD^ HEAD --machine "$MACHINE" --format markdown >>"$GITHUB_STEP_SUMMARY"
          perfhist compare HEAD^ HEAD --machine "$MACHINE" --check
