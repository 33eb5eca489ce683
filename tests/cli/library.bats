#!/usr/bin/env bats
load common
load coupled

# pair SCENE RANKS_OF_A RANKS_OF_B: both programs must succeed, and leave no file.
pair() {
    play "$@"
    [ -z "$(find . -name '*.intercube')" ]
}

use_transport() { export INTERCUBE_TRANSPORT=$1; }

@test "messages, collectives and interfaces work over shm" { pair everything 3 2; }
@test "messages, collectives and interfaces work over tcp" { INTERCUBE_TRANSPORT=TCP pair everything 2 3; }

@test "messages, collectives and interfaces work over libfabric's shm and tcp" {
    need_fabric
    INTERCUBE_TRANSPORT=fabric:shm pair everything 2 1
    INTERCUBE_TRANSPORT=fabric:tcp pair everything 1 2
    INTERCUBE_TRANSPORT=fabric:shm pair blocking 1 1
}

@test "blocking messages of every size keep their order and their buffers' bounds over shm" { pair blocking 1 1; }

@test "messages, collectives and interfaces work over mpi, in one launch only" {
    use_transport mpi
    launch 3 "$COUPLED" split everything
    launch 1 "$COUPLED" a greet b 2>/dev/null &
    run -1 launch 1 "$COUPLED" b greet a
    says "in one launch"
    wait
}

@test "ports work, or both programs are told why not" {
    use_transport ports
    launch 1 "$COUPLED" a everything b 2>a.log &
    run launch 2 "$COUPLED" b everything a
    wait $! || grep -i port a.log
    [ "$status" -eq 0 ] || [[ $output == *[Pp]ort* ]]
}

@test "tcp works over IPv6" {
    grep -q '^0*1 ' /proc/net/if_inet6 || skip "loopback has no IPv6"
    INTERCUBE_TRANSPORT=tcp INTERCUBE_INTERFACE=::1 pair flood 1 1
}

@test "three programs connect in a circle" {
    launch 2 "$COUPLED" a greet b c &
    first=$!
    launch 1 "$COUPLED" b greet c a &
    launch 1 "$COUPLED" c greet a b
    wait $!
    wait "$first"
}

@test "a gigabyte sent ahead does not fill the receiver's memory" {
    ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=1 pair flood 1 1
}

@test "a message past 2 GiB arrives" {
    (($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) > 4000000)) || skip "too little memory"
    pair huge 1 1
}

@test "a partner killed in mid-message is an error, not a timeout" {
    transports=(shm tcp)
    ! "$HEADROOM" doctor | grep -q '^ok  *libfabric' || transports+=(fabric:tcp fabric:shm)
    for transport in "${transports[@]}"; do
        INTERCUBE_TRANSPORT=$transport launch 1 "$COUPLED" a killed b >/dev/null &
        launch 1 "$COUPLED" b killed a
        wait
    done
}

@test "NULL handles, two roots and two element types are refused, and the programs go on" { pair disagree 2 1; }
@test "200,000 sends complete although their receives come in reverse order" { pair reversed 1 1; }
@test "partners that come and go under one name are each reached, and leave no descriptor" { pair visitors 2 2; }
@test "two programs can disconnect and connect again" { pair reconnect 2 2; }

@test "a partner that leaves without a word ends a receive" { pair mute 2 1; }
@test "a receive that times out leaves the connection usable" { INTERCUBE_TIMEOUT=3 pair both_wait 1 1; }

@test "a partner that never comes is an error that names the path" {
    INTERCUBE_TIMEOUT=0.5 run -1 launch 2 "$COUPLED" a greet b
    says "b did not come to $(pwd -P)/b.intercube"
    [ ! -e a.intercube ]
}

@test "a partner whose host name does not resolve is an error that says so" {
    INTERCUBE_TIMEOUT=60 launch 1 "$COUPLED" b greet a &
    eventually test -s b.intercube
    cp b.intercube true
    awk 'NR == 3 { $1 = "elsewhere"; $3 = "no..such" } 1' true >b.intercube
    run -1 launch 1 "$COUPLED" a greet b
    says "cannot connect through $(pwd -P)/b.intercube: cannot resolve the host name no..such"
    cat true >b.intercube
    launch 1 "$COUPLED" a greet b
    wait $!
}

@test "a file left by a killed run, an empty one and half of one are passed over" {
    launch 1 "$COUPLED" b greet a >/dev/null &
    eventually test -s b.intercube
    [ "$(stat -c %a b.intercube)" = 600 ]
    cp b.intercube stale
    launch 1 "$COUPLED" a greet b
    wait $!
    for bytes in 100000 0 60; do
        head -c "$bytes" stale >b.intercube
        launch 1 "$COUPLED" a greet b &
        eventually test -s a.intercube
        launch 1 "$COUPLED" b greet a
        wait $!
    done
}

@test "two runs in one folder are told apart by name, or else refused" {
    launch 1 "$COUPLED" a greet b &
    first=$!
    eventually test -s a.intercube
    run -1 launch 1 "$COUPLED" a greet b
    says "another program named a is running"
    INTERCUBE_RUN=other launch 1 "$COUPLED" a greet b &
    INTERCUBE_RUN=other launch 1 "$COUPLED" b greet a
    wait $!
    launch 1 "$COUPLED" b greet a
    wait "$first"
}

@test "another protocol is named on both sides" {
    launch 1 "$COUPLED-next" a greet b 2>a.log &
    run -1 launch 1 "$COUPLED" b greet a
    says "of protocol 2, and this program speaks protocol 1"
    wait
    grep "of protocol 1, and this program speaks protocol 2" a.log
}

@test "callers with no token, with garbage or with nothing to say disturb no one" {
    launch 1 "$COUPLED" b everything a &
    eventually test -s b.intercube
    port=$(awk 'NR == 3 { print $4 }' b.intercube)
    for ((i = 0; i < 100; i++)); do
        exec {caller}<>"/dev/tcp/127.0.0.1/$port"
        ((i == 0)) || printf inter >&"$caller"
    done
    head -c 1000 /dev/urandom >"/dev/tcp/127.0.0.1/$port"
    { printf 'intercube 1 %032d a %032d 1 0 tcp\n' 0 0; head -c 256 /dev/zero; } >"/dev/tcp/127.0.0.1/$port"
    launch 1 "$COUPLED" a everything b
    wait $!
}

@test "the two heat examples give the answer of one domain" {
    launch 1 "$HEADROOM_BUILD/examples/heat_slabs" alone | sort >whole
    launch 2 "$HEADROOM_BUILD/examples/heat_slabs" >lower &
    launch 3 "$HEADROOM_BUILD/examples/heat_columns" >upper
    wait $!
    [ "$(awk '$4 > 0' whole | wc -l)" -eq 7680 ]
    sort lower upper | cmp whole
}

@test "a program on MPICH couples with one on Open MPI" {
    [[ $(real_mpiexec) == *.mpich ]] && command -v mpicc.openmpi || skip "this needs both libraries"
    make -s -C "$ROOT" -j "$(nproc)" MPICC=mpicc.openmpi BUILD="$PWD/other" CFLAGS="-O0 -Werror" examples
    launch 1 "$HEADROOM_BUILD/examples/heat_slabs" alone | sort >whole
    launch 2 "$HEADROOM_BUILD/examples/heat_slabs" >lower &
    timeout 100 mpiexec.openmpi --mca oob_tcp_if_include lo -n 2 other/examples/heat_columns >upper </dev/null
    wait $!
    sort lower upper | cmp whole
}

@test "the library shows only its own names, never exits, and suits C++" {
    run -1 grep -v ' intercube_' <(nm -g --defined-only "$HEADROOM_BUILD/libintercube.o")
    run -1 grep -wE 'exit|_Exit|_exit|abort|stderr|stdout|printf|puts' <(nm -u "$HEADROOM_BUILD/libintercube.o")
    mpiexec=$(real_mpiexec)
    printf '#include <intercube.h>\nint main() { return intercube_leave(nullptr); }\n' >user.cpp
    "${mpiexec/mpiexec/mpicxx}" -I"$HEADROOM_BUILD/include" user.cpp "$HEADROOM_BUILD/libintercube.so" -o user
    LD_LIBRARY_PATH=$HEADROOM_BUILD ./user
}
