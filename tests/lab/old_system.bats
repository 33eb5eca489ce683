#!/usr/bin/env bats
# Builds headroom as RHEL 8 would: with gcc 8.5 and make 4.2, against glibc 2.28 and the headers of Linux 4.18.
# The libraries are the oldest that conda-forge has and headroom takes. It needs no guest.
load ../cli/common

setup_file() {
    local conda
    [[ $(uname -m) == x86_64 ]] || skip "these packages are for x86-64"
    export OLD=$HEADROOM_BUILD/old-system
    [[ ! -e $OLD/installed ]] || return 0
    conda=$(command -v micromamba mamba conda | head -1)
    [[ -n $conda ]] || skip "this needs micromamba, mamba or conda"
    timeout 600 "$conda" create -q -y -p "$OLD/tools" --override-channels -c conda-forge sysroot_linux-64=2.28 gcc_impl_linux-64=8.5 \
        make=4.2 pkg-config mpich=3.4 libhwloc=2.4 jansson=2.14 openssl=1.1.1 libfabric=1.15 papi </dev/null
    touch "$OLD/installed"
}

@test "headroom builds for glibc 2.28 without a warning, and its checks pass" {
    export PATH=$OLD/tools/bin:$PATH MPICH_CC=x86_64-conda-linux-gnu-gcc PKG_CONFIG_LIBDIR=$OLD/tools/lib/pkgconfig
    unset MPIEXEC MAKEFLAGS
    make -s -k -C "$ROOT" -j "$(nproc)" all examples BUILD="$OLD/build" MPICC=mpicc CFLAGS="-O0 -Werror" FABRIC=yes OPENCL=no SIMGRID=no FORTRAN=no
    newest=$(objdump -T "$OLD"/build/{headroom,*.so} | grep -o 'GLIBC_2\.[0-9]*' | cut -d. -f2 | sort -n | tail -1)
    ((newest <= 28))
    printf '%s\n' 'multigrid n=16 ranks=2' 'transpose n=128 ranks=2' 'intercube transport=shm,tcp,fabric:tcp bytes=64K' \
        'mpi op=allreduce bytes=8 ranks=2' >old.suite
    HEADROOM=$OLD/build/headroom measure old.suite
    all_cases '.status == "ok"'
    holds '.build.compiler | startswith("gcc 8.5")' out/run.json
    "$OLD/build/headroom" run launches=1 budget=10ms ranks=2 --out program -- "$OLD/build/examples/jacobi" even 64 10
    holds '.cases[0] | .status == "ok" and .profile != null' program/summary.json
}
