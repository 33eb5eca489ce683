#!/usr/bin/env bash
# `make scale`: the time and the memory of the commands that read many runs or many rows.
# Usage: scale.sh BUILD. The runs are copies of one measured run, with different dates.
set -euo pipefail
headroom=$(realpath "$1")/headroom
runs=${RUNS:-1000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$headroom" run mpi op=bcast,allreduce,allgather,alltoall,reduce bytes=4..2M ranks=2 budget=50ms --out seed &>log
for ((run = 1; run <= runs; run++)); do
    mkdir "run$run"
    ln seed/samples.jsonl "run$run/"
    sed "s/\"started\": \"[^\"]*\"/\"started\": \"$(date -u -d "2020-01-01 + $run days" +%FT%TZ)\"/" seed/run.json >"run$run/run.json"
done
awk 'BEGIN { print "benchmark,n,seconds"; for (n = 1; n <= 100000; n++) print "solver," n "," n / 1e6 }' >rows.csv

measure() {
    /usr/bin/time -o used -f '%e %M' "$headroom" "${@:2}" &>log || { cat log >&2; return 1; }
    awk -v name="$1" '{ printf "%-40s %7.1f s %6.0f MB\n", name, $1, $2 * 1024 / 1e6 }' used
}

echo "A run has $(jq '.cases | length' seed/run.json) cases, and $(wc -c <seed/samples.jsonl) bytes of records."
measure "history of $runs runs" history run[0-9]*
measure "plot of $runs runs" plot run[0-9]* --out figures
measure "import of 100,000 rows" import rows.csv --out imported
