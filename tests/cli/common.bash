# Each test runs in a folder of its own, and must leave no worker and no shared memory behind.
bats_require_minimum_version 1.5.0
export ROOT=$BATS_TEST_DIRNAME/../..
export HEADROOM=$HEADROOM_BUILD/headroom SANITIZED=$HEADROOM_BUILD/sanitized/headroom

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ls /dev/shm >"$BATS_TEST_TMPDIR.shm"
}

teardown() {
    if pgrep -af "(worker|testbed) $BATS_TEST_TMPDIR"; then
        return 1
    fi
    eventually no_new_shared_memory || { ls /dev/shm && return 1; }
}

# Another test file may be running, whose MPI has files here for a moment while it starts.
no_new_shared_memory() { [[ -z $(comm -13 "$BATS_TEST_TMPDIR.shm" <(ls /dev/shm)) ]]; }

# A short run into ./out.
measure() { "$HEADROOM" run "$@" launches=1 budget=10ms --out out; }

holds() { jq -e "$1" "${2:-out/summary.json}" >/dev/null || { jq -c . "${2:-out/summary.json}"; return 1; }; }
all_cases() { holds ".cases | length > 0 and all($1)"; }
says() { [[ ${output:-} == *"$1"* ]]; }
real_mpiexec() { sed -n 's/^#define BUILD_MPIEXEC "\(.*\)"$/\1/p' "$HEADROOM_BUILD/build_facts.h"; }
mpi_tool() { real_mpiexec | sed "s/mpiexec\([^/]*\)$/$1\1/"; }

# Makes the script on standard input the launcher. It finds the real one in $REAL.
use_launcher() {
    { echo '#!/usr/bin/env bash'; cat; } >launcher
    chmod +x launcher
    REAL=$(real_mpiexec)
    export REAL MPIEXEC=$PWD/launcher
}

with_fault() {
    export FAULT=$1
    cp "$HEADROOM_BUILD/tests/faults.so" . # LD_PRELOAD cannot take a path with spaces
    use_launcher <<<"LD_PRELOAD='$PWD/faults.so' exec \"\$REAL\" \"\$@\""
}

# Polls a command for up to a minute.
eventually() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        "$@" && return
        sleep 0.1
    done
    return 1
}

need_namespaces() { unshare -Urnm true 2>/dev/null || skip "user namespaces are not allowed here"; }
need_fabric() { "$HEADROOM" doctor | grep -q '^ok  *libfabric' || skip "there is no libfabric"; }
need_hydra() { "$(real_mpiexec)" --version | grep -q HYDRA || skip "this needs MPICH's launcher"; }
need_testbed() { need_namespaces && need_hydra; }

# rewrite FROM TO FILTER: a copy of a run, with each record put through jq.
rewrite() {
    mkdir "$2"
    cp "$1/run.json" "$2"
    jq -c "$3" "$1/samples.jsonl" >"$2/samples.jsonl"
}
