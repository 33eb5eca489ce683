#!/usr/bin/env bats
load common
unset HEADROOM_SHORT_SAMPLES # some of these tests compare rates or counts

# These runs need no figures, and drawing them would take most of the time.
setup_file() {
    mkdir "$BATS_FILE_TMPDIR/bin"
    printf '#!/bin/sh\nexit 127\n' >"$BATS_FILE_TMPDIR/bin/gnuplot"
    chmod +x "$BATS_FILE_TMPDIR/bin/gnuplot"
    export PATH=$BATS_FILE_TMPDIR/bin:$PATH
}

# names CAUSE SEVERITIES: plants it, and finds it in the verdict, summary.json and the report.
names() {
    run "$BATS_TEST_DIRNAME/plant.sh" "$1" out
    [ "$status" -ne 77 ] || skip "this machine cannot plant $1"
    [ "$status" -eq 0 ]
    holds ".cases[0].id as \$id | any(.diagnosis[]; .cause == \"$1\" and (.severity | test(\"$2\")) and .cases == [\$id])"
    says "$1"
    grep -q "$1" out/report.html
}

@test "MPI through TCP inside a node is named, and doctor shows it" {
    need_hydra
    names mpi-no-shared-memory fault
    MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self run -0 "$HEADROOM" doctor
    says "within a node over TCP"
}

@test "MPI on a slow port beside a fast one is named, with both ports" {
    need_testbed
    [ "$(nproc)" -gt 1 ] || skip "each host needs a core"
    names mpi-slow-network fault
    holds '.diagnosis[] | select(.cause == "mpi-slow-network") | .evidence | test("over eth0.* of fast0")'
    holds '.cases[0].conditions.ports | INDEX(.name) | .eth0.sent_bytes > 65536 and .fast0.sent_bytes < 65536'
}

@test "a busy loop on a rank's core is named" { names cpu-contended "fault|warning"; }
@test "a cgroup's quota is named, and not taken for another process" {
    names cpu-quota "fault|warning"
    holds 'all(.diagnosis[]; .cause != "cpu-contended")'
}
@test "refused huge pages are named" { names no-huge-pages warning; }
@test "narrow vectors are named" { names narrow-vectors warning; }
@test "ranks packed on one package are named" { names unbalanced-binding warning; }
@test "too many ranks are named, and not taken for another process" {
    names oversubscribed warning
    holds 'all(.diagnosis[]; .cause != "cpu-contended")'
}

@test "settings that are in order name nothing, whatever a variable is called" {
    MPIR_CVAR_NOLOCAL=0 HWLOC_SYNTHETIC="package:2 l3:1 core:4 pu:1" measure transpose n=1536 ranks=2 pages=normal
    holds 'all(.diagnosis[]; .cause | IN("cpu-contended", "cpu-quota", "oversubscribed", "slow-governor"))'
    holds '.cases[0].conditions.mpi.within_node | .shares_memory and .tcp_bytes < .bytes / 100'
    holds '.cases[0] | (.time_split | add) / .seconds.median - 1 | fabs < 1e-6'
    run -0 "$HEADROOM" doctor
    says "within a node by shared memory"
}

@test "a run of the first release is explained" {
    run -0 "$SANITIZED" explain "$ROOT/tests/runs/format-1"
    says "Verdict  The run is measured"
    says "It has no record of the"
    run -2 "$SANITIZED" explain nowhere
    says "holds no run"
}

@test "an unstable case is marked in every output" {
    "$HEADROOM" run mpi op=bcast bytes=8,64 ranks=2 launches=2 budget=2ms --out steady
    rewrite steady out '.samples = [if .launch == 1 and (.id | test("bytes=64 ")) then 1.26e-3 else 1e-3 + .launch * 0.24e-3 end]'
    run -1 "$HEADROOM" plot out
    holds '[.cases[].unstable] == [false, true] and any(.diagnosis[]; .cause == "unstable" and (.cases | length == 1))'
    [ "$(grep -c ',true$' out/summary.csv)" -eq 1 ]
    [ "$(grep -c '<small>unstable' out/report.html)" -eq 1 ]
    for format in latex osu github bencher; do
        [ "$("$SANITIZED" export out --format $format 2>&1 | grep -c unstable)" -ge 1 ]
    done
    run "$SANITIZED" compare out out
    [ "$(grep -c '^mpi.* ! ' <<<"$output")" -eq 1 ]
}

@test "a gnuplot that has stopped is ended by a deadline, and fails the run" {
    mkdir bin
    printf '#!/bin/sh\nkill -STOP $$\n' >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH HEADROOM_GNUPLOT_SECONDS=0.2 run -1 measure peak bytes=64K
    says "gnuplot was ended"
    all_cases '.status == "ok"'
}
