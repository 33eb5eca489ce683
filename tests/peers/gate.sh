#!/usr/bin/env bash
# How often the gate, or hyperfine, calls one folder's build slower than another's.
#   gate.sh headroom BASE NEW ARGUMENT...   trials of `headroom run ARGUMENT... --against BASE` in NEW
#   gate.sh hyperfine BASE NEW WORD...      trials of hyperfine on that command in both folders
#   gate.sh plant FOLDER PERCENT            builds stencil.so and stencil there, slowed by PERCENT
#   gate.sh kernel MPIEXEC [PERCENT...]     `make gate-rates`: all three, for 0, 8 and 2 percent
# Settings: TRIALS (20), BUILD, MPICC, and KEEP, a folder in which each trial's results stay.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath -m "${BUILD:-$root/build}")
trials=${TRIALS:-20}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
kept=$(realpath -m "${KEEP:-$work}")
export HYDRA_IFACE=lo UCX_NET_DEVICES=lo OMPI_MCA_btl_tcp_if_include=lo

stop() {
    echo "gate.sh: $*" >&2
    exit 2
}

# Each build gets an id of its own, so that the same code still has another checksum.
plant() {
    local compile=("${MPICC:-mpicc}" -O3 -I"$root" -I"$root/harness/user" -DPERCENT="$2"
        "-Wl,--build-id=uuid" "$root/tests/peers/slowed_stencil.c")
    mkdir -p "$1"
    "${compile[@]}" -shared -fPIC -o "$1/stencil.so"
    "${compile[@]}" "$root/tests/peers/kernel_main.c" -o "$1/stencil"
}

# A trial runs in the new folder. It takes OUT BASE WORD..., and prints an object with its verdict.
headroom_trial() {
    local status=0 verdicts=(pass fail "" undecided)
    "$build/headroom" run --against "$2" --out "$1" "${@:3}" >&2 || status=$?
    [[ -n ${verdicts[status]:-} ]] || return
    # A crash fails the gate too, and must not count as a slowdown that was caught.
    ((status != 1)) || jq -e 'any(.cases[]; .verdict == "slower")' "$1/comparison.json" >&2 || return
    echo "{\"verdict\": \"${verdicts[status]}\"}"
}

# hyperfine's summary reads "R ± D times faster", where D comes from both standard deviations.
hyperfine_trial() {
    hyperfine --export-json "$1.json" "cd $(printf '%q' "$2") &&$(printf ' %q' "${@:3}")" "cd . &&$(printf ' %q' "${@:3}")" >&2 || return
    jq -c '.results | (.[1].mean / .[0].mean) as $ratio | ($ratio * (map(pow(.stddev / .mean; 2)) | add | sqrt)) as $deviation |
        {verdict: (if $ratio - $deviation > 1 then "fail" else "pass" end), $ratio, $deviation}' "$1.json"
}

executables() { (cd "$1" && find . -type f -perm -u+x -exec sha256sum {} + | sort); }

# rates TOOL BASE NEW WORD...
rates() {
    local base folder trial start verdict
    [[ -d $2 && -d $3 ]] || stop "'$2' and '$3' must be folders"
    [[ $(executables "$2") != "$(executables "$3")" ]] ||
        stop "both folders hold the same executables, which the gate passes unmeasured; link one with -Wl,--build-id=uuid"
    base=$(realpath "$2")
    mkdir -p "$kept"
    folder=$(mktemp -d "$kept/$1.XXXX")
    for ((trial = 1; trial <= trials; trial++)); do
        start=$(date +%s.%N)
        verdict=$(cd "$3" && "$1_trial" "$folder/$trial" "$base" "${@:4}" 2>"$folder/$trial.log" </dev/null) ||
            stop "trial $trial gave no verdict on the time:"$'\n'"$(tail -n 30 "$folder/$trial.log")"
        jq -c --argjson start "$start" '.seconds = now - $start' <<<"$verdict" | tee -a "$folder/trials" >&2
    done
    jq -rs --arg name "$1, $(basename "$3") against $(basename "$2")" '
        def number(condition): map(select(condition)) | length;
        def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
        def tenths: . * 10 | round / 10;
        "\($name): \(number(.verdict == "fail")) fail, \(number(.verdict == "pass")) pass, " +
        "\(number(.verdict == "undecided")) undecided; " +
        "median \(map(.seconds) | median | tenths) s, longest \(map(.seconds) | max | tenths) s" +
        if .[0].ratio then "; the bare ratio is above 1.05 in \(number(.ratio > 1.05))" else "" end' "$folder/trials"
}

# The gate's threshold must lie below a slowdown that it is to catch.
kernel() {
    local percent mpiexec threshold percents=("${@:2}")
    read -ra mpiexec <<<"$1"
    (($# > 1)) || percents=(0 8 2)
    hash hyperfine || stop "this needs Debian's package hyperfine"
    plant "$work/base" 0
    for percent in "${percents[@]}"; do
        plant "$work/$percent%" "$percent"
        threshold=$(jq -n "$percent | if . > 0 and . <= 5 then . / 2 else 5 end")
        echo "$percent% planted, with a threshold of $threshold%"
        rates headroom "$work/base" "$work/$percent%" ./stencil.so n=160 ranks=2 --threshold "$threshold"
        rates hyperfine "$work/base" "$work/$percent%" "${mpiexec[@]}" -n 2 ./stencil 160 200
    done
}

[[ $trials =~ ^[1-9][0-9]*$ ]] || stop "TRIALS must be a whole number above 0"
if [[ ${1:-} =~ ^(headroom|hyperfine)$ && $# -ge 4 ]]; then
    rates "$@"
elif [[ ${1:-} == plant && $# -eq 3 || ${1:-} == kernel && $# -ge 2 ]]; then
    "$@"
else
    stop "usage:"$'\n'"$(sed -n '3,7s/^#//p' "$0")"
fi
