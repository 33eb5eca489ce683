#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's variables, and text that must stay text
# Runs alone, since it judges times.
load common

setup_file() {
    "$HEADROOM" run intercube transport=tcp bytes=8,64 launches=1 budget=10ms --out "$BATS_FILE_TMPDIR/seed" &>/dev/null
}

# made NAME FACTOR [NOISE] [LAUNCHES] [FILTER]: a run whose first case takes FACTOR times a microsecond.
made() {
    rewrite "$BATS_FILE_TMPDIR/seed" "$1" "range(${4:-9}) as \$i | .launch = \$i | .peak.value = 1e9 | del(.conditions) |
        .samples = [(if .amount == 8 then $2 else 1 end) * 1e-6 * (1 + ${3:-0.002} * \$i)] | ${5:-.}"
}

verdicts() {
    "$SANITIZED" compare "${@:2}" --format json >verdicts || true
    holds "[.cases[].verdict] == $1" verdicts
}

@test "compare tells slower from faster and the same, and exits accordingly" {
    made base 1 && made slow 1.2 && made slight 1.03
    run -1 "$SANITIZED" compare base slow
    says "+20.0%"
    verdicts '["slower", "same"]' base slow
    run -0 "$SANITIZED" compare slow base
    verdicts '["faster", "same"]' slow base
    verdicts '["same", "same"]' base slight
    verdicts '["slower", "same"]' base slight --threshold 2%
}

@test "noise and too few launches leave it undecided, with status 3" {
    made base 1 0.2 && made new 1.01 0.2 && made few 1 0.002 3 && made slow 9 0.002 3
    run -3 "$SANITIZED" compare base new
    says "allows a slowdown of 5%"
    run -0 "$SANITIZED" compare base new --tolerance 200
    run -3 "$SANITIZED" compare few slow
    says "2 tests need launches=5"
}

@test "a case that failed, vanished or is now skipped fails the gate, and so does an empty comparison" {
    made base 1
    for state in failed skipped; do
        made "$state" 1 0.002 9 "if .amount == 8 then select(.launch == 0) | .status = \"$state\" | .reason = \"why\" else . end"
        run -1 "$SANITIZED" compare base "$state"
        verdicts '["failed", "same"]' base "$state"
    done
    made less 1 0.002 9 'select(.amount == 64)'
    jq '.cases |= .[1:]' base/run.json >less/run.json
    run -1 "$SANITIZED" compare base less
    verdicts '["vanished", "same"]' base less
    made none 1 0.002 0
    run -1 "$SANITIZED" compare none none
    says "no measured case in common"
}

@test "percent of peak excuses a slower machine, except where the peak is our own" {
    made base 1 && made other 2 0.002 9 'if .amount == 8 then .peak.value /= 2 else . end'
    jq '.kernel = "another"' base/run.json >other/run.json
    run -0 "$SANITIZED" compare base other --metric percent_of_peak
    says "-> another"
    says "1.00 GB/s -> 500 MB/s"
    rewrite other own '.peak.source = "self"'
    verdicts '["slower", "same"]' base own --metric percent_of_peak
}

@test "percent of peak does not set two definitions of the peak against each other" {
    made base 1 0.002 9 'del(.peak.definition)' && made new 1 0.002 9 '.peak.definition = if .amount == 8 then "v9" else "v1" end'
    run -3 "$SANITIZED" compare base new --metric percent_of_peak
    says "different definitions, 'v1' and 'v9'"
    verdicts '["undecided", "same"]' base new --metric percent_of_peak
    run -0 "$SANITIZED" compare base new
}

@test "a reason stays text in JUnit, Markdown and CSV" {
    made base 1 && made new 1 0.002 1 '.status = "failed" | .reason = "=<b> & \"$(touch x)\" | `y`"'
    run -1 "$SANITIZED" compare base new --format junit
    [ "$(xmllint --xpath 'string(//testcase[1]/failure/@message)' - <<<"$output")" = 'failed   =<b> & "$(touch x)" | `y`' ]
    [ "$(xmllint --xpath 'count(//testcase[not(@name = preceding::testcase/@name)])' - <<<"$output")" = 3 ]
    run -1 "$SANITIZED" compare base new --format markdown
    says '| =\<b\> \& "\$(touch x)" \| \`y\` |'
    run -0 "$SANITIZED" export new --format csv
    says "\"'=<b> & \"\"\$(touch x)\"\" | \`y\`\""
}

@test "a damaged, foreign or newer folder is named with the cause" {
    made base 1 && made new 1
    jq '.format = 99' base/run.json >new/run.json
    run -2 "$SANITIZED" compare base new
    says "new/run.json: it has format 99"
    echo '{}' >new/run.json
    run -2 "$SANITIZED" export new --format json
    says "not written by headroom"
    run -2 "$SANITIZED" compare base nowhere
    says "nowhere holds no run"
}

@test "exports have the columns and units that their readers expect" {
    made run 2 0
    "$SANITIZED" export run --format osu | tr -s ' ' >as-osu
    printf '# OSU MPI Latency Test\n# headroom intercube\n# Size Latency (us)\n8 2.00\n64 1.00\n\n' | diff - as-osu
    "$SANITIZED" export run --format bencher >as-bencher
    holds '[.[].latency.value] == [2000, 1000] and all(.[]; .throughput | .lower_value <= .upper_value)' as-bencher
    "$SANITIZED" export run --format github >as-github
    holds 'map(.value) == [2000, 1000] and all(.unit == "ns" and (.name | startswith("intercube")))' as-github
    "$SANITIZED" export run --format json >as-json
    holds '.format == 1 and (.cases | length == 2)' as-json
}

@test "--against alternates two builds, pairs their launches, and names what each loaded" {
    run -3 "$HEADROOM" run peak kind=flops ranks=1 launches=2 budget=10ms --out out --against "env HEADROOM_MARK=other '$HEADROOM'"
    says "tested in pairs"
    says "HEADROOM_MARK: other -> none"
    for side in base new; do
        holds '.completed and (.bindings[0].mpi_library | length > 0)' "out/$side/run.json"
        holds '.cases[0].launches == 2' "out/$side/summary.json"
    done
    run -2 "$HEADROOM" run peak --out second --against no-such-program
    says "the other headroom ended with status 127"
}

@test "--against refuses what is no headroom before any launch, and a stopped side ends with status 1" {
    run -2 "$HEADROOM" run peak --out out --against true
    says "needs a folder, or a command that starts headroom"
    [ ! -e out ]
    # shellcheck disable=SC2016 # for the inner shell
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo headroom 0.1.0\nkill -STOP $$\n' >stopped
    chmod +x stopped
    run -1 "$HEADROOM" run peak deadline=10ms --out out --against ./stopped
    says "the other headroom did not finish within 5 s"
}

@test "a link at half speed keeps its percent of peak, and compare and min_rate both catch it" {
    need_namespaces
    link=(run intercube on=testbed transport=tcp pattern=stream bytes=128K link_rate=100Mbit launches=4 budget=10ms)
    "$HEADROOM" "${link[@]}" --out base
    run -1 "$HEADROOM" "${link[@]}" slow=1 min_rate=60Mbit --out out
    says "below min_rate"
    all_cases '.percent_of_peak > 60'
    jq '.cases[].params.min_rate = null' out/run.json >unfloored
    mv unfloored out/run.json
    verdicts '["slower"]' base out
}

@test "a user's kernel, in C++, that got a fifth slower fails the gate" {
    mpiexec=$(real_mpiexec)
    mkdir base
    cat >kernel.cpp <<'END'
#include <headroom.h>
#include <unistd.h>
static void run(headroom_case *self)
{
    usleep(1e6 * self->real(self, "wait") * FACTOR); // a sleep keeps its length on a busy machine
}
HEADROOM_KERNEL = {"wait=0.015", nullptr, nullptr, run, [](headroom_case *) -> const char * { return nullptr; }};
END
    for side in base/wait.so:1.0 wait.so:1.2; do
        "${mpiexec/mpiexec/mpicxx}" -shared -fPIC -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -DFACTOR="${side#*:}" \
            -I"$HEADROOM_BUILD/include" kernel.cpp -o "${side%:*}"
    done
    run -1 "$HEADROOM" run ./wait.so ranks=1 launches=10 budget=1ms counters=none --against "cd base && '$HEADROOM'" --out out
    says slower
    holds '.verdict == "fail" and .cases[0].verdict == "slower"' out/comparison.json
    "$SANITIZED" plot out/new
    holds '.verdict == "fail"' out/new/summary.json
    grep -q '>FAIL<' out/new/report.html
    grep -q '%  slower' out/new/report.html
    run ! grep -q '>PASS<' out/*/report.html
}
