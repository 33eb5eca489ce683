#!/usr/bin/env bash
# `./run.sh test [WORD]`: the unit tests under ASan and UBSan, then the command-line tests. With a
# word, only the test files whose names hold it.
set -euo pipefail
cd "$(dirname "$0")/.."
only=${1:-}
build=${BUILD:-build}
sanitized=$build/sanitized
log=$(mktemp)
trap 'rm -f "$log" "$log.device"' EXIT

# The sanitized build has all three vector widths in plain instructions, so any processor tests them.
make -s -j "$(nproc)" all examples shims >&2
make -s -j "$(nproc)" unit-tests BUILD="$sanitized" SIMD=lowered \
    CFLAGS="-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all" >&2
make -s -j "$(nproc)" BUILD="$build/raced" SIMD=lowered "$build/raced/tests/unit/matching_race_test" >&2
read -ra mpiexec <<<"${MPIEXEC:-$(sed -n 's/^#define BUILD_MPIEXEC "\(.*\)"$/\1/p' "$build/build_facts.h")}"

# tap NAME COMMAND...: a program that dies without reporting a failed test counts as one.
tap() {
    local output status=0
    output=$(timeout -k 10 400 "${@:2}" 2>&1 </dev/null) || status=$?
    echo "# $1"
    grep -vE '^(1\.\.|# ok)' <<<"$output" || true
    if ((status != 0)) && ! grep -q '^not ok' <<<"$output"; then
        echo "not ok - $1 ended with status $status"
    fi
}

# Everything stays on loopback.
export HWLOC_PLUGINS_BLACKLIST=hwloc_gl HYDRA_IFACE=lo UCX_NET_DEVICES=lo FI_TCP_IFACE=lo FI_NET_IFACE=lo \
    FI_UDP_IFACE=lo FI_SOCKETS_IFACE=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_ALLOW_RUN_AS_ROOT=1 \
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
POCL_CACHE_DIR=$(realpath "$build")/pocl
export POCL_CACHE_DIR

# unit_test SOURCE [RANKS ...]
unit_test() {
    local ranks
    [[ $1 == *"$only"* ]] || return 0
    (($# > 1)) || tap "$1" "$sanitized/${1%.c}"
    for ranks in "${@:2}"; do # MPI libraries leak by design
        ASAN_OPTIONS=detect_leaks=0 tap "$1 on $ranks ranks" "${mpiexec[@]}" -n "$ranks" "$sanitized/${1%.c}"
    done
}

unit_tests() (
    export CMOCKA_MESSAGE_OUTPUT=tap OMP_WAIT_POLICY=passive
    # Building the device's kernels takes one core for a minute, so the others go on beside it.
    unit_test tests/unit/offload_ranks_test.c 1 2 3 >"$log.device" &
    for source in tests/unit/*_test.c; do
        case $source in
        */offload_ranks_test.c) ;;
        *_ranks_test.c) unit_test "$source" 1 3 8 ;;
        *) unit_test "$source" ;;
        esac
    done
    wait $!
    cat "$log.device"
    # ThreadSanitizer cannot cope with the widest randomization of addresses.
    [[ matching_race != *"$only"* ]] ||
        tap "the match unit under ThreadSanitizer" setarch -R "$build/raced/tests/unit/matching_race_test"
)

command_tests() {
    HEADROOM_BUILD=$(realpath "$build")
    export HEADROOM_BUILD
    for file in tests/cli/*.bats; do
        [[ $file != *"$only"* ]] || tap "$file" bats --tap --print-output-on-failure "$file"
    done
}

{
    unit_tests
    command_tests
} | tee "$log"
skipped=$(grep -ci '^ok.* # skip' "$log" || true)
passed=$(($(grep -c '^ok' "$log" || true) - skipped))
failed=$(grep -c '^not ok' "$log" || true)
((skipped == 0)) || echo "$skipped skipped"
echo "$passed passed, $failed failed"
((failed == 0 && passed > 0))
