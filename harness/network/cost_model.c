/* All ranks move in step. A transfer takes as long as its busiest link, and the latency of its
 * longest route, after the overhead of its busiest rank. One that is still open while another runs
 * is held up by the other's time on the links. */
#include "harness/network/cost_model.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/route_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_KINDS = 1024, MAX_OPEN = MAX_LEVELS + 1 };

struct transfer {
    uint64_t kind; /* stored plus one, so that 0 means none */
    struct level_cost level_cost;
    double link_seconds;
};

struct pricer {
    struct plan_cost *cost;
    const struct network *network;
    const int *node_of_rank;
    int ranks;
    const struct cost_model *model;
    double *loads; /* of the transfer being listed: bytes by link, and messages by rank */
    int *handled;
    struct route_tree tree; /* the latest messages, which have one destination */
    struct transfer *listed, known[KNOWN_KINDS];
    bool unsettled, is_new;
    int level;
    struct {
        int level;
        double done;
    } open[MAX_OPEN];
    int open_count;
};

static void message(void *owner, int from, int to, int64_t bytes)
{
    struct pricer *const it = owner;
    const struct cost_model *const model = it->model;
    const int64_t packets = model->packet_payload > 0 ? divide_up(bytes, model->packet_payload) : 0;
    const double framed = (double)(bytes + packets * model->packet_header);
    const int destination = it->node_of_rank[to];
    if (destination != it->tree.destination) {
        route_tree_drain(&it->tree, it->loads);
        route_tree_aim(&it->tree, destination);
    }
    const int hops = route_tree_add(&it->tree, it->node_of_rank[from], framed);
    it->handled[from]++;
    it->handled[to]++;
    struct level_cost *const level_cost = &it->listed->level_cost;
    level_cost->messages++;
    level_cost->bytes += (double)bytes;
    level_cost->hops += hops;
    level_cost->max_hops = (int)larger(level_cost->max_hops, hops);
}

static void price_listed(struct pricer *it)
{
    struct transfer *const transfer = it->listed;
    int max_handled = 0;
    route_tree_drain(&it->tree, it->loads);
    for (int link = 0; link < 2 * it->network->cable_count; link++) {
        transfer->link_seconds =
            fmax(transfer->link_seconds, it->loads[link] / it->network->cables[link / 2].rate);
        if (it->cost->link_bytes != NULL)
            it->cost->link_bytes[link] += it->loads[link];
        it->loads[link] = 0;
    }
    for (int rank = 0; rank < it->ranks; rank++) {
        max_handled = (int)larger(max_handled, it->handled[rank]);
        it->handled[rank] = 0;
    }
    transfer->level_cost.exchange_seconds = max_handled * it->model->message_seconds;
}

/* A transfer's list of messages ends with whatever the plan says next. */
static void settle(struct pricer *it)
{
    if (!it->unsettled)
        return;
    it->unsettled = false;
    if (it->is_new)
        price_listed(it);
    const struct transfer *const transfer = it->listed;
    struct plan_cost *const cost = it->cost;
    struct level_cost *const level_cost = &cost->level_costs[it->level];
    level_cost->exchange_seconds += transfer->level_cost.exchange_seconds;
    level_cost->messages += transfer->level_cost.messages;
    level_cost->bytes += transfer->level_cost.bytes;
    level_cost->hops += transfer->level_cost.hops;
    level_cost->max_hops = (int)larger(level_cost->max_hops, transfer->level_cost.max_hops);
    for (int i = 0; i < it->open_count; i++)
        it->open[i].done += it->open[i].done > cost->seconds ? transfer->link_seconds : 0;
    it->open[it->open_count].level = it->level;
    it->open[it->open_count++].done =
        cost->seconds + fmax(transfer->link_seconds, transfer->level_cost.exchange_seconds) +
        transfer->level_cost.max_hops * it->model->link_seconds;
    cost->seconds += transfer->level_cost.exchange_seconds;
}

static bool start(void *owner, int level, uint64_t kind)
{
    struct pricer *const it = owner;
    settle(it);
    it->cost->levels = (int)larger(it->cost->levels, level + 1);
    it->cost->transfers++;
    it->level = level;
    it->unsettled = true;
    it->listed = &it->known[kind % KNOWN_KINDS];
    it->is_new = it->listed->kind != kind + 1 || it->cost->link_bytes != NULL;
    if (it->is_new)
        *it->listed = (struct transfer){.kind = kind + 1};
    return it->is_new;
}

static void finish(void *owner)
{
    struct pricer *const it = owner;
    settle(it);
    it->open_count--;
    const double wait = fmax(0, it->open[it->open_count].done - it->cost->seconds);
    it->cost->level_costs[it->open[it->open_count].level].wait_seconds += wait;
    it->cost->seconds += wait;
}

static void compute(void *owner, int level, double work)
{
    struct pricer *const it = owner;
    settle(it);
    it->cost->levels = (int)larger(it->cost->levels, level + 1);
    it->cost->work += work;
    it->cost->level_costs[level].compute_seconds += work * it->model->work_seconds;
    it->cost->seconds += work * it->model->work_seconds;
}

void plan_cost(struct plan_cost *cost, const struct network *network, const int *node_of_rank,
               int ranks, const struct cost_model *model, plan_writer *write, const void *subject)
{
    struct pricer *const it = allocate(1, sizeof *it);
    *cost = (struct plan_cost){.link_bytes = cost->link_bytes};
    it->cost = cost;
    it->network = network;
    it->node_of_rank = node_of_rank;
    it->ranks = ranks;
    it->model = model;
    it->loads = allocate(INT64_C(2) * network->cable_count, sizeof *it->loads);
    it->tree = route_tree_of(network);
    it->handled = allocate(ranks, sizeof *it->handled);
    write(subject, node_of_rank, &(struct plan_reader){start, message, finish, compute, it});
    route_tree_release(&it->tree);
    free(it->loads);
    free(it->handled);
    free(it);
}
