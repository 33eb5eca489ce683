#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

in_flux() {
    need_hydra
    mkdir -p bin && cp "$BATS_TEST_DIRNAME/stand_ins/flux" bin
    REAL=$(real_mpiexec) PATH=$PWD/bin:$PATH HEADROOM_REPEATS=0 timeout 100 flux start "$@" 3>&-
}

@test "a Flux script asks for cores on each node, a queue, a bank and a warning" {
    run -0 "$SANITIZED" submit quick --scheduler flux --nodes 4 --cores 8 --time 90m --partition short --account 'p#1' --directive=-g1 --dry-run
    for line in --nodes=4 --nslots=4 --cores-per-slot=8 --time-limit=5400s --queue=short '--bank="p#1"' --signal=USR1@90s -g1; do
        grep -qxF "# flux: $line" <<<"$output"
    done
}

@test "a Flux job runs separate jobs on two nodes and on one, and a refusal is shown" {
    echo 'intercube transport=tcp,shm bytes=8 launches=1 budget=5ms' >suite
    run -0 in_flux "$HEADROOM" submit suite --scheduler flux --nodes 2 --wait --out out
    holds '[.cases[] | [.status, .params.nodes]] == [["ok", 2], ["ok", 1]]'
    holds '.launcher == ["flux", "run"] and .job_id == "f3yvRERm"' out/run.json
    run -1 in_flux "$HEADROOM" submit suite --scheduler flux --nodes 3 --wait --out large
    says "flux ended job f3yvRERm: unsatisfiable request"
}

@test "at Flux's time limit a run stops in order, and cancels its job" {
    export -f eventually
    printf '#!/bin/sh\necho $$ >"%s/pid"\nexec sleep 90\n' "$PWD" >program
    chmod +x program
    run -142 in_flux bash -c '"$HEADROOM" run ranks=1 launches=1 --out out -- ./program &
        eventually test -s pid; kill -ALRM $!; wait $!'
    has_ended() { [ ! -e "/proc/$(<pid)/cwd" ]; }
    eventually has_ended
    run ! compgen -G 'out/.launch-*'
}

@test "only an instance of one's own is an allocation" {
    dry() { in_flux env "$@" "$HEADROOM" run peak kind=flops nodes=2 --dry-run; }
    run -0 dry
    says "flux run --job-name="
    for setting in OWNER=$((UID + 1)) FLUX_JOB_ID=f2; do
        run dry "$setting"
        says "this run has 1"
    done
    run -2 dry FLUX_URI=local:///nowhere/local
    says "Unable to connect to Flux"
}
