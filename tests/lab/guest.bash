# Guests under QEMU's software emulation, which have no way to any outside network.
#
#   guest_start NAME amd64|arm64 [QEMU ARGUMENTS...]   boots one, in setup_file; NAME is its host name
#   guest NAME COMMAND...                              runs a command there as root, with its output and status
#   guests_stop                                        ends them all, in teardown_file
#
# An amd64 guest sees the host's files, and an arm64 guest those that packages.sh unpacked. What it changes in them
# stays in its memory. It sees the checkout and the build read-only, and caches them, so restart it after a build.
# $SHARED is the one writable folder that the host and all guests have, under the same path. A command runs in the
# caller's folder if that is within $SHARED, and is ended after $GUEST_SECONDS.
ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
export ROOT SHARED=${SHARED:-$BATS_FILE_TMPDIR}
LAB=$HEADROOM_BUILD/lab

# Two sockets of two cores with two threads each, and a third memory domain without cores. With a host thread
# for each of the eight processors, QEMU 7.2 now and then locks up, so one thread runs them in turn.
# shellcheck disable=SC2034,SC2054
TWO_SOCKETS=(-accel tcg,thread=single -smp 8,sockets=2,cores=2,threads=2 -m 5G
    -object memory-backend-ram,id=m0,size=2G -numa node,nodeid=0,cpus=0-3,memdev=m0
    -object memory-backend-ram,id=m1,size=2G -numa node,nodeid=1,cpus=4-7,memdev=m1
    -object memory-backend-ram,id=m2,size=1G -numa node,nodeid=2,memdev=m2)

# wait_for_guest NAME SECONDS FILE: until the guest has written the file.
wait_for_guest() {
    local deadline=$((SECONDS + $2))
    until [[ -s $3 ]]; do
        if ((SECONDS > deadline)) || ! kill -0 "$(<"$SHARED/.$1/pid")" 2>/dev/null; then
            echo "guest $1 does not answer. Its console ends with:" >&2
            tail -n 30 "$SHARED/.$1/console" >&2
            return 1
        fi
        sleep 0.1
    done
}

# shellcheck disable=SC2054
guest_start() {
    local own=$SHARED/.$1 root=/ machine folder folders=()
    machine=(qemu-system-x86_64 -M q35 -cpu Nehalem -append "console=ttyS0 quiet panic=-1 mitigations=off name=$1")
    if [[ $2 == arm64 ]]; then
        root=$LAB/arm64/root
        machine=(qemu-system-aarch64 -M virt -cpu max,pauth-impdef=on -append "quiet panic=-1 mitigations=off name=$1")
    fi
    for folder in "root:$root" "modules:$LAB/$2/modules" "checkout:$ROOT" "build:$HEADROOM_BUILD" "shared:$SHARED"; do
        folder=${folder//,/,,}
        folders+=(-virtfs "local,mount_tag=${folder%%:*},path=${folder#*:},security_model=none,multidevs=remap")
        [[ $folder == shared:* ]] || folders[-1]+=,readonly=on
    done
    mkdir "$own"
    mkfifo "$own/keyboard"
    printf '%s=%q\n' ROOT "$ROOT" HEADROOM_BUILD "$HEADROOM_BUILD" SHARED "$SHARED" >"$own/paths"
    setpriv --pdeathsig KILL "${machine[@]}" -nodefaults -display none -serial stdio -no-reboot -smp 2 -m 2G \
        -kernel "$LAB/$2/kernel" -initrd "$LAB/$2/initrd" "${folders[@]}" "${@:3}" <>"$own/keyboard" &>"$own/console" 3>&- &
    echo $! >"$own/pid"
    wait_for_guest "$1" 300 "$own/up"
}

guest() {
    local order folder=$SHARED seconds=${GUEST_SECONDS:-300}
    [[ $PWD != "$SHARED"/* ]] || folder=$PWD
    order=$(mktemp "$SHARED/.$1/order.XXXXXX")
    printf '%q ' exec env -i -C "$folder" HOME=/tmp PATH=/usr/sbin:/usr/bin HWLOC_PLUGINS_BLACKLIST=hwloc_gl:hwloc_opencl \
        HEADROOM_REPEATS=0 timeout -k 10 "$seconds" "${@:2}" >"$order"
    echo "$order" 1<>"$SHARED/.$1/keyboard"
    wait_for_guest "$1" $((seconds + 30)) "$order.status" || return
    cat "$order.out"
    cat "$order.err" >&2
    return "$(<"$order.status")"
}

guests_stop() {
    local file
    for file in "$SHARED"/.*/pid; do
        [[ -e $file ]] || continue
        kill "$(<"$file")" 2>/dev/null || true
        timeout 30 tail -s 0.1 --pid="$(<"$file")" -f /dev/null
        rm "$file"
    done
}
