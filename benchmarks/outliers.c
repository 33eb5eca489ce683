#include "benchmarks/outliers.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "harness/analysis/statistics.h"

#include <stdlib.h>
#include <string.h>

#define MIN_JUDGED 3
#define MAX_FAULTS 4096

double median_of(const double *values, int64_t count)
{
    double *const sorted =
        memcpy(allocate(count, sizeof *sorted), values, (size_t)count * sizeof *sorted);
    const double median = spread_of(sorted, count).median;
    free(sorted);
    return median;
}

double outlier_share(const json_t *params)
{
    return 1 - param_number(params, "tolerance") / 100;
}

void outliers_begin(struct findings *findings)
{
    json_object_set_new(findings->checks, "outliers", json_array());
    json_object_set_new(findings->details, "faults", json_array());
}

void outliers_add(struct findings *findings, const char *host, const char *other, bool named,
                  json_t *text)
{
    json_t *const faults = json_object_get(findings->details, "faults");
    if (json_array_size(faults) < MAX_FAULTS)
        json_array_append_new(faults, json_pack("{s:s, s:[s, s*], s:O}", "kind",
                                                other != NULL ? "path" : "node", "hosts", host,
                                                other, "text", text));
    json_decref(text);
    for (int end = 0; named && end < (other != NULL ? 2 : 1); end++)
        texts_add_once(json_object_get(findings->checks, "outliers"), "%s",
                       end == 0 ? host : other);
}

void outliers_of_nodes(const struct context *context, double amount, const char *unit,
                       double seconds, struct findings *findings)
{
    const int nodes = context->nodes;
    double *const rates = allocate(nodes, sizeof *rates);
    rates[context->node] = seconds / (amount * context->members_on_node);

    team_reduce(context->team, rates, nodes, MPI_MAX);
    json_t *const figures = json_object();
    for (int node = 0; node < nodes; node++) {
        rates[node] = 1 / rates[node];
        json_object_set_new(figures, context->node_names[node].text, json_real(rates[node]));
    }
    json_object_set_new(findings->details, "nodes", figures);
    outliers_begin(findings);
    const bool judged = nodes >= MIN_JUDGED && context->team->testbed == NULL;
    if (!judged && param_is(context->params, "outliers", "fail"))
        texts_add_once(findings->warnings, "its nodes are not judged: %s",
                       nodes < MIN_JUDGED ? "a median needs three"
                                          : "a testbed's share one machine");
    const double median = median_of(rates, nodes);
    for (int node = 0; judged && node < nodes; node++) {
        const char *const host = context->node_names[node].text;
        if (rates[node] < outlier_share(context->params) * median)
            outliers_add(
                findings, host, NULL, true,
                json_sprintf("the node %s is at fault: it reaches %s, and the median node %s", host,
                             format_rate(rates[node], unit).text, format_rate(median, unit).text));
    }
    free(rates);
}
