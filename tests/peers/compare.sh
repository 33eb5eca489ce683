#!/usr/bin/env bash
# `make peers`: runs headroom and each packaged peer in turn, on two cores, and prints the median of
# the rounds' ratios. Usage: compare.sh BUILD [peak|multigrid|transpose]...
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

# The peer's best kernel is found once, and then takes turns with ours.
against_likwid() {
    local kind=$1 pattern=$2 field=$3 size=$4 kernel best result
    shift 4
    if [[ ! -s $scratch/best-$kind ]]; then
        for kernel in $(likwid-bench -a | awk '{ print $1 }' | grep -E "$pattern" | grep -v _sp); do
            echo "$(likwid "$field" "$size" "$kernel") $kernel"
        done | sort -g | tail -n 1 >"$scratch/best-$kind"
    fi
    best=$(cut -d' ' -f2 "$scratch/best-$kind")
    result=$(ours peak ranks=2 "kind=$kind" budget=1 "$@")
    note "peak kind=$kind / likwid $best" "${result% *}" "$(likwid "$field" "$size" "$best")"
}

round_peak() {
    against_likwid copy '^copy' MByte/s: 2GB bytes=2GB
    against_likwid triad '^stream' MByte/s: 2GB bytes=2GB
    against_likwid update '^update' MByte/s: 2GB bytes=2GB
    against_likwid load '^load' MByte/s: 2GB bytes=2GB
    against_likwid flops '^peakflops' MFlops/s: 32kB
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
    peer=$(printf '%s\n' "$fftw" "$pdtran" | sort -g | tail -n 1)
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

parts=("$@")
((${#parts[@]} > 0)) || parts=(peak multigrid transpose)
for ((round = 1; round <= rounds; round++)); do
    for part in "${parts[@]}"; do
        echo "round $round of $rounds: $part" >&2
        "round_$part"
    done
done

printf '%-48s %7s %15s %11s %11s\n' comparison ratio range first second
cut -f1 "$scratch/ratios" | awk '!seen[$0]++' | while IFS= read -r name; do
    awk -F'\t' -v name="$name" '$1 == name' "$scratch/ratios" | sort -t$'\t' -g -k2,2 |
        awk -F'\t' '{ ratio[NR] = $2; a[NR] = $3; b[NR] = $4; name = $1 }
            END { m = int((NR + 1) / 2)
                  printf "%-48s %7.2f %7.2f to %4.2f %11.3g %11.3g\n", name, ratio[m], ratio[1], ratio[NR], a[m], b[m] }'
done
