#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

# install_from SOURCE [SETTING ...]: stages it, and moves it to its prefix.
install_from() {
    make -s -C "$1" -j "$(nproc)" install DESTDIR="$PWD/stage" PREFIX="$PWD/my prefix" "${@:2}"
    mv "stage$PWD/my prefix" .
    rm -rf stage
    PATH="$PWD/my prefix/bin:$PATH"
    export PKG_CONFIG_PATH="$PWD/my prefix/lib/pkgconfig"
    mkdir elsewhere
    cd elsewhere || return
}

as_user() { unshare -U --map-user=1000 --map-group=1000 "$@"; }

assert_it_works() {
    as_user headroom run quick launches=1 budget=1ms peak.bytes=1M multigrid.n=16 transpose.n=64 --out out
    all_cases '.status != "failed"'
    holds '[.cases[] | select(.status == "ok").benchmark] | unique | length == 7'
    [ -s out/figures/overview.pdf ]
    local flags mpiexec
    mpiexec=$(real_mpiexec)
    eval "flags=($(pkg-config --cflags --libs intercube))"
    for solver in slabs columns; do
        as_user "${mpiexec/mpiexec/mpicc}" "../my prefix/share/headroom/examples/heat_$solver.c" "${flags[@]}" -lm -o $solver
    done
    as_user timeout 60 "$mpiexec" -n 1 ./slabs >lower </dev/null &
    as_user timeout 60 "$mpiexec" -n 1 ./columns >upper </dev/null
    wait $!
    timeout 60 "$mpiexec" -n 1 ./slabs alone </dev/null | sort | cmp - <(sort lower upper)
}

@test "installed, it runs from any folder and its library links" {
    need_namespaces
    install_from "$ROOT"
    assert_it_works
    mpiexec=$(real_mpiexec)
    eval "flags=($(pkg-config --cflags headroom))"
    "${mpiexec/mpiexec/mpicc}" -shared -fPIC "${flags[@]}" "../my prefix/share/headroom/examples/stencil.c" -o stencil.so
    printf '%s\n' './stencil.so n=16' '-- sleep 0' >mine.suite
    as_user headroom run mine.suite launches=1 budget=1ms --out mine
    holds '[.cases[].status] == ["ok", "ok"]' mine/summary.json
    run -1 grep -v ' intercube_' <(nm -D --defined-only "../my prefix/lib/libintercube.so")
    [ -s "../my prefix/share/man/man1/headroom.1" ]
    run -0 bash -c 'source "$0"; COMP_LINE="headroom run transpose algorithm=pa" COMP_POINT=99 COMP_CWORD=3
        read -ra COMP_WORDS <<<"$COMP_LINE"; _headroom headroom; echo "${COMPREPLY[*]}"' \
        "../my prefix/share/bash-completion/completions/headroom"
    [ "$output" = pairwise ]
    ! command -v smpicc || headroom run transpose n=64 on=simgrid network=crossbar:2 --out simulated
}

@test "installed from the tarball as Spack would, by clang and with no optional library, it says what it lacks" {
    need_namespaces
    tar -xzf "$(make -s -C "$ROOT" dist BUILD="$PWD/dist")"
    mpiexec=$(real_mpiexec)
    run -0 --separate-stderr python3 -B "$ROOT/tests/cli/spack_settings.py" "${mpiexec/mpiexec/mpicc}" "$PWD/my prefix" '~papi' '~fabric'
    MPICH_CC=clang OMPI_CC=clang install_from headroom-* BUILD=build CFLAGS="-O0 -Werror" "${lines[@]}"
    rm -r ../headroom-*
    assert_it_works
    holds '.build.compiler | test("clang"; "i")' out/run.json
    holds '.cases[0] | all(.counters[]; . == null) and (.counter_reasons["PAPI_TOT_CYC"] | test("PAPI"))'
    run -0 headroom doctor
    says ocl-icd-opencl-dev
    says libfabric-dev
}

@test "the recipe and the citation name the program's version" {
    version=$("$HEADROOM" --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | head -n 1)
    grep -qxF "version: $version" "$ROOT/CITATION.cff"
    grep -qF "version(\"$version\")" "$ROOT/packaging/spack_repo/headroom/packages/headroom/package.py"
}
