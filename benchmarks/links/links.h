/* The parts of the benchmark `links`. */
#ifndef BENCHMARKS_LINKS_LINKS_H
#define BENCHMARKS_LINKS_LINKS_H

#include "common/memory.h"
#include "harness/api/benchmark.h"
#include "kernels/links/retest.h"
#include "transports/listener.h"
#include "transports/token.h"

/* card_port.c links two ranks through one network card of each. MPI chooses its cards by itself, so
 * these links use headroom's own transports. */

struct card_port {
    const struct group *group;
    const struct card *card;   /* NULL on a node that lacks it */
    struct address *addresses; /* by rank; a rank that cannot be dialled has an empty port */
    struct listener listener;
    char token[TOKEN_BYTES];
    int caller, accepted; /* the rank that is expected to dial, and then its socket */
};

/* Collective. */
void card_port_open(struct card_port *port, struct team *team, const struct card *card);
void card_port_close(struct card_port *port);
/* Both ends call this. It returns NULL after a few seconds if they do not reach each other. */
struct link *card_port_connect(struct card_port *port, int from, int to);

/* probe.c sends checked messages along one path, and times them. Both ends of the path make each
 * call. */

struct path_probe {
    const struct team *team;
    int64_t bytes;
    double shaped_rate; /* of a testbed's links, or 0 */
    struct pages buffer;
    struct card_port *port; /* NULL to send through MPI */
    int64_t wrong_messages;
};

/* A stream goes through MPI, and ends with a one-byte answer from the receiver. Other ranks may
 * make these calls too, and do nothing. */
void probe_prepare_stream(const struct path_probe *probe, const int ends[2]);
void probe_stream(const struct path_probe *probe, const int ends[2], int64_t messages);
void probe_check_stream(struct path_probe *probe, const int ends[2]);

/* Only the sender's result counts. A path through a card that carries nothing has DEAD_RATE. */
struct reading probe_measure(struct path_probe *probe, int from, int to, int pings, int tries);

/* survey.c measures the paths between the ranks of a job, which has one on each node. */

/* Only the first rank has it. The caller frees the map's paths. */
struct links_survey {
    struct survey_map map;
    struct retest retest;
};

/* Collective: measures paths in parallel rounds, and then the suspect ones one at a time. A path is
 * slow below `share` of the median. Through a card, only whole nodes are settled. */
struct links_survey survey_links(struct path_probe *probe, int rounds, double share);

#define MIN_JUDGED_NODES 4

/* Turns the survey through MPI into details.links, details.nodes, and any faults and warnings.
 * Returns the slowest path, leaving out those that were slow only beside other traffic and were not
 * measured alone. */
const struct path *links_judge(const struct links_survey *survey, const struct node_name *names,
                               struct findings *findings);
/* Collective: tests each network card of nodes that have several, against the same card of the
 * other nodes. The first rank adds details.cards, and any faults and warnings. */
void cards_survey(const struct context *context, struct path_probe *probe,
                  struct findings *findings);
/* Draws the bandwidth of every path as a heat map. */
bool heat_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error);

#endif
