.perfhist:
  image: buildpack-deps:bookworm
  variables:
    GIT_DEPTH: '0'
    PERFHIST_DB: perfhist.db

.nightly:
  extends: .perfhist
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"

benchmark-measure:
  extends: .nightly
  parallel:
    matrix:
      - CC: [gcc, clang]
  script:
    - ci/perfhist.sh install valgrind "$CC"
    - ci/measure.sh
    - mkdir -p jobs
    - perfhist ingest --db "jobs/$CC.db" --machine "hosted-$CC" results/*
  artifacts:
    paths: [jobs]
    expire_in: 1 week

benchmark-report:
  extends: .nightly
  needs: [benchmark-measure]
  # Keep the results of the jobs that did finish.
  when: always
  script:
    - ci/perfhist.sh install
    - ci/perfhist.sh save jobs/*.db
    - perfhist report --output report.html
    - perfhist report --check
  # The database too, as a backup.
  artifacts:
    when: always
    paths: [report.html, perfhist.db]

benchmark-gate:
  extends: .perfhist
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    CC: gcc
    MACHINE: hosted-gcc
  script:
    - ci/perfhist.sh install valgrind "$CC"
    - ci/perfhist.sh fetch
    # In a merged results pipeline HEAD holds the target's tip, which is then the base.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git checkout --quiet "$base"
    - ci/measure.sh
    - perfhist ingest --machine "$MACHINE" --branch "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" results/*
    - git checkout --quiet "$CI_COMMIT_SHA"
    - ci/measure.sh
    - perfhist ingest --machine "$MACHINE" results/*
    - perfhist compare "$base" HEAD --machine "$MACHINE" --output benchmarks.md
    - perfhist compare "$base" HEAD --machine "$MACHINE" --output benchmarks.xml
    - perfhist compare "$base" HEAD --machine "$MACHINE" --check
  artifacts:
    when: always
    expose_as: Benchmarks
    paths: [benchmarks.md]
    reports:
      junit: benchmarks.xml

benchmark-release:
  extends: .perfhist
  rules:
    - if: $CI_COMMIT_TAG =~ /^v/
  script:
    - ci/perfhist.sh install
    - ci/perfhist.sh fetch
    # The first release has none before it, and its range is open.
    - previous=$(git describe --tags --abbrev=0 --match 'v*' HEAD^ || true)
    - perfhist report "$previous..$CI_COMMIT_TAG" --output release.html
  artifacts:
    paths: [release.html]
    expire_in: never
