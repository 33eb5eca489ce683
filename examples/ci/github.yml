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
          gate() {
            status=0
            ./run.sh run ci "$@" --against base/build/headroom --format markdown >gate.md || status=$?
          }
          gate --out results/first
          # Status 3 is undecided: the runner was too noisy. Try once more, with more launches.
          if [ "$status" -eq 3 ]; then gate launches=41 --out results/second; fi
          cat gate.md >>"$GITHUB_STEP_SUMMARY"
          if [ "$status" -eq 3 ]; then echo "::warning::The performance gate could not decide."; status=0; fi
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: performance
          path: results/
