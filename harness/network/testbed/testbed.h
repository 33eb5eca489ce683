/* A network built of namespaces on this host: one for each node and switch, joined by shaped veth
 * pairs, with the kernel forwarding along the network's own routes. The namespaces have no names.
 * One process, `headroom testbed FOLDER`, holds them open, so they vanish however it ends. */
#ifndef HARNESS_NETWORK_TESTBED_TESTBED_H
#define HARNESS_NETWORK_TESTBED_TESTBED_H

#include "common/codec.h"
#include "common/process.h"
#include "harness/network/network.h"

/* The holder has vertex v's namespace open as this descriptor plus v. */
#define FIRST_NAMESPACE_FILE 64
#define FIRST_PORT_NAME "hr0"
#define MAX_TESTBED_CARDS 8
#define TESTBED_FILE "testbed.json"

/* The namespace of a node or a switch. */
struct testbed_host {
    const char *address;
    bool forwards;
    const char *queued_bytes;     /* that one socket may have waiting */
    struct texts ip;              /* commands for that tool */
    struct numbers rates, bursts; /* by port */
};

struct testbed_plan {
    struct texts cables;                                  /* commands for ip */
    struct testbed_hosts LIST(struct testbed_host) hosts; /* by vertex */
    struct member_nodes LIST(int) node_of_member;
    struct carried facts; /* for a record's details.testbed */
    bool one_world;       /* the supervisor sets this: one MPI job spans the nodes */
    int holder;           /* its process id, once it has started */
};

extern const struct codec TESTBED_PLAN_CODEC;

/* What to build, and the node of each of the team's members. NULL past the testbed's limits.
 * A user's code cannot be made to send for long enough to hide a burst, so it gets `tight` ones. */
struct testbed_plan *testbed_plan(struct arena *arena, const struct network *network,
                                  const int *node_of_rank, int members, bool tight,
                                  struct error *error);
/* The bytes that a link of this rate lets through unshaped after a pause. */
double testbed_burst_bytes(double rate);
double testbed_tight_burst_bytes(double rate);
/* The shortest sample in which that burst weighs less than the packets' headers, so that no rate
 * lies above the link's. It is 0 for a rate of 0. */
double testbed_sample_seconds(double rate);
/* The highest round rate, such as 2 or 5 Mbit/s, that is at most `rate`. It is never below the
 * slowest that a testbed takes. */
double testbed_round_rate(double rate);

/* tools.c. These two act on the namespace that the caller is in. `speed` multiplies the rate of
 * each of the host's ports, and leaves their bursts as they are. */
bool testbed_run_tool(char *tool, struct texts commands, struct error *error);
bool testbed_shape_ports(const struct testbed_host *host, double speed, struct error *error);

/* In the supervisor: builds it, and adds the holder's id to the plan. Fails with the reason why
 * this machine cannot. */
bool testbed_start(struct process *holder, const char *program, const char *folder,
                   struct testbed_plan *plan, struct error *error);

/* These two are for a worker. It must gain entry while it is still one thread. Entering moves the
 * calling thread to the member's node, and returns that node's address. */
bool testbed_gain_entry(const struct testbed_plan *plan, struct error *error);
const char *testbed_enter(const struct testbed_plan *plan, int member, struct error *error);
/* Both of those for a rank of one MPI world, before MPI starts. /sys then shows the node's ports.
 */
const char *testbed_join_world(const struct testbed_plan *plan, int rank, struct error *error);
/* Gives the caller these ids in a new user namespace. It has no right over what existed before. */
bool testbed_become(uid_t new_user, gid_t new_group, struct error *error);

/* What each port has sent, vertex by vertex. */
struct port_counts {
    struct numbers bytes, packets;
};
/* Takes earlier counts off. */
void port_counts_subtract(struct port_counts *counts, struct port_counts before);
/* From a count by port to one by link, of the first cards. A missing count is 0. */
double *testbed_by_link(struct arena *arena, const struct network *network, struct numbers by_port);

/* These two are for the first member alone. The second has all links run at `speed` times their
 * rates. */
bool testbed_count_ports(const struct testbed_plan *plan, struct arena *arena,
                         struct port_counts *counts, struct error *error);
bool testbed_set_speed(const struct testbed_plan *plan, double speed, struct error *error);

struct catalog;
/* The command `headroom testbed FOLDER`, which builds the namespaces and holds them open. */
int command_testbed(const struct catalog *catalog, int count, char **arguments);

#endif
