/* The one table of the functions that are profiled. Those that only look something up, such as
 * MPI_Comm_rank, are left out. A function that MPI implements with other calls must be here, so
 * that those inner calls are not taken for the program's.
 *
 * ROW(name, arguments, kind, pattern, letters) is one function. LARGE is one that also has a form
 * with large counts, which is profiled under the same name. The letters give the roles of the
 * leading arguments, with a dot for one that does not matter:
 *
 *     b  send buffer     n, v  send count, or counts     t, y  send type, or types
 *     k  MPI_Count       N, V  the same for receiving    T, Y  the same for receiving
 *     p  peer    r  root    c  communicator    w  window    o  operation    m  partitions
 *     q, i  the persistent or the plain request that the call makes       e  the communicator
 *     s  source       g, G  the tags of the send and the receive          h  matched message
 *     R  requests     C  their count      Q  a request by value           x, X  status, or statuses
 *     f  the flag of a poll      I  the indices of the requests that ended      O  their count
 */
#ifndef HARNESS_USER_PROFILE_FUNCTIONS_H
#define HARNESS_USER_PROFILE_FUNCTIONS_H

#include "harness/api/call_kind.h"
#include "harness/user/profile/real_mpi.h"

enum pattern {
    SENDS_NOTHING, /* and cannot be replayed */
    LOOKS,         /* it changes nothing that a replay needs */
    RECEIVES,
    MATCHES,
    RECEIVES_MATCHED,
    ENDS_REQUESTS,
    CANCELS,
    MAKES_COMM,
    /* Only those from here on send anything. */
    SENDS_TO_PEER,
    FETCHES_FROM_PEER,
    SENDS_TO_NEIGHBOURS,
    SYNCHRONISES,
    BROADCASTS,
    REDUCES,
    SCANS,
    GATHERS,
    SCATTERS,
    REDUCES_AND_SCATTERS,
    SENDS_TO_ALL,
    /* These must be seen even while nothing is counted. */
    STARTS_REQUEST,
    STARTS_REQUESTS,
    FREES_REQUEST,
    FREES_COMM,
    FREES_WINDOW,
    STARTS_MPI,
    ENDS_MPI,
    MARKS,
};

#if MPI_VERSION >= 4
#define WITH_LARGE_COUNTS(...) __VA_ARGS__
#else
#define WITH_LARGE_COUNTS(...)
#endif
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define SINCE_MPI_4(...) __VA_ARGS__
#else
#define SINCE_MPI_4(...)
#endif

/* clang-format off */
#define SEND(LARGE, name, nonblocking) \
    LARGE(name, 6, TRANSFER, SENDS_TO_PEER, "bntpgc") \
    LARGE(nonblocking, 7, TRANSFER, SENDS_TO_PEER, "bntpgci") \
    LARGE(name##_init, 7, TRANSFER, SENDS_TO_PEER, "bntpgcq")

/* The three numbers are the arguments of the blocking, non-blocking and persistent forms. */
#define COLLECTIVE(LARGE, name, nonblocking, own, more, most, pattern, letters) \
    LARGE(name, own, COLLECTIVE, pattern, letters) \
    LARGE(nonblocking, more, TRANSFER, pattern, letters "i") \
    SINCE_MPI_4(LARGE(name##_init, most, TRANSFER, pattern, letters ".q"))

#define WAIT(ROW, name, arguments) ROW(name, arguments, TRANSFER, SENDS_NOTHING, "")
#define POLL(ROW, name, arguments) ROW(name, arguments, POLL, SENDS_NOTHING, "")
#define OTHER(ROW, name, arguments) ROW(name, arguments, OTHER, SENDS_NOTHING, "")
#define MAKE(ROW, name, arguments, letters) ROW(name, arguments, OTHER, MAKES_COMM, letters)

#define FILE_ACCESS(ROW, LARGE, verb) \
    OTHER(LARGE, File_##verb, 5) OTHER(LARGE, File_i##verb, 5) \
    OTHER(LARGE, File_##verb##_all, 5) OTHER(LARGE, File_i##verb##_all, 5) \
    OTHER(LARGE, File_##verb##_at, 6) OTHER(LARGE, File_i##verb##_at, 6) \
    OTHER(LARGE, File_##verb##_at_all, 6) OTHER(LARGE, File_i##verb##_at_all, 6) \
    OTHER(LARGE, File_##verb##_shared, 5) OTHER(LARGE, File_i##verb##_shared, 5) \
    OTHER(LARGE, File_##verb##_ordered, 5) \
    OTHER(LARGE, File_##verb##_all_begin, 4) OTHER(ROW, File_##verb##_all_end, 3) \
    OTHER(LARGE, File_##verb##_at_all_begin, 5) OTHER(ROW, File_##verb##_at_all_end, 3) \
    OTHER(LARGE, File_##verb##_ordered_begin, 4) OTHER(ROW, File_##verb##_ordered_end, 3)

#define PROFILED_FUNCTIONS(ROW, LARGE) \
    ROW(Init, 2, OTHER, STARTS_MPI, "") \
    ROW(Init_thread, 4, OTHER, STARTS_MPI, "") \
    ROW(Finalize, 0, OTHER, ENDS_MPI, "") \
    ROW(Pcontrol, 6, OTHER, MARKS, "") /* some tools take further arguments */ \
    \
    SEND(LARGE, Send, Isend) SEND(LARGE, Bsend, Ibsend) \
    SEND(LARGE, Ssend, Issend) SEND(LARGE, Rsend, Irsend) \
    LARGE(Sendrecv, 12, TRANSFER, SENDS_TO_PEER, "bntpg.NTsGcx") \
    LARGE(Sendrecv_replace, 9, TRANSFER, SENDS_TO_PEER, "bntpgsGcx") \
    LARGE(Recv, 7, TRANSFER, RECEIVES, ".NTsGcx") \
    LARGE(Irecv, 7, TRANSFER, RECEIVES, ".NTsGci") \
    LARGE(Recv_init, 7, TRANSFER, RECEIVES, ".NTsGcq") \
    LARGE(Mrecv, 5, TRANSFER, RECEIVES_MATCHED, "...h") \
    LARGE(Imrecv, 5, TRANSFER, RECEIVES_MATCHED, "...hi") \
    LARGE(Buffer_detach, 2, TRANSFER, LOOKS, "") \
    ROW(Probe, 4, TRANSFER, LOOKS, "s") \
    ROW(Iprobe, 5, POLL, LOOKS, "s..f") \
    ROW(Mprobe, 5, TRANSFER, MATCHES, "sGchx") \
    ROW(Improbe, 6, POLL, MATCHES, "sGcfhx") \
    ROW(Wait, 2, TRANSFER, ENDS_REQUESTS, "Rx") \
    ROW(Waitall, 3, TRANSFER, ENDS_REQUESTS, "CRX") \
    ROW(Waitany, 4, TRANSFER, ENDS_REQUESTS, "CRIx") \
    ROW(Waitsome, 5, POLL, ENDS_REQUESTS, "CROIX") \
    ROW(Test, 3, POLL, ENDS_REQUESTS, "Rfx") \
    ROW(Testall, 4, POLL, ENDS_REQUESTS, "CRfX") \
    ROW(Testany, 5, POLL, ENDS_REQUESTS, "CRIfx") \
    ROW(Testsome, 5, POLL, ENDS_REQUESTS, "CROIX") \
    ROW(Request_get_status, 3, POLL, ENDS_REQUESTS, "Qfx") \
    ROW(Cancel, 1, TRANSFER, CANCELS, "R") \
    ROW(Start, 1, TRANSFER, STARTS_REQUEST, "R") \
    ROW(Startall, 2, TRANSFER, STARTS_REQUESTS, "CR") \
    ROW(Request_free, 1, TRANSFER, FREES_REQUEST, "R") \
    SINCE_MPI_4( \
        LARGE(Isendrecv, 12, TRANSFER, SENDS_TO_PEER, "bntpg.NTsGci") \
        LARGE(Isendrecv_replace, 9, TRANSFER, SENDS_TO_PEER, "bntpgsGci") \
        ROW(Psend_init, 9, TRANSFER, SENDS_TO_PEER, "bmktp.c.q") WAIT(ROW, Precv_init, 9) \
        WAIT(ROW, Pready, 2) WAIT(ROW, Pready_range, 3) WAIT(ROW, Pready_list, 3) \
        POLL(ROW, Parrived, 3)) \
    \
    COLLECTIVE(ROW, Barrier, Ibarrier, 1, 2, 3, SYNCHRONISES, "c") \
    COLLECTIVE(LARGE, Bcast, Ibcast, 5, 6, 7, BROADCASTS, "bntrc") \
    COLLECTIVE(LARGE, Reduce, Ireduce, 7, 8, 9, REDUCES, "b.nt.rc") \
    COLLECTIVE(LARGE, Allreduce, Iallreduce, 6, 7, 8, REDUCES, "b.nt.c") \
    COLLECTIVE(LARGE, Scan, Iscan, 6, 7, 8, SCANS, "b.nt.c") \
    COLLECTIVE(LARGE, Exscan, Iexscan, 6, 7, 8, SCANS, "b.nt.c") \
    COLLECTIVE(LARGE, Gather, Igather, 8, 9, 10, GATHERS, "bnt.NTrc") \
    COLLECTIVE(LARGE, Gatherv, Igatherv, 9, 10, 11, GATHERS, "bnt.V.Trc") \
    COLLECTIVE(LARGE, Allgather, Iallgather, 7, 8, 9, GATHERS, "bnt.NTc") \
    COLLECTIVE(LARGE, Allgatherv, Iallgatherv, 8, 9, 10, GATHERS, "bnt.V.Tc") \
    COLLECTIVE(LARGE, Scatter, Iscatter, 8, 9, 10, SCATTERS, "bnt.NTrc") \
    COLLECTIVE(LARGE, Scatterv, Iscatterv, 9, 10, 11, SCATTERS, "bv.t.NTrc") \
    COLLECTIVE(LARGE, Alltoall, Ialltoall, 7, 8, 9, SENDS_TO_ALL, "bnt.NTc") \
    COLLECTIVE(LARGE, Alltoallv, Ialltoallv, 9, 10, 11, SENDS_TO_ALL, "bv.t.V.Tc") \
    COLLECTIVE(LARGE, Alltoallw, Ialltoallw, 9, 10, 11, SENDS_TO_ALL, "bv.y.V.Yc") \
    COLLECTIVE(LARGE, Reduce_scatter, Ireduce_scatter, 6, 7, 8, REDUCES_AND_SCATTERS, "b.vt.c") \
    COLLECTIVE(LARGE, Reduce_scatter_block, Ireduce_scatter_block, 6, 7, 8, REDUCES_AND_SCATTERS, "b.nt.c") \
    COLLECTIVE(LARGE, Neighbor_allgather, Ineighbor_allgather, 7, 8, 9, SENDS_TO_NEIGHBOURS, "bnt.NTc") \
    COLLECTIVE(LARGE, Neighbor_allgatherv, Ineighbor_allgatherv, 8, 9, 10, SENDS_TO_NEIGHBOURS, "bnt.V.Tc") \
    COLLECTIVE(LARGE, Neighbor_alltoall, Ineighbor_alltoall, 7, 8, 9, SENDS_TO_NEIGHBOURS, "bnt.NTc") \
    COLLECTIVE(LARGE, Neighbor_alltoallv, Ineighbor_alltoallv, 9, 10, 11, SENDS_TO_NEIGHBOURS, "bv.t.V.Tc") \
    COLLECTIVE(LARGE, Neighbor_alltoallw, Ineighbor_alltoallw, 9, 10, 11, SENDS_TO_NEIGHBOURS, "bv.y.V.Yc") \
    \
    LARGE(Put, 8, TRANSFER, SENDS_TO_PEER, ".ntp...w") \
    LARGE(Rput, 9, TRANSFER, SENDS_TO_PEER, ".ntp...w") \
    LARGE(Get, 8, TRANSFER, FETCHES_FROM_PEER, ".ntp...w") \
    LARGE(Rget, 9, TRANSFER, FETCHES_FROM_PEER, ".ntp...w") \
    LARGE(Accumulate, 9, TRANSFER, SENDS_TO_PEER, ".ntp....w") \
    LARGE(Raccumulate, 10, TRANSFER, SENDS_TO_PEER, ".ntp....w") \
    LARGE(Get_accumulate, 12, TRANSFER, SENDS_TO_PEER, ".nt.NTp...ow") \
    LARGE(Rget_accumulate, 13, TRANSFER, SENDS_TO_PEER, ".nt.NTp...ow") \
    ROW(Fetch_and_op, 7, TRANSFER, SENDS_TO_PEER, "..tp.ow") \
    ROW(Compare_and_swap, 7, TRANSFER, SENDS_TO_PEER, "...tp.w") \
    ROW(Win_fence, 2, TRANSFER, SYNCHRONISES, ".w") \
    WAIT(ROW, Win_lock, 4) WAIT(ROW, Win_unlock, 2) \
    WAIT(ROW, Win_lock_all, 2) WAIT(ROW, Win_unlock_all, 1) \
    WAIT(ROW, Win_flush, 2) WAIT(ROW, Win_flush_all, 1) \
    WAIT(ROW, Win_flush_local, 2) WAIT(ROW, Win_flush_local_all, 1) \
    WAIT(ROW, Win_post, 3) WAIT(ROW, Win_start, 3) WAIT(ROW, Win_complete, 1) WAIT(ROW, Win_wait, 1) \
    POLL(ROW, Win_test, 2) POLL(ROW, Win_sync, 1) \
    OTHER(LARGE, Win_create, 6) OTHER(LARGE, Win_allocate, 6) OTHER(LARGE, Win_allocate_shared, 6) \
    OTHER(ROW, Win_create_dynamic, 3) \
    ROW(Win_free, 1, OTHER, FREES_WINDOW, "") \
    \
    MAKE(ROW, Comm_dup, 2, "ce") MAKE(ROW, Comm_dup_with_info, 3, "c.e") MAKE(ROW, Comm_idup, 3, "cei") \
    MAKE(ROW, Comm_create, 3, "c.e") MAKE(ROW, Comm_create_group, 4, "...e") \
    MAKE(ROW, Comm_split, 4, "c..e") MAKE(ROW, Comm_split_type, 5, "c...e") \
    MAKE(ROW, Cart_create, 6, "c....e") MAKE(ROW, Cart_sub, 3, "c.e") MAKE(ROW, Graph_create, 6, "c....e") \
    MAKE(ROW, Dist_graph_create, 9, "c.......e") MAKE(ROW, Dist_graph_create_adjacent, 10, "c........e") \
    MAKE(ROW, Intercomm_create, 6, "c....e") MAKE(ROW, Intercomm_merge, 3, "..e") \
    OTHER(ROW, Comm_accept, 5) OTHER(ROW, Comm_connect, 5) \
    OTHER(ROW, Comm_spawn, 8) OTHER(ROW, Comm_spawn_multiple, 9) \
    ROW(Comm_free, 1, OTHER, FREES_COMM, "") \
    ROW(Comm_disconnect, 1, OTHER, FREES_COMM, "") \
    \
    FILE_ACCESS(ROW, LARGE, read) FILE_ACCESS(ROW, LARGE, write) \
    OTHER(ROW, File_open, 5) OTHER(ROW, File_close, 1) OTHER(ROW, File_delete, 2) \
    OTHER(ROW, File_set_size, 2) OTHER(ROW, File_get_size, 2) OTHER(ROW, File_preallocate, 2) \
    OTHER(ROW, File_set_view, 6) OTHER(ROW, File_set_info, 2) OTHER(ROW, File_set_atomicity, 2) \
    OTHER(ROW, File_sync, 1) OTHER(ROW, File_seek_shared, 3) OTHER(ROW, File_get_position_shared, 2)
/* clang-format on */

#define MAX_ARGUMENTS 13

#define FUNCTION_NUMBER(name, ...) FUNCTION_##name,
enum function_number { PROFILED_FUNCTIONS(FUNCTION_NUMBER, FUNCTION_NUMBER) FUNCTION_COUNT };

struct function {
    const char *name, *letters;
    enum call_kind kind;
    enum pattern pattern;
};
extern const struct function FUNCTIONS[FUNCTION_COUNT];

/* One of the up to four symbols of a function. */
struct entry_point {
    const char *symbol;
    enum function_number function;
    bool has_large_counts;
    any_function *real; /* NULL until its first call */
};

#endif
