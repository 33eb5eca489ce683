#!/usr/bin/env bash
# Checks that includes point one way: from a layer to the layers below it, with no circle between
# modules. A module is a .c file with its header. docs/architecture.md describes the layers.
set -euo pipefail
cd "$(dirname "$0")/.."

# From the bottom up. The longest prefix that matches a path gives its layer.
layers=(common transports harness/analysis/statistics harness/machine harness/api harness/network harness/measure
    harness/cases harness/records harness/analysis harness/output harness/launch harness/import harness/cli kernels benchmarks)

includes=$(grep -rHoE '^#include "[^"]+/[^"]+"' --include='*.[ch]' common transports kernels harness benchmarks |
    sed -E 's/\.[ch]:#include "/ /; s/\.[a-z]+"$//')

awk -v list="${layers[*]}" '
    function layer_of(path,   i, best) {
        for (i = 1; i <= count; i++)
            if (index(path, layers[i]) == 1 && length(layers[i]) > length(layers[best])) best = i
        return best
    }
    BEGIN { count = split(list, layers, " "); layers[""] = "" }
    !layer_of($1) { print $1 " is in no layer"; bad = 1 }
    layer_of($1) < layer_of($2) || ($1 ~ /^kernels/ && $2 ~ /^harness/) { print $1 " may not include " $2; bad = 1 }
    END { exit bad }' <<<"$includes"
tsort <<<"$includes" >/dev/null
