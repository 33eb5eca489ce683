#!/usr/bin/env bash
# `make peers`: runs headroom and each packaged peer in turn, on two cores, and prints the median of
# the rounds' ratios, their range, and the ratio of each side's best.
# Usage: compare.sh BUILD [NAME ...], where NAME.ratios is a file beside this script.
#
# A line of such a file is `name | first | second`. A side is a number, or a case as for `headroom
# run`. A case gives its rate, or the jq path after an @. Of several cases, the greatest counts.
set -euo pipefail
export LC_ALL=C
PATH=$(realpath "$1"):$(realpath "$1")/peers:$PATH
shift
cd "$(dirname "$0")"
rounds=${ROUNDS:-5}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(($# > 0)) || set -- *.ratios

# figure SIDE: a case that several lines share runs once in a round.
figure() {
    local words path=.rate.value folder
    read -ra words <<<"${1%@*}"
    [[ $1 != *@* ]] || path=${1#*@}
    if [[ ${words[0]} == [0-9]* ]]; then
        echo "${words[0]}"
        return
    fi
    [[ $1 == *launches=* ]] || words+=(launches=1)
    folder=$scratch/$round-$(cksum <<<"${words[*]}" | cut -d' ' -f1)
    [ -e "$folder" ] || headroom run "${words[@]}" --out "$folder" >"$folder.log" 2>&1 </dev/null || true
    jq -e "[.cases[] | select(.status == \"ok\") | $path] | max" "$folder/summary.json" ||
        { cat "$folder.log" >&2; return 1; }
}

for ((round = 1; round <= rounds; round++)); do
    for part; do
        echo "round $round of $rounds: ${part%.ratios}" >&2
        grep '^[^#]' "${part%.ratios}.ratios" | while IFS='|' read -r name first second; do
            second=$(figure "$second")
            first=$(figure "$first")
            printf '%s\t%g\t%g\t%g\n' "$name" "$(jq -n "$first / $second")" "$first" "$second"
        done >>"$scratch/ratios"
    done
done

printf '%-48s %6s %14s %6s %10s %10s\n' comparison ratio range bests first second
cut -f1 "$scratch/ratios" | awk '!seen[$0]++' | while IFS= read -r name; do
    awk -F'\t' -v name="$name" '$1 == name' "$scratch/ratios" | sort -t$'\t' -g -k2,2 | awk -F'\t' '
        { name = $1; ratio[NR] = $2; a[NR] = $3; b[NR] = $4; if ($3 > x) x = $3; if ($4 > y) y = $4 }
        END { m = int((NR + 1) / 2)
              printf "%-48s %6.3f %5.3f to %5.3f %6.2f %10.3g %10.3g\n", name, ratio[m], ratio[1], ratio[NR], x / y, a[m], b[m] }'
done
