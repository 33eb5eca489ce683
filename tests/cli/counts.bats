#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's variables
# The gate on counts, memory and metrics. No test here depends on a measured time.
load common

# planted CHANGE KEY...: a run of the solver with that change, in the folder of that name.
planted() {
    CHANGE=$1 "$HEADROOM" run --out "$1" --turn=test budget=1ms 'metric.iterations=iterations ([0-9]+)' \
        metric.iterations.better=lower "${@:2}" -- "$BATS_FILE_TMPDIR/changed" </dev/null
}

setup_file() {
    "$(mpi_tool mpicc)" "$ROOT/tests/programs/changed.c" -o "$BATS_FILE_TMPDIR/changed"
}

# steady FROM TO [FILTER]: the run's first launch six times over, with the same time and undisturbed.
steady() {
    rewrite "$1" "$2" "select(.launch == 0) | range(6) as \$i | .launch = \$i | .samples = [1] | del(.conditions) | ${3:-.}"
    jq '.completed = true | del(.pairing) | .cases[].params.launches = 6' "$1/run.json" >"$2/run.json"
}

@test "each planted change fails the gate and is named, and the same code passes" {
    planted none ranks=2 launches=1 && steady none base
    planted again ranks=2 launches=1 && steady again same
    run -0 "$SANITIZED" compare base same --format json
    holds '.cases[0].changes == []' <(echo "$output")
    local change text
    while read -r change text; do
        planted "$change" ranks=2 launches=1 && steady "$change" "new-$change"
        run -1 "$SANITIZED" compare base "new-$change"
        says "  worse"
        says "$text"
    done <<'END'
allreduce MPI_Allreduce: 16 → 24 calls (worse)
halo MPI_Sendrecv: 6400 → 12800 bytes (worse)
gather MPI_Gather: 0 → 2 calls (worse)
memory peak memory:
END
    for format in markdown junit json; do
        run -1 "$SANITIZED" compare base new-allreduce --format "$format"
        says "Allreduce: 16 → 24 calls"
    done
    cat <<<"$output" >new-allreduce/comparison.json
    "$HEADROOM" plot new-allreduce
    grep -q 'MPI_Allreduce: 16 → 24 calls (worse)' new-allreduce/report.html
    run -0 "$SANITIZED" compare new-allreduce base
    says "MPI_Allreduce: 24 → 16 calls"

    steady none iterations '.metrics.iterations.value = 12'
    run -1 "$SANITIZED" compare base iterations
    says "iterations: 10 → 12 (worse)"
    steady none bare 'del(.profile, .metrics, .peak_memory_bytes)'
    run -3 "$SANITIZED" compare base bare
    says "the new side has none"
    says "iterations: the new side has lost this metric"
    run -0 "$SANITIZED" compare bare new-allreduce
}

@test "where ranks share a core no time is judged, and a sweep says how its counts grow" {
    taskset -pc "$(taskset -pc $BASHPID | grep -oE '[0-9]+$')" $BASHPID
    planted none ranks=2,3 launches=1 && steady none base && steady none slow '.samples = [9]'
    planted growth ranks=2,3 launches=1 && steady growth new
    run -0 "$SANITIZED" compare base slow
    says "same: its ranks share cores, so no time is judged"
    run -1 "$SANITIZED" compare base new
    says "bytes of MPI_Allgather grow as ranks^2.0, and grew as ranks^1.0 (worse)"
}

@test "the times of a comparison have the ratio of its estimate, in LaTeX too" {
    "$HEADROOM" run --out seed --turn=test transpose n=64 ranks=1 launches=1 budget=1ms
    # The machine's speed drifts, so that the medians' ratio is 0.5, while most pairs have 0.9.
    steady seed a '.samples = [[1, 1, 1, 3, 3, 3][$i]]'
    steady seed b '.samples = [[0.9, 0.9, 0.9, 1.1, 2.7, 2.7][$i]]'
    for side in a b; do
        jq '.pairing = "one"' $side/run.json >paired && mv paired $side/run.json
    done
    "$SANITIZED" compare a b --format json >compared
    holds '.cases[0] | .base == 2 and (.new - 1.8 | fabs) < 1e-9 and (.change.percent + 10 | fabs) < 1e-9' compared
    run -0 "$SANITIZED" export a b --format latex
    says '& 2.00 & 1.80 & 0.900 & {[}0.367, 0.900{]} '
}
