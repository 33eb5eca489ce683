# The programs whose counts are known, for both MPI libraries.
# profiled KEY-OR-FILE WORD...: a run into ./out that draws nothing, and its summary in summary.json.
profiled() {
    rm -rf out
    "$HEADROOM" run --out out --turn=test "$1" launches="${LAUNCHES:-1}" budget=1ms "${@:2}" </dev/null
    "$HEADROOM" export out --format json >summary.json
}
profile() { holds ".cases[${2:-0}].profile | $1" summary.json; }
# counts "NAME CALLS BYTES"... [CASE in $CASE]: these are all of the calls.
counts() {
    diff <(jq -r ".cases[${CASE:-0}].profile.calls[]"' | "\(.name) \(.calls) \(.bytes)"' summary.json | sort) <(printf 'MPI_%s\n' "$@" | sort)
}

c_calls_are_exact() {
    "$1" -D_GNU_SOURCE -pthread "$ROOT/tests/programs/profiled.c" -o calls
    profiled ranks=3 -- ./calls calls
    counts 'Comm_split 6 0' 'Comm_dup 3 0' 'Comm_free 6 0' 'Sendrecv 3 240' 'Sendrecv_replace 3 12' 'Send 3 0' \
        'Irecv 3 0' 'Isend 3 96' 'Waitall 18 0' 'Recv_init 6 0' 'Send_init 3 0' 'Startall 15 1500' 'Start 3 0' \
        'Wait 6 0' 'Request_free 9 0' 'Allreduce 3 24' 'Bcast 3 28' 'Gatherv 3 24' 'Scatter 3 24' 'Alltoall 3 36' \
        'Reduce_scatter_block 3 36' 'Ialltoallv 3 72' 'Cart_create 3 0' 'Neighbor_alltoall 3 32' 'Intercomm_create 3 0' \
        'Reduce 3 8' 'Win_allocate 3 0' 'Win_fence 9 0' 'Put 3 36' 'Get 3 60' 'Win_free 3 0' 'File_open 3 0' \
        'File_write_at_all 3 0' 'File_close 3 0'
    profile '.traffic == {ranks_per_group: 1, bytes: [[0, 556, 100], [108, 0, 556], [548, 108, 0]]}'
    profile '.calls[] | select(.name == "MPI_Gatherv") | .sizes | map([.max_bytes, .bytes]) == [[4, 4], [8, 8], [16, 12]]'
}

fortran_calls_are_exact() {
    local binding
    for binding in 1 2 3; do
        "$1" -DBINDING="$binding" -fallow-argument-mismatch -w "$ROOT/tests/programs/profiled.F90" -o "binding$binding"
        echo "ranks=2 -- ./binding$binding"
    done >fortran.suite
    profiled fortran.suite
    for CASE in 0 1 2; do
        counts 'Allreduce 2 24' 'Irecv 8 0' 'Isend 8 160' 'Waitall 8 0' 'Barrier 2 0'
    done
}
