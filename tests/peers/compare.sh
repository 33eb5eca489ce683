#!/usr/bin/env bash
# `make peers`: runs headroom and each packaged peer in turn, on two cores, and prints the median of
# the rounds' ratios, their range, and the ratio of each side's best.
# Usage: compare.sh BUILD [peak|multigrid|transpose|intercube|bridge|matching]...
set -euo pipefail
export LC_ALL=C
build=$1
shift
rounds=${ROUNDS:-5}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints the rate and percent of peak of a case.
ours() {
    rm -rf "$scratch/run"
    "$build/headroom" run "$@" launches=1 --out "$scratch/run" >"$scratch/log" 2>&1 ||
        { cat "$scratch/log" >&2; return 1; }
    jq -er '.cases[0] | "\(.rate.value) \(.percent_of_peak)"' "$scratch/run/summary.json"
}

on_open_mpi() {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout 600 mpiexec.openmpi -n 2 \
        --bind-to core --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo "$@"
}

on_mpich() {
    UCX_NET_DEVICES=lo timeout 600 mpiexec.mpich -iface lo -bind-to core -n 2 "$@"
}

# likwid FIELD SIZE KERNEL: one kernel's rate, or nothing where the processor lacks it.
likwid() {
    { timeout 600 likwid-bench -t "$3" -W "N:$2:2" 2>/dev/null || true; } |
        awk -v field="$1" '$1 == field { print $2 * 1e6 }'
}

# note NAME OURS THEIRS
note() {
    awk -v name="$1" -v a="$2" -v b="$3" 'BEGIN { printf "%s\t%g\t%g\t%g\n", name, a / b, a, b }' \
        >>"$scratch/ratios"
}

greatest() { sort -g | tail -n 1; }

# Each of the peer's likely kernels takes turns with ours, and the best of each side counts.
against_likwid() {
    local kind=$1 field=$2 size=$3 kernel result
    : >"$scratch/ours"
    : >"$scratch/theirs"
    for kernel in "${@:4}"; do
        likwid "$field" "$size" "$kernel" >>"$scratch/theirs"
        result=$(ours peak ranks=2 "kind=$kind" budget=1 bytes=2GB)
        echo "${result% *}" >>"$scratch/ours"
    done
    note "peak kind=$kind / likwid-bench" "$(greatest <"$scratch/ours")" "$(greatest <"$scratch/theirs")"
}

round_peak() {
    against_likwid copy MByte/s: 2GB copy_mem_avx copy_mem_avx512
    against_likwid triad MByte/s: 2GB stream_mem_avx stream_mem_avx512
    against_likwid update MByte/s: 2GB update update_avx
    against_likwid load MByte/s: 2GB load_mem load_avx
    against_likwid flops MFlops/s: 32kB peakflops_avx_fma peakflops_avx512_fma
}

round_multigrid() {
    local peer base other
    peer=$(on_open_mpi "$build/peers/pfmg" 255)
    base=$(ours multigrid n=256 ranks=2)
    note "multigrid constant / PFMG cycle" "${base% *}" "$peer"
    note "multigrid constant / its bound" "${base#* }" 100
    other=$(ours multigrid n=256 ranks=1 threads=2)
    note "multigrid two threads / two ranks" "${other% *}" "${base% *}"
    other=$(ours multigrid n=256 ranks=2 problem=variable)
    note "multigrid variable / PFMG cycle" "${other% *}" "$peer"
    note "multigrid variable / its bound" "${other#* }" 100
    other=$(ours multigrid n=512 ranks=2)
    note "multigrid n=512 / n=256" "${other% *}" "${base% *}"
}

round_transpose() {
    local fftw pdtran peer base other keys
    pdtran=$(on_mpich "$build/peers/pdtran" 8192)
    fftw=$(on_open_mpi "$build/peers/fftw" 8192)
    peer=$(printf '%s\n' "$fftw" "$pdtran" | greatest)
    note "FFTW / pdtran" "$fftw" "$pdtran"
    other=$(ours transpose n=8192 ranks=2 algorithm=pairwise)
    note "transpose pairwise / faster peer" "${other% *}" "$peer"
    base=$(ours transpose n=8192 ranks=2)
    note "transpose auto / faster peer" "${base% *}" "$peer"
    note "transpose auto / best copy" "${base#* }" 100
    for keys in n=8191 n=8200 n=10000 type=f32 type=c128; do
        if [[ $keys == n=* ]]; then
            other=$(ours transpose ranks=2 "$keys")
        else
            other=$(ours transpose ranks=2 n=8192 "$keys")
        fi
        note "transpose $keys / n=8192 f64" "${other% *}" "${base% *}"
    done
}

# netpipe BYTES [OPTION]: bytes a second. It counts megabits of 2^20. Over TCP, MPICH never finalizes.
netpipe() {
    rm -f "$scratch/netpipe"
    UCX_NET_DEVICES=lo timeout 4 mpiexec.mpich -iface lo -bind-to core -n 2 NPmpich2 -l "$1" -u "$1" -p 0 \
        "${@:2}" -o "$scratch/netpipe" >/dev/null 2>&1 || true
    awk '{ print $2 * 131072 }' "$scratch/netpipe"
}

# fabric_pingpong PROVIDER BYTES TRIPS: bytes a second. Its server listens on every interface, so
# it gets a network of its own.
fabric_pingpong() {
    # shellcheck disable=SC2016 # for the inner shell
    FI_TCP_IFACE=lo timeout 60 unshare -Urn bash -c 'ip link set lo up
        taskset -c 0 fi_pingpong "$@" >/dev/null & sleep 1; taskset -c 1 fi_pingpong "$@" 127.0.0.1; wait' \
        - -e rdm -m tagged -p "$1" -S "$2" -I "$3" | awk -v bytes="$2" 'NR == 2 { print bytes / $7 * 1e6 }'
}

# link NAME THEIR_RATE KEY...
link() {
    local result
    result=$(ours intercube "${@:3}")
    note "$1" "${result% *}" "$2"
}

round_intercube() {
    local peer provider result
    peer=$(netpipe 8)
    link "shm 8 B / MPICH in one job" "$peer" transport=shm
    link "mpi 8 B / NetPIPE" "$peer" transport=mpi
    peer=$(netpipe 4194304 -s)
    link "shm 4 MiB stream / MPICH in one job" "$peer" transport=shm pattern=stream bytes=4M
    link "mpi 4 MiB stream / NetPIPE" "$peer" transport=mpi pattern=stream bytes=4M
    link "mpi 4 MiB ping-pong / NetPIPE" "$(netpipe 4194304)" transport=mpi bytes=4M
    link "tcp 8 B / MPICH over TCP" "$(MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self netpipe 8)" transport=tcp
    result=$(ours intercube transport=tcp pattern=stream bytes=4M)
    note "tcp 4 MiB stream / bare socket" "${result#* }" 100
    for provider in shm tcp; do
        link "fabric:$provider 8 B / fi_pingpong" "$(fabric_pingpong "$provider" 8 50000)" "transport=fabric:$provider"
        link "fabric:$provider 1 MiB / fi_pingpong" "$(fabric_pingpong "$provider" 1048576 2000)" "transport=fabric:$provider" bytes=1M
    done
}

# relayed MEGABITS RELAY
relayed() (
    local tests whole
    tests=$(realpath tests) whole=$(realpath "$build")
    cd "$(mktemp -d -p "$scratch")"
    timeout 120 "$tests/cli/two_networks.sh" "$tests/peers/relay.sh" "$whole" "$@"
)

# shaped NAME KEY...: the share of the slower leg.
shaped() {
    local result
    result=$(ours bridge on=testbed budget=0.4 "${@:2}")
    note "$1 / slower leg" "${result#* }" 100
}

round_bridge() {
    local pairing megabits one two
    for pairing in tcp-shm shm-tcp tcp-tcp tcp-fabric:tcp fabric:tcp-tcp shm-fabric:tcp fabric:tcp-shm \
        fabric:tcp-fabric:tcp fabric:tcp-fabric:shm; do
        for megabits in 1000 2500; do
            shaped "$pairing $megabits" "near=${pairing%-*}" "far=${pairing#*-}" "link_rate=${megabits}Mbit"
        done
    done
    shaped "tcp-tcp 1000 to 2500" far=tcp link_rate=1Gbit far_rate=2.5Gbit
    shaped "tcp-tcp 2500 to 1000" far=tcp link_rate=2.5Gbit far_rate=1Gbit
    for megabits in 1000 2500 10000; do
        shaped "tcp-shm $megabits, again" "link_rate=${megabits}Mbit"
        note "leg $megabits / iperf3" "$(jq .cases[0].details.legs.near "$scratch/run/summary.json")" \
            "$(relayed "$megabits" iperf3)"
    done
    for megabits in 10000 0; do
        note "gateway $megabits / HAProxy" "$(relayed "$megabits" gateway)" "$(relayed "$megabits" haproxy)"
    done
    one=$(ours bridge on=testbed far=tcp ranks=2 gateways=1)
    two=$(ours bridge on=testbed far=tcp ranks=2 gateways=2)
    note "two gateways / one" "${two% *}" "${one% *}"
}

# matched PATH KEY...: a field of the case's summary.
matched() {
    ours matching "${@:2}" >/dev/null
    jq -e ".cases[0] | $1" "$scratch/run/summary.json"
}

round_matching() {
    local queue depth fit=.details.seconds_per_entry time='.seconds.median * 1e9'
    for queue in posted unexpected; do
        note "$queue: MPICH's cost an entry / vector's" "$(matched $fit "queue=$queue" depth=16384)" \
            "$(matched $fit "queue=$queue" depth=16384 engine=vector)"
        note "$queue: hashed at 4096 / at 16" "$(matched "$time" "queue=$queue" engine=hashed position=random depth=4096)" \
            "$(matched "$time" "queue=$queue" engine=hashed position=random depth=16)"
    done
    note "intercube behind 16384 / behind none" 100 "$(matched .percent_of_peak engine=intercube depth=16384)"
    for depth in 0 2 8; do
        note "hashed / list at depth $depth" "$(matched "$time" engine=hashed "depth=$depth")" \
            "$(matched "$time" engine=list "depth=$depth")"
    done
    for depth in 16 4096; do
        note "host without card / with, list at $depth" \
            "$(matched '.details.host_seconds.inline * 1e9' engine=list offload=yes "depth=$depth")" \
            "$(jq '.cases[0].details.host_seconds.offloaded * 1e9' "$scratch/run/summary.json")"
    done
}

parts=("$@")
((${#parts[@]} > 0)) || parts=(peak multigrid transpose intercube bridge matching)
for ((round = 1; round <= rounds; round++)); do
    for part in "${parts[@]}"; do
        echo "round $round of $rounds: $part" >&2
        "round_$part"
    done
done

printf '%-40s %6s %14s %6s %10s %10s\n' comparison ratio range bests first second
cut -f1 "$scratch/ratios" | awk '!seen[$0]++' | while IFS= read -r name; do
    awk -F'\t' -v name="$name" '$1 == name' "$scratch/ratios" | sort -t$'\t' -g -k2,2 | awk -F'\t' '
        { name = $1; ratio[NR] = $2; a[NR] = $3; b[NR] = $4; if ($3 > x) x = $3; if ($4 > y) y = $4 }
        END { m = int((NR + 1) / 2)
              printf "%-40s %6.3f %5.3f to %5.3f %6.2f %10.3g %10.3g\n", name, ratio[m], ratio[1], ratio[NR], x / y, a[m], b[m] }'
done
