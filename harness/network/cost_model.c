/* All ranks move in step. A transfer takes as long as its busiest link, and the latency of its
 * longest route, after the overhead of its busiest rank. One that is still open while another runs
 * is held up by the other's time on the links. */
#include "harness/network/cost_model.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_KINDS = 1024, MOST_OPEN = MOST_LEVELS + 1 };

struct transfer {
    uint64_t kind; /* plus one, so that 0 is none */
    struct bill bill;
    double link_seconds;
};

struct pricer {
    struct pricing *pricing;
    const struct network *network;
    const int *seats;
    int ranks;
    const struct tariff *tariff;
    double *loads; /* of the transfer being listed: bytes by link, and messages by rank */
    int *handled;
    struct transfer *listed, known[KNOWN_KINDS];
    bool unsettled, is_new;
    int level;
    struct {
        int level;
        double done;
    } open[MOST_OPEN];
    int open_count;
};

static void message(void *owner, int from, int to, int64_t bytes)
{
    struct pricer *const it = owner;
    const struct tariff *const tariff = it->tariff;
    const int64_t packets =
        tariff->packet_payload > 0 ? divide_up(bytes, tariff->packet_payload) : 0;
    const double framed = (double)(bytes + packets * tariff->packet_header);
    const int destination = it->seats[to];
    int hops = 0;
    for (int at = it->seats[from]; at != destination; hops++) {
        const int link = network_next(it->network, at, destination);
        it->loads[link] += framed;
        at = link_end(it->network, link);
    }
    it->handled[from]++;
    it->handled[to]++;
    struct bill *const bill = &it->listed->bill;
    bill->messages++;
    bill->bytes += (double)bytes;
    bill->hops += hops;
    bill->most_hops = (int)larger(bill->most_hops, hops);
}

static void price_listed(struct pricer *it)
{
    struct transfer *const transfer = it->listed;
    int most_handled = 0;
    for (int link = 0; link < 2 * it->network->cable_count; link++) {
        transfer->link_seconds =
            fmax(transfer->link_seconds, it->loads[link] / it->network->cables[link / 2].rate);
        if (it->pricing->link_bytes != NULL)
            it->pricing->link_bytes[link] += it->loads[link];
        it->loads[link] = 0;
    }
    for (int rank = 0; rank < it->ranks; rank++) {
        most_handled = (int)larger(most_handled, it->handled[rank]);
        it->handled[rank] = 0;
    }
    transfer->bill.exchange_seconds = most_handled * it->tariff->message_seconds;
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
    struct pricing *const pricing = it->pricing;
    struct bill *const bill = &pricing->bills[it->level];
    bill->exchange_seconds += transfer->bill.exchange_seconds;
    bill->messages += transfer->bill.messages;
    bill->bytes += transfer->bill.bytes;
    bill->hops += transfer->bill.hops;
    bill->most_hops = (int)larger(bill->most_hops, transfer->bill.most_hops);
    for (int i = 0; i < it->open_count; i++)
        it->open[i].done += it->open[i].done > pricing->seconds ? transfer->link_seconds : 0;
    it->open[it->open_count].level = it->level;
    it->open[it->open_count++].done =
        pricing->seconds + fmax(transfer->link_seconds, transfer->bill.exchange_seconds) +
        transfer->bill.most_hops * it->tariff->link_seconds;
    pricing->seconds += transfer->bill.exchange_seconds;
}

static bool start(void *owner, int level, uint64_t kind)
{
    struct pricer *const it = owner;
    settle(it);
    it->pricing->levels = (int)larger(it->pricing->levels, level + 1);
    it->level = level;
    it->unsettled = true;
    it->listed = &it->known[kind % KNOWN_KINDS];
    it->is_new = it->listed->kind != kind + 1 || it->pricing->link_bytes != NULL;
    if (it->is_new)
        *it->listed = (struct transfer){.kind = kind + 1};
    return it->is_new;
}

static void finish(void *owner)
{
    struct pricer *const it = owner;
    settle(it);
    it->open_count--;
    const double wait = fmax(0, it->open[it->open_count].done - it->pricing->seconds);
    it->pricing->bills[it->open[it->open_count].level].wait_seconds += wait;
    it->pricing->seconds += wait;
}

static void compute(void *owner, int level, double work)
{
    struct pricer *const it = owner;
    settle(it);
    it->pricing->levels = (int)larger(it->pricing->levels, level + 1);
    it->pricing->work += work;
    it->pricing->bills[level].compute_seconds += work * it->tariff->work_seconds;
    it->pricing->seconds += work * it->tariff->work_seconds;
}

void price_plan(struct pricing *pricing, const struct network *network, const int *seats, int ranks,
                const struct tariff *tariff, plan_writer *write, const void *subject)
{
    struct pricer *const it = allocate(1, sizeof *it);
    *pricing = (struct pricing){.link_bytes = pricing->link_bytes};
    it->pricing = pricing;
    it->network = network;
    it->seats = seats;
    it->ranks = ranks;
    it->tariff = tariff;
    it->loads = allocate(INT64_C(2) * network->cable_count, sizeof *it->loads);
    it->handled = allocate(ranks, sizeof *it->handled);
    write(subject, seats, &(struct plan_reader){start, message, finish, compute, it});
    free(it->loads);
    free(it->handled);
    free(it);
}
