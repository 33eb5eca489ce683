#!/usr/bin/env bats
# --against runs each side's own code until it knows. These programs print their times, so none is judged.
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

# side FOLDER EXPRESSION: a program that prints that many microseconds, where n counts its launches.
side() {
    mkdir -p "$1"
    printf '#!/bin/sh\necho >>launches; n=$(wc -l <launches); echo "time $((%s)) us"\n' "$2" >"$1/app"
    chmod +x "$1/app"
    printf '%s\n' 'command = ./app {n}' 'keys = n=1' 'seconds = time ([0-9.]+)' 'amount = 1000' >"$1/app.program"
}
gate() { (cd new && "${PROGRAM:-$HEADROOM}" run --out ../out "$@" </dev/null); }
mpicc_of_build() { real_mpiexec | sed 's/mpiexec\([^/]*\)$/mpicc\1/'; }

@test "each case goes on until it is decided, and only the first launch starts workers" {
    side base '1000 + n % 3' && side new '1000 + n % 2 + 100 * ($1 - 1)'
    PROGRAM=$SANITIZED run -1 gate app.program n=1,2 --against ../base
    says "% to +"
    holds '.sequential and (.cases | map(.verdict) == ["same", "slower"] and .[0].launches == [7, 7] and .[1].launches == [12, 12])' out/comparison.json
    [[ $(jq -s 'map(select(.skipped_probes | not)) | length' out/base/samples.jsonl) == 2 ]]
    holds '.completed and .verdict == "fail" and all(.cases[]; .warnings == [])' out/new/summary.json
    run -1 "$SANITIZED" compare out/base out/new --format json
    diff - out/comparison.json <<<"$output"
    [[ $(find out -name '.*' -o -name turn.json) == "" ]]
}

@test "the time limit leaves a case undecided, and --resume goes on in pairs" {
    side base 1000 && side new 1001
    run -3 gate app.program --against ../base --time-limit 1ms
    says "raise --time-limit"
    sed -i 1d out/base/samples.jsonl
    run -0 gate app.program --against ../base --resume
    holds '.cases[0].launches == [7, 7]' out/comparison.json
    run -2 gate app.program --against ../base --time-limit soon
    says "--time-limit is a time"
}

@test "sides with other cases are paired by their ids" {
    side base '1000 * $1' && side new '1000 * $1'
    echo 'app.program n=3,2' >base/all.suite && echo 'app.program n=2,1' >new/all.suite
    run -1 gate all.suite launches=auto --against ../base
    holds '.cases | map([.verdict, .launches]) == [["vanished", null], ["same", [7, 7]], ["new", null]]' out/comparison.json
}

@test "both sides may not run the same file" {
    side base 1000 && side new 1100
    cp "$HEADROOM" base
    for against in ../base/headroom . "cd ../new && '$HEADROOM'"; do
        run -2 gate app.program --against "$against"
        says "both sides would run $PWD/new/app"
    done
    run -2 gate --against ../base -- "$PWD/new/app"
    run -2 gate peak kind=flops --against ../base
    says "both sides would run $HEADROOM"
    [[ ! -e new/launches && $(ls -A out) == "" ]]
    run -3 gate app.program launches=1 --against "env SETTING=old '$HEADROOM'"
}

@test "a tool of the system runs each side's own files, and no search path may lead the base to the new side's" {
    side base 1000 && side new 1100
    printf 'all:\n\t@./app\n' | tee base/Makefile >new/Makefile
    run -3 gate launches=1 --against ../base -- make -s
    rm -r out && mkdir {base,new}/modules
    PYTHONPATH=$PWD/new/modules run -2 gate app.program --against ../base
    says "the base would load the new side's $PWD/new/modules"
}

@test "copies of one build pass and are named so, unless they look slower or load other libraries" {
    side base 1 && side new 1
    library() { echo "int extra(void) { return $2; }" | cc -shared -fPIC -x c - -o "$1/libown.so"; }
    build() {
        echo '#include <stdio.h>
            int extra(void); int main(void) { printf("time %d us", 10 * fgetc(fopen("input", "r")) + extra()); }' |
            cc -x c - -Lnew -lown -Wl,-rpath,"$1" -o new/app
        cp new/app base && rm -rf out
    }
    library base 0 && library new 0 && build '$ORIGIN'
    echo a | tee base/input >new/input
    run -0 gate app.program launches=1 --against ../base
    says "same: the two builds are identical"
    rm -r out && echo z >new/input
    run -3 gate app.program launches=1 --against ../base
    says "identical, but it looks slower"
    library new 1
    run -2 gate app.program launches=1 --against ../base --resume
    says "libown.so has changed"
    rm -r out && echo a >new/input
    run -3 gate app.program launches=1 --against ../base
    build "$PWD/new"
    run -2 gate app.program --against ../base
    says "the base would load the new side's $PWD/new/libown.so"
}

@test "two kernels take turns sample by sample, and one that dies does not hold up the other" {
    cat >kernel.c <<'END'
#include <headroom.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static void run(struct headroom_case *self) { usleep(self->rank == 0 ? 1000 : 0); }
static const char *check(struct headroom_case *self)
{
    FILE *const log = fopen("../order", "a");
    fputs(self->rank == 0 ? SIDE : "", log);
    if (*SIDE == 'n' && access("../dies", F_OK) == 0 && ftell(log) > 16)
        _Exit(1);
    fclose(log);
    return NULL;
}
HEADROOM_KERNEL = {.run = run, .check = check};
END
    for folder in base new; do
        mkdir "$folder"
        "$(mpicc_of_build)" -shared -fPIC -DSIDE="\"${folder:0:1}\"" -I"$HEADROOM_BUILD/include" kernel.c -o "$folder/kernel.so"
    done
    run -3 gate ./kernel.so ranks=2 launches=2 budget=1ms counters=none --against ../base
    [[ $(<order) == bbbbbbnnnnnnnbnbnbnbnbnb ]]
    [[ $(jq -sc 'map(.took_turns)' out/{base,new}/samples.jsonl) == '[null,true,null,true]' ]]
    rm -r out order && touch dies
    run -1 gate ./kernel.so ranks=2 launches=2 budget=1ms counters=none --against ../base
    holds '.cases[0].verdict == "failed"' out/comparison.json
    holds '.cases[0] | .status == "ok" and .launches == 2' out/base/summary.json
}
