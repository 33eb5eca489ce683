/* The key `slow`, and a testbed's several cards for each node. */
#include "harness/network/naming.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

#define USUAL_PERCENT 50

struct slow_part {
    int64_t node, card, percent; /* `card` is -1 for all of the node's */
};

static bool take_part(const char **text, struct slow_part *part, struct error *error)
{
    *part = (struct slow_part){.card = -1, .percent = USUAL_PERCENT};
    if (!take_number(text, &part->node) ||
        (take_word(text, ":") && !take_number(text, &part->card)) ||
        (take_word(text, "@") && !take_number(text, &part->percent)) ||
        (**text != '\0' && **text != '+'))
        return FAIL(error,
                    "write what is slow like 2, 5@20 or 3:1@20, joined by +: a node's number, its "
                    "card after a colon, and the percent of its rate that is left after an @");
    return (part->percent >= 1 && part->percent <= 99) ||
           FAIL(error, "after an @ comes the percent of the rate that is left, from 1 to 99");
}

/* `shares` is by node and card, and 0 where nothing is slow. */
static bool mark_part(const struct network *network, struct slow_part part, double *shares,
                      struct error *error)
{
    if (part.node >= network->nodes)
        return FAIL(error, "slow=%lld names no node: the network has %d, numbered from 0",
                    (long long)part.node, network->nodes);
    if (part.card >= network->cards)
        return FAIL(error, "slow=%lld:%lld names no card: each node has cards=%d, numbered from 0",
                    (long long)part.node, (long long)part.card, network->cards);
    for (int card = 0; card < network->cards; card++) {
        double *const share = &shares[part.node * network->cards + card];
        if (part.card >= 0 && part.card != card)
            continue;
        if (*share > 0)
            return FAIL(error, "slow names node %lld twice", (long long)part.node);
        *share = (double)part.percent / 100;
    }
    return true;
}

/* Without a network, only the form is checked. */
static bool read_parts(const struct network *network, const char *text, double *shares,
                       struct error *error)
{
    do {
        struct slow_part part;
        if (!take_part(&text, &part, error) ||
            (network != NULL && !mark_part(network, part, shares, error)))
            return false;
    } while (take_word(&text, "+"));
    return true;
}

bool slowdown_is_valid(const char *slow, struct error *error)
{
    return read_parts(NULL, slow, NULL, error);
}

/* A cable between two slow nodes runs at the rate of the slower. */
static void set_rates(struct network *network, const double *shares)
{
    network->card_rates = allocate((int64_t)network->cable_count * network->cards, sizeof(double));
    for (int i = 0; i < network->cable_count; i++) {
        struct cable *const cable = &network->cables[i];
        double *const rates = &network->card_rates[(int64_t)i * network->cards];
        for (int card = 0; card < network->cards; card++) {
            rates[card] = cable->rate;
            for (int end = 0; end < 2; end++) {
                const double share = cable->ends[end] < network->nodes
                                         ? shares[cable->ends[end] * network->cards + card]
                                         : 0;
                rates[card] = share > 0 ? fmin(rates[card], share * cable->rate) : rates[card];
            }
        }
        cable->rate = rates[0];
    }
}

bool slowdown_apply(struct network *network, int64_t cards, const char *slow, struct error *error)
{
    network->cards = (int)larger(1, cards);
    if (network->cards > 1 && network_port_count(network, 0) > 1)
        return FAIL(error, "cards needs a network whose nodes have one port, such as a crossbar");
    if (slow == NULL)
        return true;
    double *const shares = allocate((int64_t)network->nodes * network->cards, sizeof *shares);
    const bool good = read_parts(network, slow, shares, error);
    if (good)
        set_rates(network, shares);
    free(shares);
    return good;
}
