# For .github/workflows/ of your own MPI application. It measures a pull request against its base on
# one runner, in turns. Set the four variables below; the manual's ci-recipes.md explains them.
name: performance
on: pull_request
permissions:
  contents: read
env:
  HEADROOM_REPOSITORY: "" # the address of a git repository that holds headroom
  HEADROOM_REVISION: "" # a tag or a whole commit hash in it
  BUILD_COMMAND: make -j CC=mpicc
  RUN_COMMAND: ./app 64 # with a relative path, so that each side runs its own build
defaults:
  run:
    shell: bash
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          path: new
          fetch-depth: 2
          persist-credentials: false
      - name: Install MPI
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends openmpi-bin libopenmpi-dev
      - name: Install headroom
        env:
          MPICC: mpicc.openmpi
        run: |
          git init -q headroom
          git -C headroom fetch --depth 1 -- "${HEADROOM_REPOSITORY:?set it in the workflow}" "${HEADROOM_REVISION:?set it in the workflow}"
          git -C headroom checkout -q FETCH_HEAD
          headroom/run.sh --version
          make -s -C headroom install FORTRAN=no PREFIX="$RUNNER_TEMP/headroom"
          echo "$RUNNER_TEMP/headroom/bin" >>"$GITHUB_PATH"
          echo "PKG_CONFIG_PATH=$RUNNER_TEMP/headroom/lib/pkgconfig" >>"$GITHUB_ENV"
      - name: Build both sides
        run: |
          # The checkout is the pull request merged into its base, so its first parent is that base.
          git -C new worktree add --detach ../base HEAD^1
          for side in base new; do
            git -C "$side" submodule update --init --recursive
            (cd "$side" && bash -e -o pipefail -c "$BUILD_COMMAND")
          done
      - name: Compare
        working-directory: new
        run: |
          read -ra command <<<"$RUN_COMMAND"
          result=0
          # gate NAME TITLE [KEY or OPTION ...]
          gate() {
            local status=0 verdict
            headroom run "${@:3}" --against ../base --out "../results/$1" --format markdown \
              -- "${command[@]}" >"../results/$1.md" </dev/null || status=$?
            case $status in
              0) verdict=passed ;;
              1) verdict=failed ;;
              3) verdict="undecided, so run the job again or raise --time-limit" ;;
              *) verdict="not measured, since headroom ended with status $status" ;;
            esac
            printf '## %s: %s\n\n%s\n\n' "$2" "$verdict" "$(cat "../results/$1.md")" | tee -a "$GITHUB_STEP_SUMMARY"
            if [ "$status" -ne 0 ]; then
              echo "::error::$2: $verdict"
              result=1
            fi
          }
          mkdir ../results
          gate time "Time on the runner's cores" --time-limit 10m
          gate counts "Counts on 2 to 32 ranks" ranks=2..32 --time-limit 10m
          exit "$result"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: performance
          path: results/
