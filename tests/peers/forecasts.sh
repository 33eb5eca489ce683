#!/usr/bin/env bash
# `make forecasts APPS=FOLDER`: how far the forecasts of three public programs are from the testbed
# and from this machine. The folder holds their builds: CoMD/bin/CoMD-mpi, HPCCG/test_HPCCG and
# CloverLeaf/clover_leaf. An error is the forecast's, in percent of what it is checked against.
#   forecasts.sh BUILD FOLDER [PART...]   the parts are testbed, free and large; by default all
# Settings: PROGRAMS, RANKS, ON (testbed alone gives only its times), and KEEP, a folder for the runs.
set -euo pipefail
[[ -d ${2:-} ]] || { echo "forecasts.sh: name the folder of the programs, as in APPS=FOLDER" >&2 && exit 2; }
headroom=$(realpath "$1")/headroom
apps=$(realpath "$2")
read -ra programs <<<"${PROGRAMS:-CoMD HPCCG CloverLeaf}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
kept=$(realpath -m "${KEEP:-$work}")
mkdir -p "$kept"
cd "$work"
export HYDRA_IFACE=lo UCX_NET_DEVICES=lo

# The torus relays messages through nodes, and the fat tree has one cable between its halves.
declare -A NETWORKS=([4]="torus:4,fattree:2x2x1" [8]="torus:4x2,fattree:2x4x1")
declare -A GRIDS=([2]="-i 2 -j 1 -k 1" [4]="-i 2 -j 2 -k 1" [8]="-i 2 -j 2 -k 2")
# Two cores can fill these.
declare -A RATES=([CoMD4]="10Mbit,20Mbit,40Mbit" [CoMD8]="4Mbit,8Mbit,16Mbit"
    [HPCCG4]="5Mbit,10Mbit,20Mbit" [HPCCG8]="3Mbit,6Mbit,12Mbit"
    [CloverLeaf4]="2Mbit,4Mbit,8Mbit" [CloverLeaf8]="1Mbit,2Mbit,4Mbit")

clover_input() {
    printf '%s\n' '*clover' 'state 1 density=0.2 energy=1.0' \
        'state 2 density=1.0 energy=2.5 geometry=rectangle xmin=0.0 xmax=5.0 ymin=0.0 ymax=2.0' \
        "x_cells=$1" "y_cells=$1" xmin=0.0 ymin=0.0 xmax=10.0 ymax=10.0 \
        initial_timestep=0.04 timestep_rise=1.5 max_timestep=0.04 "end_step=$2" '*endclover' >clover.in
}

# choose PROGRAM RANKS SIZE sets `command`. A short problem mostly communicates, and a long one computes.
choose() {
    local grid
    read -ra grid <<<"${GRIDS[$2]}"
    case $1-$3 in
    CoMD-short) command=("$apps/CoMD/bin/CoMD-mpi" "${grid[@]}" -x 12 -y 12 -z 12 -N 10 -n 5) ;;
    CoMD-long) command=("$apps/CoMD/bin/CoMD-mpi" "${grid[@]}" -N 150) ;;
    HPCCG-short) command=("$apps/HPCCG/test_HPCCG" 48 48 3) ;;
    HPCCG-long) command=("$apps/HPCCG/test_HPCCG" 100 100 100) ;;
    CloverLeaf-short) command=("$apps/CloverLeaf/clover_leaf") && clover_input 960 3 ;;
    CloverLeaf-long) command=("$apps/CloverLeaf/clover_leaf") && clover_input 960 100 ;;
    esac
}

# cases NAME KEY...: runs `command`, and prints its cases.
cases() {
    rm -rf "${kept:?}/$1"
    "$headroom" run --out "$kept/$1" --turn=forecasts "${@:2}" -- "${command[@]}" >"$kept/$1.log" 2>&1 </dev/null || true
    "$headroom" export "$kept/$1" --format json | jq -c .cases
}

# shellcheck disable=SC2016 # jq's variables
JQ='def off($from): (1000 * (. / $from - 1) | round) / 10; def shown: "\(if . > 0 then "+" else "" end)\(.)%";
    def seconds: "\(1000 * . | round / 1000) s"; def row: "| \(join(" | ")) |";
    def loads: .details.link_loads // [] | map({key: "\(.from) \(.to)", value: .bytes}) | from_entries;
    def link_errors($real): loads as $made | ($real | loads) as $seen | ([$seen[]] | max) as $most |
        [$made + $seen | keys[] | {made: ($made[.] // 0), seen: ($seen[.] // 0)} | select(.made + .seen > 0) |
            .error = (.seen as $bytes | .made | off([$bytes, 1] | max))] |
        (., map(select(.seen >= $most / 100)) | max_by(.error | fabs).error), ($made | add | off($seen | add));'

part_testbed() {
    echo '| program | ranks | network | rate | testbed | forecast | error | worst link | worst above 1% | all links |'
    echo '| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |'
    local program ranks
    for program in "${programs[@]}"; do
        for ranks in ${RANKS:-4 8}; do
            choose "$program" "$ranks" short
            cases "$program$ranks" launches=1 on="${ON:-testbed,simgrid}" network="${NETWORKS[$ranks]}" link_rate="${RATES[$program$ranks]}" |
                jq -r --arg program "$program" "$JQ"'group_by(.params | [.network, .link_rate])[] |
                    map(select(.basis == "emulated"))[0] as $real | map(select(.basis == "simulated"))[0] as $made |
                    [$program, ($real | .params.ranks, .params.network, (.label | capture("link_rate=(?<it>[^ ]*)").it))] +
                    if any(.status != "ok") then map(select(.status != "ok") | "\(.basis): \(.reason)")
                    elif $made == null then [$real.seconds.median | seconds]
                    else [($real, $made | .seconds.median | seconds),
                        ($made | (.seconds.median | off($real.seconds.median)), link_errors($real) | shown)] end | row'
        done
    done
}

# A native time also holds the start and the end of MPI, which the last column leaves out.
part_free() {
    echo '| program on two ranks | native less links | free network | error | error from MPI_Init to MPI_Finalize |'
    echo '| --- | --- | --- | --- | --- |'
    local program
    for program in "${programs[@]}"; do
        choose "$program" 2 long
        cases "$program-free" on=native,simgrid ranks=2 launches=3 | jq -r --arg program "$program" "$JQ"'[$program] +
            if any(.status != "ok") then map(.reason // empty) else
                map(select(.basis == "measured"))[0] as $real | map(select(.basis == "simulated"))[0] as $made |
                ($real | .seconds.median - .profile.split.links) as $native | $made.details.forecast.free_seconds as $free |
                [($native, $free | seconds), ($free | off($native) | shown),
                    ($made.profile.free_seconds | off($real.profile | .seconds - .split.links) | shown)] end | row'
    done
}

part_large() {
    local start=$SECONDS outcome
    command=("$apps/HPCCG/test_HPCCG" 32 32 32)
    outcome=$(cases large launches=1 on=simgrid network=torus:4x4x4 | jq -r '.[0] | .reason // .status')
    echo "Recording and replaying HPCCG on 64 ranks of 32x32x32 cells took $((SECONDS - start)) s: $outcome"
}

shift 2
(($#)) || set -- testbed free large
for part; do
    "part_$part"
    echo
done
