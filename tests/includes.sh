#!/usr/bin/env bash
# Checks that includes point one way: from a layer to the layers below it, with no circle between
# modules. A module is a .c file with its header. docs/architecture.md describes the layers.
set -euo pipefail
cd "$(dirname "$0")/.."

# From the bottom up. The longest prefix that matches a path gives its layer, and commas join the prefixes of one layer.
layers=(common transports "kernels,libintercube" harness/analysis/statistics harness/machine harness/api harness/network
    harness/measure harness/bounds "harness/cases,harness/user" harness/measure/worker harness/records harness/analysis
    harness/output "harness/launch,harness/user/program_launch,harness/user/replay"
    "harness/gate,harness/import,libintercube/gateway/command" harness/cli benchmarks)

includes=$(grep -rHoE '^#include "[^"]+/[^"]+"' --include='*.[ch]' common transports kernels libintercube harness benchmarks |
    sed -E 's/\.[ch]:#include "/ /; s/\.[a-z]+"$//')

awk -v list="${layers[*]}" '
    function layer_of(path,   prefix, best) {
        for (prefix in layer)
            if (index(path, prefix) == 1 && length(prefix) > length(best)) best = prefix
        return best == "" ? 0 : layer[best]
    }
    BEGIN {
        for (i = split(list, layers, " "); i > 0; i--)
            for (j = split(layers[i], prefixes, ","); j > 0; j--) layer[prefixes[j]] = i
    }
    !layer_of($1) { print $1 " is in no layer"; bad = 1 }
    layer_of($1) < layer_of($2) { print $1 " may not include " $2; bad = 1 }
    END { exit bad }' <<<"$includes"
tsort <<<"$includes" >/dev/null
