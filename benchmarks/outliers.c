#include "benchmarks/outliers.h"

#include "common/memory.h"

#include "harness/analysis/statistics.h"

#include <stdlib.h>
#include <string.h>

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

static void add_fault(struct findings *findings, json_t *fault)
{
    json_t *const faults = json_object_get(findings->details, "faults");
    if (json_array_size(faults) < MAX_FAULTS)
        json_array_append(faults, fault);
    json_decref(fault);
}

void outliers_add(struct findings *findings, const char *host, const char *other, bool named,
                  json_t *text)
{
    add_fault(findings, json_pack("{s:s, s:[s, s*], s:o}", "kind", other != NULL ? "path" : "node",
                                  "hosts", host, other, "text", text));
    for (int end = 0; named && end < (other != NULL ? 2 : 1); end++)
        texts_add_once(json_object_get(findings->checks, "outliers"), "%s",
                       end == 0 ? host : other);
}

void outliers_add_part(struct findings *findings, const char *kind, const char *host,
                       const char *part, json_t *text)
{
    add_fault(findings, json_pack("{s:s, s:[s], s:s, s:o}", "kind", kind, "hosts", host, "part",
                                  part, "text", text));
    texts_add_once(json_object_get(findings->checks, "outliers"), "%s", host);
}
