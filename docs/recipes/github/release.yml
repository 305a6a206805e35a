name: Release benchmarks

on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  PERFHIST_FROM: ${{ vars.PERFHIST_FROM }}
  PERFHIST_DB: perfhist.db

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: ci/perfhist.sh install
      - run: ci/perfhist.sh fetch
      # The first release has none before it, and its range is open.
      - run: |
          previous=$(git describe --tags --abbrev=0 --match 'v*' HEAD^ || true)
          perfhist report "$previous..$GITHUB_REF_NAME" --output release.html
          perfhist report "$previous..$GITHUB_REF_NAME" --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: release-report
          path: release.html
          overwrite: true
