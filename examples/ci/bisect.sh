#!/usr/bin/env bash
# For `git bisect run`: builds the commit that is checked out, and gates it against a good checkout.
#     git bisect run /path/to/bisect.sh GOOD_FOLDER BUILD_COMMAND ARGUMENT...
# GOOD_FOLDER must be built already, and the arguments are those of `headroom run`. It needs jq.
set -u
good=0 bad=1 skip=125 abort=128

finish() {
    echo "bisect.sh: $2" >&2
    exit "$1"
}

(($# >= 3)) || finish $abort "usage: git bisect run bisect.sh GOOD_FOLDER BUILD_COMMAND ARGUMENT..."
[[ -d $1 && ! $1 -ef . ]] || finish $abort "'$1' must be the folder of another checkout"
hash headroom jq || finish $abort "headroom and jq must be in PATH"
results=$(git rev-parse --absolute-git-dir)/headroom-bisect && mkdir -p "$results" &&
    out=$(mktemp -d "$results/$(git rev-parse --short HEAD).XXXX") || exit $abort

bash -e -o pipefail -c "$2" </dev/null
case $? in
0) ;;
129 | 130 | 143) finish $abort "the build was interrupted" ;;
*) finish $skip "skipped, since the build failed" ;;
esac

headroom run --against "$1" --out "$out" "${@:3}" </dev/null
status=$?
case $status in
0) finish $good "good; the results are in $out" ;;
1) ;;
3) finish $skip "skipped, since the gate is undecided; the results are in $out" ;;
*) finish $abort "headroom ended with status $status" ;;
esac

# The gate also fails for a crash or a fault of the machine, which says nothing about the regression.
if jq -e 'any(.cases[]; .verdict == "slower" or .verdict == "worse")' "$out/comparison.json" >/dev/null; then
    finish $bad "bad; the results are in $out"
fi
finish $skip "skipped, since the gate failed without a regression; the results are in $out"
