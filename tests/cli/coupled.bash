# For tests that run tests/programs/coupled.c.
export INTERCUBE_INTERFACE=lo INTERCUBE_TIMEOUT=60 ASAN_OPTIONS=detect_leaks=0
export COUPLED=$HEADROOM_BUILD/sanitized/tests/programs/coupled

launch() { timeout -k 5 100 "$(real_mpiexec)" -n "$@" </dev/null 3>&-; }

# play SCENE RANKS_OF_A RANKS_OF_B: both programs must succeed.
play() {
    launch "$2" "$COUPLED" a "$1" b &
    launch "$3" "$COUPLED" b "$1" a
    wait $!
}
