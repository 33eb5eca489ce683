#!/usr/bin/env bash
# `make planted`: what the profile costs, and where it puts faults that are planted in a balanced
# program on two ranks. A fault's size is what it adds to the time of the profiled run, less the
# profile's own cost. Another run would not do, since a shared host's latency changes between runs.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
headroom=$(realpath "$1")/headroom
trials=${TRIALS:-10}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$2" -O2 -D_GNU_SOURCE -pthread "$root/tests/programs/profiled.c" -o app
"$2" -O2 -shared -fPIC "$root/tests/shims/slow_allreduce.c" -o slow.so
printf '%s\n' 'command = ./app {scene} {steps}' 'keys = scene=even steps=300 ranks=2' 'seconds = time ([0-9.]+)' >app.program
export HYDRA_IFACE=lo UCX_NET_DEVICES=lo OMPI_MCA_btl_tcp_if_include=lo

summary() {
    rm -rf out
    "$headroom" run app.program "$@" launches=1 budget=1ms counters=none --turn=planted --out out >/dev/null 2>&1 </dev/null
    "$headroom" export out --format json | jq -c '{causes: [.diagnosis[].cause], seconds: .cases[0].seconds.median, profile: .cases[0].profile}'
}
JQ='def median: sort | .[length / 2 | floor]; def ms: . * 1e4 | round / 10;
    def ours: map(select(test("imbalance|small-messages|slow-collective|setup|shared-memory")));'

for ((i = 0; i < trials; i++)); do
    summary scene=nothing steps=2000000 >>with
    summary scene=nothing steps=2000000 profile=none >>without
done
jq -nr --slurpfile with with --slurpfile without without "$JQ"'
    "a call costs \((($with | map(.profile.seconds) | median) - ($without | map(.seconds) | median)) * 500 | round) ns"'

# plant NAME PART CAUSE BASE_KEYS KEY...
plant() {
    rm -f base planted
    for ((i = 0; i < trials; i++)); do
        summary "$4" >>base
        summary "${@:5}" >>planted
    done
    jq -nr --arg name "$1" --arg part "$2" --arg cause "$3" --slurpfile base base --slurpfile planted planted "$JQ"'
        def gain(figure): figure - ($base | map(figure) | median);
        def size: gain(.profile | .seconds - .overhead_seconds) - if $part == "waiting" then gain(.profile.split.computing) else 0 end;
        def typical(figure): $planted | map(figure) | median | ms;
        ($planted | map(100 * gain(.profile.split[$part]) / size | round) | sort) as $shares |
        "\($name): \(typical(size)) ms; links \(typical(gain(.profile.split.links))), waiting \(typical(gain(.profile.split.waiting))), " +
        "rest \(typical(gain(.profile.split.rest))); \($part) has \($shares | median)% (\($shares[0]) to \($shares[-1])); " +
        "named alone \($planted | map(select(.causes | ours == [$cause])) | length) of \($planted | length); " +
        "balanced runs with a cause: \($base | map(select(.causes | ours != [])) | length)"'
    [[ -z ${VERBOSE:-} ]] || jq -c '[.causes, .profile.split]' base planted
}

wanted() { [[ -z ${ONLY:-} || $ONLY == *$1* ]]; }
! wanted uneven || plant "one slow rank" waiting load-imbalance scene=even scene=uneven
! wanted moving || plant "a slow rank that moves" waiting load-imbalance scene=even scene=moving
! wanted flood || plant "small messages" links small-messages scene=even scene=flood
! wanted slowed || plant "a slowed allreduce" rest slow-collective scene=even scene=even "env.LD_PRELOAD=$work/slow.so"
! wanted tcp || plant "MPI through TCP" rest mpi-no-shared-memory scene=halos scene=halos env.MPIR_CVAR_NOLOCAL=1 \
    env.UCX_TLS=tcp,self env.FI_PROVIDER=tcp env.OMPI_MCA_btl=tcp,self
