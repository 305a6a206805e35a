name: Nightly benchmarks

on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

env:
  PERFHIST_FROM: ${{ vars.PERFHIST_FROM }}
  PERFHIST_DB: perfhist.db

jobs:
  measure:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        cc: [gcc, clang]
    env:
      CC: ${{ matrix.cc }}
      MACHINE: hosted-${{ matrix.cc }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: ci/perfhist.sh install valgrind "$CC"
      - run: ci/measure.sh
      - run: perfhist ingest --db "$MACHINE.db" --machine "$MACHINE" results/*
      - uses: actions/upload-artifact@v7
        with:
          name: results-${{ env.MACHINE }}
          path: ${{ env.MACHINE }}.db
          overwrite: true

  report:
    needs: measure
    # Keep the results of the jobs that did finish.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          merge-multiple: true
          path: jobs
      - run: ci/perfhist.sh install
      - run: ci/perfhist.sh save jobs/*.db
      - run: |
          perfhist report --output report.html
          perfhist report --format markdown >>"$GITHUB_STEP_SUMMARY"
      # The database too, as a backup.
      - uses: actions/upload-artifact@v7
        with:
          name: report
          path: |
            report.html
            perfhist.db
          overwrite: true
      - run: perfhist report --check
