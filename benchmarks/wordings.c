#include "benchmarks/wordings.h"

const struct wording PEAK_WORDINGS[] = {
    {"memory=remote", "remote memory"},
    {"memory=local", "local memory"},
    {"scope=node", "by node"},
    {"scope=numa", "by memory domain"},
    {"scope=core", "by core"},
    {"stores=best", "faster stores"},
    {"stores=ordinary", "ordinary stores"},
    {"stores=nontemporal", "non-temporal stores"},
    {NULL, NULL},
};

const struct wording MULTIGRID_WORDINGS[] = {
    {"cycle=fmg", "full multigrid"},
    {"cycle=v", "V-cycle"},
    {"problem", "# coefficient"},
    {"boundary=dirichlet", "Dirichlet"},
    {"variant=opencl", "OpenCL"},
    {"order=2", "second order"},
    {"order=4", "fourth order"},
    {"n", "#³"},
    {"n_per_rank", "#³ a rank"},
    {"pre_smooth", "# sweeps before"},
    {"post_smooth", "# sweeps after"},
    {"halvings=0", "full size"},
    {"halvings=1", "half size"},
    {"halvings=2", "quarter size"},
    {NULL, NULL},
};

const struct wording TRANSPOSE_WORDINGS[] = {
    {"type=f32", "single precision"},
    {"type=f64", "double precision"},
    {"type=c128", "double complex"},
    {"algorithm=auto", "fastest in a trial"},
    {"algorithm=shared", "shared memory"},
    {"n_per_rank", "#² a rank"},
    {NULL, NULL},
};

const struct wording MESSAGE_WORDINGS[] = {
    {"transport=shm", "shared memory"},
    {"transport=tcp", "TCP"},
    {"transport=fabric", "libfabric"},
    {"transport=mpi", "MPI"},
    {"transport=ports", "MPI ports"},
    {"pattern=pingpong", "ping-pong"},
    {"pattern=interface", "whole field"},
    {"near", "# to the gateway"},
    {"far", "# to the sink"},
    {"partner_ranks=1", "to 1 rank"},
    {"partner_ranks", "to # ranks"},
    {"gateways=1", "1 gateway"},
    {"gateways", "# gateways"},
    {"data", "# data"},
    {NULL, NULL},
};

const struct wording MATCHING_WORDINGS[] = {
    {"engine=mpi", "MPI"},
    {"engine=fabric", "libfabric"},
    {"engine=intercube", "libintercube"},
    {"engine=list", "linked list"},
    {"engine=vector", "vector search"},
    {"engine=hashed", "hash table"},
    {"queue", "# queue"},
    {"depth", "depth #"},
    {"position", "match #"},
    {"wildcards", "#% wildcards"},
    {"tags", "# tags"},
    {"cache", "# cache"},
    {"pattern=pingpong", "ping-pong"},
    {"offload=yes", "on a second core"},
    {"offload=no", "on the same core"},
    {NULL, NULL},
};

const struct wording NOISE_WORDINGS[] = {
    {"work", "# s of work a step"},
    {"threshold", "gaps over # s"},
    {NULL, NULL},
};

const struct wording CONGESTION_WORDINGS[] = {
    {"test=all", "all three tests"},
    {"test", "# under load"},
    {"seed", "seed #"},
    {NULL, NULL},
};

const struct wording MPI_WORDINGS[] = {
    {"op=bcast", "broadcast"},
    {"op=rate", "message rate"},
    {"data", "# data"},
    {NULL, NULL},
};
