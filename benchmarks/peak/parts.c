#include "benchmarks/peak/peak.h"

#include "benchmarks/findings.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/machine/domains.h"

#include <math.h>
#include <stdlib.h>

#define MIN_PEER_NODES 3
#define MIN_PEER_PARTS 2

enum scope { SCOPE_NODE, SCOPE_NUMA, SCOPE_CORE };
const char *const SCOPES[] = {"node", "numa", "core", NULL};
static const char *const PART_NAMES[] = {"node", "memory domain", "core"};

/* Two parts are peers if they are of one kind and run equally many ranks. */
struct part {
    int node, number, ranks;
    int kind;    /* of a core; or below 0 for a memory domain without cores, by its order of size */
    int on_node; /* how many parts the node has, where that is known */
    double seconds;    /* of its slowest rank, for one unit of work */
    double peers_rate; /* the median, or 0 if it has too few peers */
};

static enum scope scope_of(const struct context *context)
{
    return (enum scope)param_choice(context->params, "scope", SCOPES);
}

bool parts_hold_rank(const struct context *context, struct error *error)
{
    return scope_of(context) == SCOPE_NODE || context->binding->numa >= 0 ||
           FAIL(error,
                "scope=%s needs each rank within one memory domain: use fewer threads, or another "
                "bind",
                SCOPES[scope_of(context)]);
}

static double rate_of(const struct part *part)
{
    return part->ranks / part->seconds;
}

static int by_place(const void *left, const void *right)
{
    const struct part *const a = left;
    const struct part *const b = right;
    return a->node != b->node ? a->node - b->node : a->number - b->number;
}

static int by_kind(const struct part *a, const struct part *b)
{
    return a->ranks != b->ranks ? a->ranks - b->ranks : a->kind - b->kind;
}

static int by_kind_then_rate(const void *left, const void *right)
{
    const int order = by_kind(left, right);
    return order != 0 ? order : (rate_of(left) > rate_of(right)) - (rate_of(left) < rate_of(right));
}

/* Turns a list of ranks' loops into one of parts, and returns its length. */
static int merge_ranks(struct part *parts, int ranks)
{
    qsort(parts, (size_t)ranks, sizeof *parts, by_place);
    int count = 0;
    for (int i = 0; i < ranks; i++) {
        struct part *const last = &parts[count > 0 ? count - 1 : 0];
        if (parts[i].ranks == 0)
            continue;
        if (count == 0 || by_place(last, &parts[i]) != 0) {
            parts[count++] = parts[i];
        } else {
            last->ranks++;
            last->seconds = fmax(last->seconds, parts[i].seconds);
        }
    }
    return count;
}

/* Of two in the middle it takes the faster, so that the slower of two parts can stand out. */
static void find_medians(struct part *parts, int count, int min_peers)
{
    qsort(parts, (size_t)count, sizeof *parts, by_kind_then_rate);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && by_kind(&parts[first], &parts[end]) == 0)
            end++;
        for (int i = first; end - first >= min_peers && i < end; i++)
            parts[i].peers_rate = rate_of(&parts[(first + end) / 2]);
    }
    qsort(parts, (size_t)count, sizeof *parts, by_place);
}

/* The parts are in the order of their nodes. */
static void record_rates(const struct context *context, const struct part *parts, int count,
                         struct findings *findings)
{
    struct details *const details = &findings->details;
    json_t *const coreless = json_array();
    for (const struct part *part = parts; part < parts + count;) {
        const int node = part->node;
        struct host_parts of_host = {.host = context->node_names[node].text};
        double rate = 0;
        for (; part < parts + count && part->node == node; part++) {
            if (part->kind < 0) {
                json_array_append_new(coreless,
                                      json_pack("{s:s, s:i, s:f}", "host", of_host.host, "domain",
                                                part->number, "rate", rate_of(part)));
                continue;
            }
            APPEND(findings->arena, &of_host.rates, rate_of(part));
            rate += rate_of(part);
        }
        APPEND(findings->arena, &details->nodes, (struct named_number){of_host.host, rate});
        if (scope_of(context) != SCOPE_NODE) {
            APPEND(findings->arena, &details->parts, of_host);
            details->part_name = PART_NAMES[scope_of(context)];
        }
    }
    if (json_array_size(coreless) > 0)
        detail_set(findings, "domains_without_cores", coreless);
    else
        json_decref(coreless);
}

/* Returns a part of the first node that has parts on which no rank ran, or NULL. */
static const struct part *find_unmeasured(const struct part *parts, int count)
{
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && parts[end].node == parts[first].node)
            end++;
        if (end - first < parts[first].on_node)
            return &parts[first];
    }
    return NULL;
}

static void accuse(const struct context *context, const struct part *part, const char *unit,
                   struct findings *findings)
{
    const char *const host = context->node_names[part->node].text;
    const char *const kind = PART_NAMES[scope_of(context)];
    const char *const name = scope_of(context) == SCOPE_NODE
                                 ? NULL
                                 : arena_format(findings->arena, "%s %d", kind, part->number);
    const char *const text = arena_format(
        findings->arena, "the node %s is at fault: %s%s reaches %s, %s of the median %s's %s", host,
        name == NULL ? "it" : "its ", name == NULL ? "" : name,
        format_rate(rate_of(part), unit).text,
        format_percent(100 * rate_of(part) / part->peers_rate, 0).text, kind,
        format_rate(part->peers_rate, unit).text);
    outliers_add(findings,
                 (struct fault){name == NULL ? FAULT_NODE : FAULT_PART, TEXTS(host), name, text},
                 true);
}

static void judge(const struct context *context, struct part *parts, int count, const char *unit,
                  struct findings *findings)
{
    const enum scope scope = scope_of(context);
    const bool is_testbed = context->team->testbed != NULL;
    if (!is_testbed)
        find_medians(parts, count, scope == SCOPE_NODE ? MIN_PEER_NODES : MIN_PEER_PARTS);
    int unjudged = 0;
    const struct part *alone = NULL;
    for (const struct part *part = parts; part < parts + count; part++) {
        unjudged += part->peers_rate == 0;
        alone = alone == NULL && part->peers_rate == 0 ? part : alone;
        if (rate_of(part) < outlier_share(context->params) * part->peers_rate)
            accuse(context, part, unit, findings);
    }
    const struct part *const lacking = find_unmeasured(parts, count);
    if (lacking != NULL && !is_testbed)
        findings_warn(
            findings, WARNING_NOT_JUDGED,
            "some of its memory domains are not judged: no rank measured some of the %d on %s",
            lacking->on_node, context->node_names[lacking->node].text);
    if (alone == NULL || (scope == SCOPE_NODE && !outliers_fail_run(context->params)))
        return;
    const char *const which =
        unjudged == count || scope == SCOPE_NODE
            ? ""
            : arena_format(findings->arena, ", such as %s %d of %s%s", PART_NAMES[scope],
                           alone->number, context->node_names[alone->node].text,
                           alone->kind < 0 ? ", which has no cores" : "");
    findings_warn(findings, WARNING_NOT_JUDGED, "%s %ss are not judged%s: %s",
                  unjudged < count ? "some of its" : "its", PART_NAMES[scope], which,
                  is_testbed ? "a testbed's share one machine"
                  : scope == SCOPE_NODE
                      ? "a median needs three with equally many ranks"
                      : "each needs another of its kind, with equally many ranks");
}

/* A few cores neither fill a node's memory channels nor show that its other cores are sound. Half
 * are enough, since sites keep some for the system. */
static void doubt_part_of_node(const struct context *context, struct findings *findings)
{
    if (!outliers_fail_run(context->params) || context->team->testbed != NULL ||
        context->machine == NULL || param_is(context->params, "kind", "latency"))
        return;
    const int busy = context->members_on_host * context->threads;
    const int cores = machine_all_cores(context->machine);
    if (2 * busy < cores)
        findings_warn(findings, WARNING_NOT_JUDGED,
                      "it ran on %d of a node's %d cores, which does not test the node: ask for "
                      "whole nodes, with --exclusive or --cores %d",
                      busy, cores, cores);
}

void parts_judge(const struct context *context, const struct peak_loops *loops,
                 const struct work *work, const struct timings *timings, struct findings *findings)
{
    const enum scope scope = scope_of(context);
    const double amount = work->amount / team_size(context->team);
    const int numbers[] = {
        [SCOPE_NUMA] = context->binding->numa, [SCOPE_CORE] = context->binding->first_processor};
    struct part own[1 + MAX_CORELESS] = {
        {.node = context->node,
         .number = numbers[scope],
         .kind = scope == SCOPE_CORE ? (int)larger(0, context->binding->core_kind) : 0,
         .ranks = 1,
         .seconds = timings->own / amount}};
    if (scope == SCOPE_NUMA)
        own->on_node =
            domain_count(context->machine, param_is(context->params, "kind", "flops") ||
                                               param_is(context->params, "memory", "remote"));
    for (int i = 0; i < loops->coreless_count; i++) {
        own[1 + i] = own[0];
        own[1 + i].number = loops->coreless[i].domain;
        own[1 + i].kind =
            -(int)lround(log2(domain_total_bytes(context->machine, own[1 + i].number)));
        own[1 + i].seconds = timings->own_probes[loops->first_probe + i] / amount;
    }
    const int each = 1 + (int)team_max(context->team, loops->coreless_count);
    struct part *const parts = team_collect(context->team, own, each * (int)sizeof *own);
    outliers_begin(findings);
    if (parts == NULL)
        return;
    const int count = merge_ranks(parts, each * team_size(context->team));
    record_rates(context, parts, count, findings);
    doubt_part_of_node(context, findings);
    judge(context, parts, count, work->unit, findings);
    free(parts);
}
