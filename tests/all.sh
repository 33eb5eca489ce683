#!/usr/bin/env bash
# `./run.sh test [WORD]`: the unit tests under ASan and UBSan, and the command-line tests. With a
# word, only the test files whose names hold it. `./run.sh test lab [WORD]` runs the tests in tests/lab/ instead.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD:-build}
sanitized=$build/sanitized
log=$(mktemp)
trap 'rm -f "$log"' EXIT

make -s -j "$(nproc)" all examples shims >&2
if [[ ${1:-} == lab ]]; then
    shift
    files=(tests/lab/*.bats)
    seconds_per_file=1100
    tests/lab/packages.sh "$build/lab"
else
    files=(tests/unit/offload_ranks_test.c tests/cli/*.bats tests/unit/*_test.c) # the longest goes first
    seconds_per_file=400
    # The sanitized build has all three vector widths in plain instructions, so any processor tests them.
    make -s -j "$(nproc)" unit-tests BUILD="$sanitized" SIMD=lowered \
        CFLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all" >&2
    make -s -j "$(nproc)" BUILD="$build/raced" SIMD=lowered "$build/raced/tests/unit/matching_race_test" >&2
fi
# .ci/run lints meanwhile. Even at the lowest priority, that would halve the speed of ranks that yield.
[[ ! -e $build/lint.lock ]] || flock "$build/lint.lock" true
only=${1:-}
read -ra mpiexec <<<"${MPIEXEC:-$(sed -n 's/^#define BUILD_MPIEXEC "\(.*\)"$/\1/p' "$build/build_facts.h")}"

# tap NAME COMMAND...: a program that dies without reporting a failed test counts as one.
tap() {
    local output status=0 start=$SECONDS
    output=$(timeout -k 10 "$seconds_per_file" "${@:2}" 2>&1 </dev/null) || status=$?
    if ((status != 0)) && ! grep -q '^not ok' <<<"$output"; then
        output+=$'\n'"not ok - $1 ended with status $status"
    fi
    flock "$log" grep -vE '^(1\.\.|# ok)' <<<"# $1 ($((SECONDS - start)) s)"$'\n'"$output"
}

# Everything stays on loopback. hwloc's OpenCL plugin would load PoCL and LLVM into every rank.
export HWLOC_PLUGINS_BLACKLIST=hwloc_gl,hwloc_opencl HYDRA_IFACE=lo UCX_NET_DEVICES=lo FI_TCP_IFACE=lo FI_NET_IFACE=lo \
    FI_UDP_IFACE=lo FI_SOCKETS_IFACE=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_ALLOW_RUN_AS_ROOT=1 \
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
POCL_CACHE_DIR=$(realpath "$build")/pocl
export POCL_CACHE_DIR

HEADROOM_BUILD=$(realpath "$build")
export HEADROOM_BUILD

run_file() (
    local ranks counts=(1 3 8)
    if [[ $1 == *.bats ]]; then
        tap "$1" bats --tap --print-output-on-failure "$1"
        return
    fi
    export CMOCKA_MESSAGE_OUTPUT=tap OMP_WAIT_POLICY=passive
    if [[ $1 != *_ranks_test.c ]]; then
        tap "$1" "$sanitized/${1%.c}"
    else
        if [[ $1 == */offload_* ]]; then # PoCL's optimizer would take minutes; opencl.bats runs with it
            counts=(2 3)
            export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable POCL_WORK_GROUP_METHOD=loops
        fi
        [[ $1 != */operations_* ]] || counts=(1 2 3 4 5)
        for ranks in "${counts[@]}"; do # MPI libraries leak by design
            ASAN_OPTIONS=detect_leaks=0:malloc_context_size=2:quarantine_size_mb=32 \
                tap "$1 on $ranks ranks" "${mpiexec[@]}" -n "$ranks" "$sanitized/${1%.c}"
        done
    fi
    # ThreadSanitizer cannot cope with the widest randomization of addresses.
    [[ $1 != */matching_test.c ]] ||
        tap "the match unit under ThreadSanitizer" setarch -R "$build/raced/tests/unit/matching_race_test"
)

# Files run side by side, one on each core. A file that judges times says so in a line that starts
# with "# Runs alone", and runs after the others.
run_files() {
    local file alone=() running=0 lanes
    lanes=$(($(nproc) < 4 ? $(nproc) : 4))
    for file in $(printf '%s\n' "${files[@]}" | awk '!seen[$0]++'); do
        if [[ $file != *"$only"* ]]; then
            continue
        elif grep -q '^# Runs alone' "$file"; then
            alone+=("$file")
            continue
        fi
        ((running++ < lanes)) || wait -n
        HEADROOM_REPEATS=0 HEADROOM_SHORT_SAMPLES=1 run_file "$file" & # they all disturb each other
    done
    wait
    for file in "${alone[@]}"; do
        run_file "$file"
    done
}

run_files | tee "$log"
skipped=$(grep -ci '^ok.* # skip' "$log" || true)
passed=$(($(grep -c '^ok' "$log" || true) - skipped))
failed=$(grep -c '^not ok' "$log" || true)
((skipped == 0)) || echo "$skipped skipped"
echo "$passed passed, $failed failed"
((failed == 0 && passed > 0))
