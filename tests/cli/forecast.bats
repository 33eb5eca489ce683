#!/usr/bin/env bats
# Forecasts of users' code. The programs compute by their threads' own clocks, so load changes nothing.
# shellcheck disable=SC2016 # jq's variables
load common

setup_file() {
    "$(mpi_tool mpicc)" -O2 -D_GNU_SOURCE -pthread "$ROOT/tests/programs/replayed.c" -o "$BATS_FILE_TMPDIR/app"
}

# forecast LINE...: each is a line of a suite. The summary is in summary.json.
forecast() {
    [[ -e $HEADROOM_BUILD/headroom-simgrid ]] || skip "there is no SimGrid"
    cp "$BATS_FILE_TMPDIR/app" .
    printf '%s\n' "$@" >cases.suite
    "$HEADROOM" run cases.suite on=simgrid --out out --turn=test </dev/null || true
    "$HEADROOM" export out --format json >summary.json
}

# of CASE CONDITION, in which `megabyte` is the time of one at 100 Mbit/s with its packets' headers.
of() {
    holds 'def near($value): . / $value - 1 | fabs < 0.05;
           def megabyte: 1e6 / 12.5e6 * 1514 / 1448;
           def sent: [.details.link_loads[] | select(.from | test("node")) | {(.from): .bytes}] | add;
           .cases['"$1] | $2" summary.json
}

@test "one recording of eight ranks gives the known times on every network of a sweep" {
    printf '#!/bin/sh\necho >>started\nexec ./app pass 0\n' >start && chmod +x start
    forecast 'ranks=8 network=crossbar:8,torus:8 link_rate=100Mbit link_latency=1us,10ms -- ./start'
    [[ $(wc -l <started) == 8 ]]
    of 0 '.basis == "simulated" and (.profile.seconds | near(0.05 + 8 * 0.02 + 7 * megabyte))'
    of 0 '.seconds.median > .profile.seconds and (.profile.free_seconds | near(0.21))'
    of 0 '.profile.compute_seconds | length == 8 and all(near(0.07))'
    of 0 'sent | [.["node\(range(7))"]] | all(. >= 1000013 and . <= 1000013 + 3 * 13)'
    of 0 '.details.forecast.leaves_out | any(test("memory")) and any(test("Wildcards"))'
    # The barrier takes three rounds, each message crosses two links, and a large one does so three times.
    of 1 '.profile.seconds | near(0.21 + 7 * megabyte + (3 + 7 * 3) * 0.02)'
    of 2 '[.details.link_loads[] | select(.to | test("switch"))] == []'
    [[ -z $(find out -name 'trace-*') ]]
}

@test "a printed time is forecast only where the part that it times is known" {
    printf 'command = ./app pass {marks}\nkeys = marks=0\nseconds = took (.*)\namount = 100\nunit = steps\n' >pass.program
    forecast 'pass.program ranks=2 marks=1,0,2 link_rate=100Mbit' 'pass.program ranks=3 marks=0 min_rate=1'
    of 0 '(.seconds.median | near(0.04 + megabyte)) and .rate.unit == "steps/s"'
    of 1 '(.seconds.median | near(0.09 + megabyte)) and .rate.unit == "runs/s" and (.warnings | any(test("MPI_Pcontrol")))'
    of 2 '.rate.unit == "runs/s" and (.warnings | any(test("every rank")))'
    of 3 '.status == "skipped" and (.reason | test("min_rate"))'
}

@test "every kind of send, receive and wait is replayed with exactly its bytes" {
    need_hydra # Open MPI's barriers send no data
    forecast "ranks=4 -- ./app random ${SEED:-1}"
    # A rank sends twice to make each of two communicators, and twice in each of 120 barriers.
    of 0 "sent == $(jq -cs 'add | map_values(. + 2 * 2 * (8 + 13) + 120 * 2 * 13)' sent)"
}

@test "every collective is replayed on communicators of any size, with MPICH's algorithms" {
    forecast 'ranks=5 -- ./app collect 40000' 'ranks=6 ranks_per_node=2 -- ./app collect 8' \
        'ranks=4 link_rate=100Mbit -- ./app reduce 1' 'ranks=4 link_rate=100Mbit -- ./app reduce 0' \
        'ranks=4 ranks_per_node=2 -- ./app gather' 'ranks=4 link_rate=100Mbit -- ./app broadcasts'
    holds '.cases | all(.status == "ok")' summary.json
    need_hydra
    of 2 '(sent | all(near(1.5e6))) and (.profile.seconds | near(1.5 * megabyte + 0.02))'
    of 3 '(sent | all(near(1.5e6))) and (.profile.seconds | near(1.5 * megabyte))'
    of 4 'sent | all(near(3e6))' # a ring crosses between the nodes once in each of three steps
    of 5 '.profile.seconds | near(2 * 0.8 * megabyte)' # the root's two children pass on as they receive
}

@test "computing overlaps with messages, streams arrive in order, and threads and sleep count" {
    forecast 'ranks=2 link_rate=100Mbit -- ./app overlap' 'ranks=2 link_rate=400Mbit -- ./app stream' \
        'ranks=2 threads=2 -- ./app threads' 'ranks=2 -- ./app threads' 'ranks=3 -- ./app sleep' \
        'ranks=2 link_rate=100Mbit -- ./app overlap 1'
    of 0 '(.profile.seconds | near(0.1)) and (.details.forecast.leaves_out | any(test("between its tests")))'
    of 5 '.profile.seconds | near(megabyte + 0.09)'
    of 1 '.profile.seconds | near(1.25 * megabyte + 0.001)'
    of 2 '.profile.seconds | near(0.1)'
    of 3 '.profile.seconds | near(0.2)'
    of 4 '.profile.seconds | near(0.2)'
}

@test "flows share a link evenly whatever their routes, a small message pays for its header, and a large one for its handshake" {
    forecast 'network=fattree:2x2x1 link_rate=100Mbit link_latency=1us,100us -- ./app share' \
        'ranks=2 link_rate=1Mbit -- ./app flood' 'ranks=2 link_latency=1ms eager_limit=49999,50000 rendezvous_trips=5 -- ./app stream'
    of 0 '.profile.seconds | near(2 * megabyte + 0.05)'
    of 1 '.profile.seconds | near(2 * megabyte + 0.05)'
    of 2 '.profile.seconds | near(2000 * (8 + 16 + 66) / 125e3)'
    of 3 '.profile.seconds | near(100 * (5 * 0.002 + 0.001 + megabyte / 200))'
    of 4 '.profile.seconds | near(0.1 + 0.004)'
}

@test "recorded ranks see the nodes of the forecast" {
    forecast 'ranks=4 ranks_per_node=2 -- ./app node'
    diff <(sort nodes) <(printf '%s 2\n' {0,1}' node0' {2,3}' node1')
    of 0 '[.details.link_loads[]?.bytes] | all(. < 1000)'
}

@test "what cannot be replayed is skipped, with its cause" {
    forecast 'ranks=2 link_rate=1Gbit,2Gbit -- ./app window' 'ranks=2 -- /bin/true' 'ranks=2 -- /bin/false'
    of 0 '.status == "skipped" and (.reason | test("MPI_Win_create"))'
    of 1 '.status == "skipped" and (.reason | test("MPI_Win_create"))'
    of 2 '.status == "skipped" and (.reason | test("no shared MPI"))'
    of 3 '.status == "failed"'
}

@test "a kernel is forecast for one call of its run" {
    "$(mpi_tool mpicc)" -O2 -shared -fPIC -I"$HEADROOM_BUILD/include" "$ROOT/examples/stencil.c" -o stencil.so
    forecast './stencil.so n=100 ranks=4 link_rate=100Mbit budget=10ms'
    of 0 '.checks.wrong_ranks == 0 and (sent | length == 4 and all(. == 2 * 80013))'
    of 0 '.seconds.median - .details.forecast.free_seconds | . > 0.14 * megabyte and . < 0.17 * megabyte'
}
