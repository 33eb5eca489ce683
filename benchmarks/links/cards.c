#include "benchmarks/links/links.h"

#include "benchmarks/findings.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/machine/ports.h"
#include "kernels/links/rounds.h"
#include "transports/rdma_cards.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CARD_ROUNDS 5
#define MAX_NAMED_HOSTS 8

struct card_list {
    int count;
    struct card cards[MAX_CARDS];
    bool is_refused; /* they are RDMA cards that libfabric cannot open */
    struct error refusal;
};

/* The RDMA cards, or on a node without any, the interfaces that have an address. */
static void list_own_cards(struct arena *arena, struct card_list *list)
{
    list->count = rdma_cards_up(list->cards);
    if (list->count > 0) {
        list->is_refused = !fabric_list_cards(list->cards, &list->count, &list->refusal);
        return;
    }
    const struct host_ports ports = ports_list(arena, "");
    FOR_EACH (const struct host_port, port, ports) {
        struct error ignored;
        if (list->count == MAX_CARDS || port->kind == PORT_LOOPBACK ||
            !socket_host_of_interface(port->name, &(struct address){0}, &ignored))
            continue;
        struct card *const card = &list->cards[list->count++];
        snprintf(card->name, sizeof card->name, "%s", port->name);
        snprintf(card->transport, sizeof card->transport, "tcp");
        ports_pci_address("", card->name, card->device, sizeof card->device);
    }
}

/* Collective: the list of a node that has as many cards as the median node, and can open them if
 * that node can. */
static void find_usual_cards(const struct group *group, const struct card_list *own,
                             struct card_list *usual)
{
    double *const counts = allocate(group->size, sizeof *counts);
    group_gather(group, &(double){own->count - 0.5 * own->is_refused}, sizeof *counts, counts);
    const double median = median_of(counts, group->size);
    int root = -1;
    for (int rank = 0; rank < group->size; rank++) {
        if (counts[rank] >= median && (root < 0 || counts[rank] < counts[root]))
            root = rank;
    }
    free(counts);
    *usual = *own;
    group_broadcast(group, usual, sizeof *usual, root);
}

static const struct card *card_named(const struct card_list *list, const char *name)
{
    for (int i = 0; i < list->count; i++) {
        if (strcmp(list->cards[i].name, name) == 0)
            return &list->cards[i];
    }
    return NULL;
}

/* The card with the same name. Where nodes name their cards differently, those that are left over
 * are paired in order. NULL if there is none. */
static const struct card *counterpart(const struct card_list *own, const struct card_list *usual,
                                      int index)
{
    const struct card *const named = card_named(own, usual->cards[index].name);
    int earlier = 0;
    for (int i = 0; i < index; i++)
        earlier += card_named(own, usual->cards[i].name) == NULL;
    for (const struct card *card = own->cards; named == NULL && card < own->cards + own->count;
         card++) {
        if (card_named(usual, card->name) == NULL &&
            strcmp(card->transport, usual->cards[index].transport) == 0 && earlier-- == 0)
            return card;
    }
    return named;
}

static const char *accusation(struct arena *arena, const char *host, const char *card,
                              bool is_present, double rate, double median)
{
    if (!is_present)
        return arena_format(
            arena, "the node %s is at fault: it has no card %s that is up, and most nodes have one",
            host, card);
    if (rate == DEAD_RATE)
        return arena_format(arena,
                            "the node %s is at fault: its card %s carries nothing, and the median "
                            "node's reaches %s",
                            host, card, format_rate(median, "B/s").text);
    return arena_format(
        arena, "the node %s is at fault: its card %s reaches %s, %s of the median node's %s", host,
        card, format_rate(rate, "B/s").text, format_percent(100 * rate / median, 0).text,
        format_rate(median, "B/s").text);
}

/* Whether a node has the card, and the processor from which it tested it. */
struct card_use {
    bool has_card;
    int processor;
};

static void judge_card(const struct context *context, const struct card *card,
                       const struct links_survey *survey, const struct card_use *uses,
                       struct findings *findings)
{
    const double median = survey->retest.median_rate;
    struct arena *const arena = findings->arena;
    struct texts lacking = {0};
    for (int node = 0; node < context->nodes; node++) {
        if (!uses[node].has_card && lacking.count < MAX_NAMED_HOSTS)
            texts_add(arena, &lacking, "%s", context->node_names[node].text);
    }
    if (lacking.count > 0 && (median == DEAD_RATE || context->nodes < MIN_JUDGED_NODES))
        findings_warn(findings, WARNING_NOT_JUDGED,
                      "the card %s is not judged: it is down or missing on %s", card->name,
                      texts_join(arena, lacking, ", "));
    else if (median == DEAD_RATE)
        findings_warn(findings, WARNING_NOT_JUDGED,
                      "the card %s is not judged: most nodes do not reach each other through it",
                      card->name);
    if (median == DEAD_RATE)
        return;
    bool *const blamed = arena_allocate(arena, context->nodes, sizeof *blamed);
    const double *const rates = arena_adopt(arena, map_node_rates(&survey->map));
    const char *const part = arena_format(arena, "card %s", card->name);
    struct card_rates result = {arena_text(arena, card->name), arena_text(arena, card->transport),
                                .median_rate = median};
    json_t *const processors = json_object();
    if (context->nodes >= MIN_JUDGED_NODES)
        map_blame_nodes(&survey->map, blamed);
    for (int node = 0; node < context->nodes; node++) {
        const char *const host = context->node_names[node].text;
        APPEND(arena, &result.nodes,
               (struct named_number){host, rates[node] > DEAD_RATE ? floor(rates[node]) : 0});
        json_object_set_new(processors, host, json_integer(uses[node].processor));
        if (blamed[node])
            outliers_add(findings,
                         (struct fault){FAULT_PART, TEXTS(host), part,
                                        accusation(arena, host, card->name, uses[node].has_card,
                                                   rates[node], median)},
                         true);
    }
    result.cpus = carry(arena, processors);
    APPEND(arena, &findings->details.cards, result);
}

/* The buffer is a new one, so that its pages lie near the card too. */
static void test_card(const struct context *context, const struct machine *machine,
                      struct path_probe *probe, const struct card *own, const struct card *usual,
                      struct findings *findings)
{
    struct team *const team = context->team;
    const int near = own != NULL ? binding_move_near(machine, own->device) : -1;
    struct card_port port;
    struct path_probe through_card = {.team = team, .bytes = probe->bytes, .port = &port};
    struct error error;
    if (!pages_map(&through_card.buffer, probe->bytes, &error))
        team_abort(team, error.text);
    card_port_open(&port, team, own);
    const struct links_survey survey =
        survey_links(&through_card, (int)smaller(CARD_ROUNDS, rounds_of(context->nodes)),
                     outlier_share(context->params));
    const struct card_use use = {own != NULL, near >= 0 ? near : sched_getcpu()};
    struct card_use *const uses = team_collect(team, &use, sizeof use);
    if (survey.map.paths != NULL)
        judge_card(context, usual, &survey, uses, findings);
    probe->wrong_messages += through_card.wrong_messages;
    free(uses);
    free(survey.map.paths);
    card_port_close(&port);
    pages_unmap(&through_card.buffer);
}

void cards_survey(const struct context *context, struct path_probe *probe,
                  struct findings *findings)
{
    struct team *const team = context->team;
    if (team->simulated || (team->host_count == 1 && team->testbed == NULL))
        return;
    struct card_list own = {0};
    struct card_list usual;
    list_own_cards(findings->arena, &own);
    find_usual_cards(&team->group, &own, &usual);
    if (usual.count < 2)
        return;
    if (usual.is_refused) {
        if (team->group.rank == 0)
            findings_warn(findings, WARNING_NOT_JUDGED, "the RDMA cards are not judged: %s",
                          usual.refusal.text);
        return;
    }
    struct error error;
    struct machine *const machine =
        machine_open(MACHINE_UNPINNED | MACHINE_WITH_DEVICES | MACHINE_AS_BOUND, &error);
    cpu_set_t home[16]; /* room for 16,384 processors */
    if (machine == NULL)
        team_abort(team, error.text);
    sched_getaffinity(0, sizeof home, home);
    /* The list is stored even if no card can be judged. */
    findings->details.cards.items = NEW(findings->arena, struct card_rates, 0);
    for (int i = 0; i < usual.count; i++) {
        test_card(context, machine, probe, counterpart(&own, &usual, i), &usual.cards[i], findings);
        sched_setaffinity(0, sizeof home, home);
    }
    machine_close(machine);
}
