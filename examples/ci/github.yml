# For .github/workflows/. It measures a pull request against its base on one runner, in turns.
name: performance
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Build the base
        run: base/run.sh --version
      - name: Compare
        run: |
          status=0
          ./run.sh run ci --against base/build/headroom --time-limit 10m --out results/gate \
            --format markdown >>"$GITHUB_STEP_SUMMARY" || status=$?
          if [ "$status" -eq 3 ]; then echo "::error::The gate is undecided, so run the job again or raise --time-limit."; fi
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: performance
          path: results/gate
