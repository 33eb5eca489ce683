#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for jq
load common

# A real run, as a quiet machine would have recorded it.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$HEADROOM" run peak kind=flops launches=1 budget=10ms --out raw &>/dev/null
    rewrite raw seed '.warnings = [] | del(.warning_codes) | .samples = [1e-3] |
        .conditions |= {seconds: 1, runqueue: {seconds: 0}, mpi: .mpi}'
}

# made NAME RUN_FILTER [RECORD_FILTER]
made() {
    rewrite "$BATS_FILE_TMPDIR/seed" "$1" "${3:-.}"
    jq "$2" "$BATS_FILE_TMPDIR/seed/run.json" >"$1/run.json"
}

# verdict_is VERDICT RUN_FILTER [RECORD_FILTER]: in summary.json and in the report.
verdict_is() {
    rm -rf out
    made out "${@:2}"
    mkdir -p bin && ln -sf "$(type -P false)" bin/gnuplot
    PATH=$PWD/bin:$PATH "$SANITIZED" plot out &>/dev/null || true
    holds ".verdict == \"$1\""
    [ "$(grep -o '<h1><b class="[a-z]*">[A-Z]*' out/report.html | sed 's/.*>//')" = "${1^^}" ]
    run -0 "$SANITIZED" explain out
}

FLOOR='.cases[].params.max_seconds = 1'
HOSTS='.cases[].params.outliers = "fail"'
BUSY='.conditions.runqueue.seconds = 0.5'
TCP='.conditions.mpi.within_node = {bytes: 1e6, tcp_bytes: 1e6, latency: 1e-5, rate: 1e9}'

@test "only a run that judges something can pass, and a fault of the machine fails it" {
    verdict_is measured .
    says "No fault was found"
    verdict_is measured . "$TCP"
    says "A fault holds the figures back:"
    grep -q "WITH A FAULT" out/report.html
    verdict_is pass "$FLOOR"
    verdict_is fail "$FLOOR" "$TCP"
    says "the machine has the fault mpi-no-shared-memory"
    verdict_is pass "$FLOOR | .cases[].params.env = {UCX_TLS: \"tcp\"}" "$TCP"
    verdict_is fail "$FLOOR | .cases[].params.env = {OMP_PLACES: \"cores\"}" "$TCP"
    verdict_is undecided "$FLOOR | .completed = false"
}

@test "another process on the cores leaves a floor undecided, unless it is missed by far" {
    verdict_is measured . "$BUSY"
    verdict_is undecided "$FLOOR" "$BUSY"
    verdict_is undecided '.cases[].params.max_seconds = 7e-4' "$BUSY"
    verdict_is fail '.cases[].params.max_seconds = 7e-4'
    verdict_is fail '.cases[].params.max_seconds = 7e-6' "$BUSY"
    made base . 'range(9) as $i | .launch = $i'
    made busy . "range(9) as \$i | .launch = \$i | $BUSY"
    made tcp . "range(9) as \$i | .launch = \$i | $TCP"
    run -0 "$SANITIZED" compare base base
    run -3 "$SANITIZED" compare base busy
    run -1 "$SANITIZED" compare base tcp --format junit
    says 'name="the gate"><failure'
}

@test "hosts that could not be judged leave the run undecided, also as the last release stored it" {
    verdict_is pass "$HOSTS"
    verdict_is undecided "$HOSTS" '.warnings = ["its nodes are not judged: a median needs three"]'
    run ! says "No fault"
    verdict_is undecided "$HOSTS | .cases += [.cases[0] | .id = \"b\"]" '., (.id = "b" | .status = "skipped" | .reason = "one node")'
    rm -r out
    run -3 measure peak kind=flops outliers=fail
    says "The run is undecided"
}

@test "acceptance fails on Ethernet beside idle InfiniBand, and on a node that lacks memory" {
    ports='.conditions.ports = [{name: "eth0", kind: "ethernet", rate: 12.5e9}, {name: "mlx5_0:1", kind: "infiniband", rate: 12.5e9}]'
    verdict_is fail "$HOSTS" "$ports | .conditions.mpi.between_nodes = {rate: 9e9, bytes: 1e6, port: .conditions.ports[0]}"
    says mpi-slow-network
    verdict_is pass "$HOSTS" "$ports | .conditions.mpi.between_nodes = {rate: 9e9, bytes: 1e6, port: .conditions.ports[1]}"
    kinds() { echo ".node_kinds = [(.node_kinds[0] | .hosts = [\"odd\"] | .memory_bytes = $1 * 1073741824), (.node_kinds[0] | .hosts = $2 | .memory_bytes = 256 * 1073741824)]"; }
    verdict_is fail "$HOSTS | $(kinds 128 '["a", "b"]')"
    says "128 GiB on odd"
    verdict_is fail "$HOSTS | $(kinds 128 '["a"]')"
    verdict_is pass "$HOSTS | $(kinds 512 '["a", "b"]')"
    verdict_is pass "$FLOOR | $(kinds 128 '["a", "b"]')"
}

@test "history names a case that now fails, and passes nothing that it did not see" {
    for night in 1 2 3 4 5; do
        made "night$night" ".started = \"2026-01-0${night}T00:00:00Z\"" "if $night > 3 then .status = \"failed\" | .reason = \"it crashed\" else . end"
    done
    run -1 "$SANITIZED" history night* --out trend
    [[ $output =~ NOW\ FAILS.*it\ crashed.*last\ good\ +night3.*first\ bad\ +night4 ]]
    run -1 "$SANITIZED" history night* --format json
    holds '.verdict == "fail" and .cases[0].failure.first_bad.folder == "night4"' <(echo "$output")
    run -0 "$SANITIZED" history night[1-3]
    made skipped . '.status = "skipped" | .reason = "no device"'
    cp -r skipped skipped2 && cp -r skipped skipped3 && ln -s night2 latest
    run -2 "$SANITIZED" history night[12] latest
    run -1 "$SANITIZED" history skipped*
    says "no run has a figure"
    made killed '.started = "2026-02-01T00:00:00Z" | .completed = false' empty
    run -1 "$SANITIZED" history night[1-3] killed
}

@test "a disturbed launch is repeated a bounded number of times, and the record says so" {
    HEADROOM_REPEATS=2 "$BATS_TEST_DIRNAME/plant.sh" cpu-contended out
    [ "$(jq -c '[.launch, .repeats]' out/samples.jsonl)" = "[0,2]" ]
    holds '.verdict == "measured" and (.cases[0].warnings | any(test("was repeated")))'
}

@test "an anonymous artifact keeps the comparison's verdict, and none of its private texts" {
    made base .
    made out . '.status = "failed" | .reason = "it crashed"'
    run -1 "$HEADROOM" compare base out --format json
    jq '.cases[0].label += " env.DATA=/home/alice" | .conclusion += ", but /home/alice is full"' <<<"$output" >out/comparison.json
    "$HEADROOM" plot out >/dev/null || true
    grep -q 'env.DATA=/home/alice' out/report.html
    "$SANITIZED" export out --format artifact --anonymous --out artifact
    run -1 grep -r alice artifact
    grep -q '1 of 1 cases fail' artifact/run/report.html
}
