# For .gitlab-ci.yml. It measures a merge request against its base on one runner, in turns.
performance:
  image: debian:12
  timeout: 30m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    FF_USE_NEW_BASH_EVAL_STRATEGY: "true" # keeps the script's own exit status
  script:
    - apt-get update && apt-get install -y git
    - git worktree add --force base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - base/run.sh --version
    - ./run.sh run ci --against base/build/headroom --time-limit 10m --out results/gate --format junit >gate.xml
  allow_failure:
    exit_codes: 3 # undecided at the time limit: a warning, and no failure
  artifacts:
    when: always
    paths: [results/gate]
    reports:
      junit: gate.xml
