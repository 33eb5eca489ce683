#!/usr/bin/env bats
load common
export HWLOC_PLUGINS_BLACKLIST=hwloc_gl # as for users, MPI may load OpenCL before we do

need_pocl() { "$HEADROOM" doctor | grep -q '^ok  *OpenCL .*Portable.*a CPU' || skip "there is no PoCL"; }

@test "the device reaches the known error, against its own peaks, and only halos cross to the host" {
    need_pocl
    measure multigrid n=64 variant=opencl cycle=fmg,v ranks=1,2
    all_cases '.status == "ok" and (.checks.error_converged / 5.168541e-07 - 1 | fabs) < 1e-5'
    all_cases '.details.device | .is_cpu and (.name | length > 0)'
    all_cases '.details.device.ranks == .params.ranks'
    all_cases 'any(.warnings[]; test("device is a CPU"))'
    all_cases '.details.device.host_bytes == 2 * ([.breakdown[].bytes] | add)'
    all_cases '(.details.device.host_bytes > 0) == (.params.ranks > 1)'
    jq -se 'all(.probes[].choice | test("^double|^driver"))' out/samples.jsonl
}

@test "ranks that each see a device of their own do not share one" {
    need_pocl
    need_hydra
    # shellcheck disable=SC2016
    printf '#!/bin/bash\nkinds=(basic pthread)\nPOCL_DEVICES=${kinds[PMI_RANK]} exec "$@"\n' >own-device
    chmod +x own-device
    MPIEXEC="$(real_mpiexec) -n {ranks} ./own-device" measure multigrid n=16 variant=opencl ranks=2
    all_cases '.status == "ok" and .details.device.ranks == 1'
}

@test "with no device the case is skipped with the cure" {
    mkdir none
    OCL_ICD_VENDORS=$PWD/none measure multigrid n=16 variant=tuned,opencl
    holds '[.cases[].status] == ["ok", "skipped"] and (.cases[1].reason | test("OpenCL.*install"))'
}

@test "too little device memory is refused, and so are threads" {
    need_pocl
    POCL_MEMORY_LIMIT=1 run -1 measure multigrid n=384 ranks=1 threads=1,2 variant=opencl
    all_cases '.status == "skipped"'
    says "of device memory"
    says "one thread a rank"
}

@test "kernels that do not build show the compiler's log" {
    need_pocl
    POCL_EXTRA_BUILD_FLAGS=-Dwalls_at=7 run -1 measure multigrid n=16 variant=opencl
    all_cases '.status == "failed" and (.reason | test("do not build.*error"))'
    grep "expected identifier" out/launch.log
}
