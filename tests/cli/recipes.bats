#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
# shellcheck disable=SC2030,SC2031 # each test has its own PATH
# The files in examples/ci/.
load common

RECIPES=$ROOT/examples/ci
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@localhost \
    GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@localhost

# commit TAG FILE LINE: the file then holds that line.
commit() {
    echo "$3" >"$2"
    git add . && git commit -qm "$1" && git tag "$1"
}

# A stand-in for headroom that exits with each status in turn. Its one case has the verdict $VERDICT.
gate_exits() {
    mkdir -p "$BATS_TEST_TMPDIR/bin"
    printf '%s\n' "$@" >"$BATS_TEST_TMPDIR/statuses"
    cat >"$BATS_TEST_TMPDIR/bin/headroom" <<'END'
#!/usr/bin/env bash
echo "the table"
while [[ $1 != --out ]]; do shift; done
mkdir -p "$2"
echo "{\"cases\": [{\"verdict\": \"same\"}, {\"verdict\": \"${VERDICT:-}\"}]}" >"$2/comparison.json"
read -r status <"$BATS_TEST_TMPDIR/statuses"
sed -i 1d "$BATS_TEST_TMPDIR/statuses"
exit "$status"
END
    chmod +x "$BATS_TEST_TMPDIR/bin/headroom"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

# step WORKFLOW NAME: runs that step's script as GitHub does.
step() {
    awk -v name="      - name: $2" '/^      - / { inside = $0 == name; script = 0 }
        script { print substr($0, 11) } inside && /^        run: \|/ { script = 1 }' "$RECIPES/$1" >"$BATS_TEST_TMPDIR/step"
    GITHUB_STEP_SUMMARY=$BATS_TEST_TMPDIR/summary bash -e -o pipefail "$BATS_TEST_TMPDIR/step"
}

@test "actionlint accepts every GitHub workflow, and would notice a branch name in a script" {
    PATH=$HEADROOM_BUILD/tools/bin:$PATH
    command -v actionlint || skip "there is no actionlint, which run.sh installs with micromamba, mamba or conda"
    actionlint "$RECIPES"/github*.yml
    sed 's/mkdir \.\.\/results/mkdir "${{ github.head_ref }}"/' "$RECIPES/github-application.yml" >injected.yml
    run -1 actionlint injected.yml
    says "potentially untrusted"
}

@test "the application's workflow builds the merge and the base that it was merged into" {
    git init -q -b main new && cd new
    commit fork version old
    git checkout -qb topic && commit change feature added
    git checkout -q main && commit later version newer
    git merge -q --no-edit topic
    cd ..
    BUILD_COMMAND='cat ./* | xargs >../"${PWD##*/}".built' step github-application.yml "Build both sides"
    [ "$(cat base.built) / $(cat new.built)" = "newer / added newer" ]
}

@test "a workflow is green only if every gate passed, and says when one is undecided" {
    mkdir new && cd new
    while read -r first second expected words; do
        rm -rf ../results ../summary
        gate_exits "$first" "$second"
        RUN_COMMAND=./app run "-$expected" step github-application.yml Compare
        grep "^## $words" ../summary
        [ "$(grep -cx 'the table' ../summary)" = 2 ]
    done <<'END'
0 0 0 Counts.*: passed
1 0 1 Time.*: failed
3 0 1 Time.*: undecided
0 3 1 Counts.*: undecided
0 2 1 Counts.*: not measured
END
    ln -s ../bin/headroom run.sh
    gate_exits 0 3
    run -0 step github.yml Compare
    run -3 step github.yml Compare
    says "::error::The gate is undecided"
}

@test "headroom accepts the arguments that the workflows give it" {
    mkdir -p bin new base new/base/build
    cp /bin/true base/app && cp /bin/false new/app
    ln -s "$HEADROOM" new/base/build
    printf '#!/bin/sh\nshift; exec "$HEADROOM" run --dry-run "$@"\n' >bin/headroom
    chmod +x bin/headroom
    cd new && ln -s ../bin/headroom run.sh
    PATH=$PWD/../bin:$PATH RUN_COMMAND='./app 64' run -0 step github-application.yml Compare
    says "ranks=32"
    run -0 step github.yml Compare
}

@test "git bisect finds the commit that added a sleep, past one that does not build" {
    PATH=$HEADROOM_BUILD:$PATH
    mpiexec=$(real_mpiexec)
    build="${mpiexec/mpiexec/mpicc} app.c -o app"
    git init -q project && cd project
    echo app >.gitignore
    printf '%s\n' 'command = ./app' 'seconds = slept ([0-9]+)' >app.program
    cat >app.c <<'END'
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>
#include "sleeps.h"
int main(void)
{
    MPI_Init(NULL, NULL);
    for (int i = 0; i < SLEEPS; i++)
        usleep(1000);
    printf("slept %d ms\n", SLEEPS); /* not the clock's time, so that no load changes the verdict */
    return MPI_Finalize();
}
END
    commit first sleeps.h '#define SLEEPS 1'
    commit second notes one
    commit broken sleeps.h '#error'
    commit mended sleeps.h '#define SLEEPS 1'
    commit guilty sleeps.h '#define SLEEPS 2'
    commit last notes two
    git worktree add -q --detach ../good first
    (cd ../good && $build)
    git bisect start last first
    git checkout -q broken
    run -0 git bisect run "$RECIPES/bisect.sh" ../good "$build" app.program ranks=1 counters=none
    says "$(git rev-parse guilty) is the first bad commit"
    git bisect log | grep '^# skip: .* broken$'
    git bisect log | grep '^# good: .* mended$'
    [ -z "$(git status --porcelain)" ]

    run -128 "$RECIPES/bisect.sh" ../good true app.program no_such_key=1
    run -128 "$RECIPES/bisect.sh" ../good true -- "$PWD/app"
    commit crashes app.c 'int main(void) { return 1; }'
    run -125 "$RECIPES/bisect.sh" ../good "$build" app.program ranks=1 counters=none
    says "without a regression"
}

@test "bisect.sh skips what is undecided, and stops for wrong arguments and signals" {
    mkdir good && git init -q project && cd project
    commit first notes one
    while read -r gate verdict expected; do
        gate_exits "$gate"
        VERDICT=$verdict run "-$expected" "$RECIPES/bisect.sh" ../good true -- ./app
    done <<'END'
0 same 0
1 slower 1
1 worse 1
1 failed 125
1 same 125
3 undecided 125
2 none 128
130 none 128
END
    run -128 "$RECIPES/bisect.sh" ../good true
    run -128 "$RECIPES/bisect.sh" ../absent true -- ./app
    run -128 "$RECIPES/bisect.sh" . true -- ./app
    run -128 "$RECIPES/bisect.sh" ../good 'exit 143' -- ./app
    run -125 "$RECIPES/bisect.sh" ../good 'false | cat; true' -- ./app
}
