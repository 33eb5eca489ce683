#!/usr/bin/env bash
# `make ceilings`: prints the percent of peak of plain loops and of OpenBLAS on two cores, as medians
# of ROUNDS launches. It fails if one is above 105, or if a loop that declares its mix is below 70 at
# the last of SIZES, which should be past the cache. STREAM names an OpenMP build of STREAM to add,
# and STREAM_N its array size.
# Usage: ceilings.sh BUILD
set -euo pipefail
build=$(realpath "$1")
sizes=${SIZES:-32K,512K,8M,1G}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

{
    for loop in ${LOOPS-sum:100 dot:200 fill:010 copy:110 negate:110 stencil:110 triad:210 vector_triad:310 \
        scale:001 axpy:101 multiply_add:201 swap:002}; do
        for kernel in loops loops_bytes; do
            echo "$build/peers/$kernel.so loop=${loop%:*} reads=${loop: -3:1} writes=${loop: -2:1} updates=${loop: -1} bytes=$sizes ranks=2"
        done
    done
    [[ -z ${ORDERS-x} ]] || echo "$build/peers/gemm.so word=4,8 n=${ORDERS:-32,128,512,2048} ranks=2"
    [[ -z ${STREAM:-} ]] || echo "stream.program executable=$(realpath "$STREAM") n=${STREAM_N:-10000000} threads=2"
} >"$scratch/ceilings.suite"

OPENBLAS_NUM_THREADS=1 "$build/headroom" run "$scratch/ceilings.suite" launches="${ROUNDS:-5}" budget="${BUDGET:-0.2}" counters=none \
    --out "$scratch/run" >"$scratch/log" 2>&1 </dev/null || { cat "$scratch/log" >&2 && exit 1; }

jq -r '.cases | (map(.params.bytes) | max) as $largest
    | map(. + {row: "\(.benchmark) \(.params.loop // .params.word // "")", missed: (.percent_of_peak == null or .percent_of_peak > 105
        or (.benchmark == "loops.so" and .params.bytes == $largest and .percent_of_peak < 70))})
    | (group_by(.row)[] | [.[0].row] + map("\(.percent_of_peak // 0 | round)\(if .missed then "!" else "" end)") | @tsv),
      (select(any(.missed)) | "The figures with ! are out of bounds.")' "$scratch/run/summary.json" | expand -t 30,38,46,54,62,70 |
    tee "$scratch/table"
! grep -q '!' "$scratch/table"
