#!/usr/bin/env bash
# ./run.sh               set up, build, run the quick suite and draw its figures
# ./run.sh test          set up, build, run every test
# ./run.sh test lab      the same for the tests that run in guests under QEMU
# ./run.sh COMMAND ...   set up, build, then build/headroom COMMAND ...
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=${BUILD:-build}
[[ $build == /* ]] || build=$root/$build
missing=()

say() { echo "run.sh: $*" >&2; }
have() { command -v "$1" >/dev/null; }

# need "PACKAGE ..." COMMAND...: the packages are missing if the command fails.
need() {
    local packages
    read -ra packages <<<"$1"
    "${@:2}" >/dev/null 2>&1 || missing+=("${packages[@]}")
}

have_library() { "${PKG_CONFIG:-pkg-config}" --exists "$1" || "${CC:-cc}" -E -include "$1.h" -x c /dev/null; }
have_mpi() { [[ -n ${MPICC:-} ]] || have mpicc || have mpicc.mpich; }
# Debian has the wrapper in one package, which others bring in, and the headers in another.
have_open_mpi() { mpicc.openmpi -E -include mpi.h -x c /dev/null >/dev/null 2>&1; }

find_missing() {
    need make have make
    [[ -n ${MPICC:-}${CONDA_PREFIX:-} ]] || need "gcc libc6-dev" have cc
    need pkg-config have "${PKG_CONFIG:-pkg-config}"
    need "mpich libmpich-dev" have_mpi
    need libhwloc-dev have_library hwloc
    need libjansson-dev have_library jansson
    need libssl-dev have_library libcrypto
    [[ ${PAPI:-yes} == no ]] || need libpapi-dev have_library papi
    need gnuplot-nox have gnuplot
    [[ ${1:-} == test ]] || return 0
    need libcmocka-dev have_library cmocka
    need libfabric-dev "${PKG_CONFIG:-pkg-config}" --exists libfabric
    need bats have bats
    need jq have jq
    need iproute2 have ip
    need procps have pgrep
    need "slurmctld slurmd slurm-client" test -x /usr/sbin/slurmctld -a -x /usr/sbin/slurmd -a -x /usr/bin/sbatch
    if [[ ${2:-} == lab ]]; then
        need qemu-system-x86 have qemu-system-x86_64
        need qemu-system-arm have qemu-system-aarch64
        need "gcc-aarch64-linux-gnu libc6-dev-arm64-cross" have aarch64-linux-gnu-gcc
        need qemu-user have qemu-aarch64
        need clang have clang
        need cpio have cpio
        need numactl have numactl
        need kmod test -x /sbin/depmod
        need iproute2 have rdma
        need ibverbs-providers test -e /etc/libibverbs.d/rxe.driver
        return
    fi
    need "openmpi-bin libopenmpi-dev" have_open_mpi
    need g++ have c++
    need gfortran have gfortran
    need cmake have cmake
    need "python3-numpy python3-mpi4py" /usr/bin/python3 -c "import numpy, mpi4py"
    need locales test -e /usr/share/i18n/locales/de_DE
    need libsimgrid-dev have smpicc
    need ocl-icd-opencl-dev "${PKG_CONFIG:-pkg-config}" --exists OpenCL
    need pocl-opencl-icd test -e /etc/OpenCL/vendors/pocl.icd
    need libxml2-utils have xmllint
    need poppler-utils have pdffonts
    need "texlive-publishers texlive-fonts-recommended" kpsewhich IEEEtran.cls
    need "clang libomp-dev" have clang
    need git have git
    need shellcheck have shellcheck
    ! grep -qx ID=debian /etc/os-release || need chromium have chromium # Ubuntu's is a snap
}

# Directly as root or in CI, and after asking at a terminal. Otherwise it names the packages.
install() {
    local sudo=() answer=n
    ((EUID == 0)) || sudo=(sudo)
    local command="${sudo[*]:+sudo }apt-get install --no-install-recommends $*"
    if ! have apt-get || { ((EUID != 0)) && ! have sudo; }; then
        say "missing, by their Debian names: $*"
        say "without apt or sudo they cannot be installed from here: docs/install.md has a route that needs no root"
        return 1
    elif ((EUID == 0)) || [[ -n ${CI:-} ]]; then
        answer=y
        ((EUID == 0)) || sudo+=(-n)
    elif [[ -t 0 && -t 2 ]]; then
        say "packages are missing. The command is: $command"
        read -r -t 600 -p "Run it? [y/N] " answer || true
    fi
    if [[ $answer != [yY]* ]]; then
        say "nothing was installed. To do it yourself: $command"
        return 1
    fi
    say "installing $*"
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update >&2 || say "apt's package lists could not be refreshed"
    "${apt[@]}" install -y --no-install-recommends "$@" </dev/null >&2
}

# Debian 12 has no actionlint, so it comes from conda-forge, into the build folder.
install_actionlint() {
    local conda
    ! have actionlint && [[ ! -x $build/tools/bin/actionlint ]] || return 0
    for conda in micromamba mamba conda; do
        have "$conda" || continue
        say "installing actionlint into $build/tools"
        timeout 300 "$conda" create -q -y -p "$build/tools" --override-channels -c conda-forge actionlint </dev/null >&2
        return
    done
    return 1
}

build_headroom() {
    [[ -x $build/headroom ]] || say "building"
    make -s -C "$root" -j "$(nproc)" >&2
}

# Some distributions' MPICH starts two worlds of one rank under its own mpiexec. Open MPI is the way
# out there, and the choice is remembered beside the build.
try_two_ranks() {
    local report
    [[ -z ${MPICC:-}${MPIEXEC:-} && ! -e $build/launcher-tried ]] || return 0
    report=$("$build/headroom" doctor 2>&1) || true
    if [[ $report == *"started worlds of 1"* ]]; then
        say "this MPI's launcher cannot start one job of two ranks, so Open MPI will be used"
        have_open_mpi || install openmpi-bin libopenmpi-dev || return 0
        export MPICC=mpicc.openmpi
        touch "$build/use-open-mpi"
        build_headroom
    fi
    touch "$build/launcher-tried"
}

[[ -n ${MPICC:-} || ! -e $build/use-open-mpi ]] || export MPICC=mpicc.openmpi
find_missing "$@"
if ((${#missing[@]} > 0)) && ! install "${missing[@]}"; then
    [[ ${missing[*]} == gnuplot-nox ]] || exit 1
    say "going on without figures"
fi
build_headroom
try_two_ranks

if [[ ${1:-} == test ]]; then
    [[ ${2:-} == lab ]] || install_actionlint || say "actionlint could not be installed with micromamba, mamba or conda"
    exec "$root/tests/all.sh" "${@:2}"
elif (($# == 0)); then
    exec "$build/headroom" run quick
fi
exec "$build/headroom" "$@"
