#include "harness/records/faults.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/api/outliers.h"

#include <stdlib.h>
#include <string.h>

#define MAX_REPORTED 8

/* What must be the same for a fault to have repeated: its hosts, in either order, and its part. The
 * caller frees the text. */
static char *identity_of(const json_t *fault)
{
    const char *ends[2];
    for (size_t i = 0; i < 2; i++) {
        const char *const host = json_string_value(json_array_get(entry_get(fault, "hosts"), i));
        ends[i] = host != NULL ? host : "";
    }
    const int first = strcmp(ends[0], ends[1]) > 0;
    return text_format("%s\n%s\n%s", ends[first], ends[!first], entry_text(fault, "part"));
}

static bool names_host(const json_t *named, const json_t *fault)
{
    const char *const host = json_string_value(json_array_get(entry_get(fault, "hosts"), 0));
    return host != NULL && json_object_get(named, host) != NULL;
}

/* Adds a launch's votes to `ballots`, which has a `fault` and its `votes` for each identity. */
static void count_votes(json_t *ballots, const json_t *record)
{
    json_t *const named = json_object();
    size_t index = 0;
    json_t *value = NULL;
    json_array_foreach (entry_get(record, "checks.outliers"), index, value)
        json_object_set(named, json_string_value(value), value);
    json_t *const seen = json_object();
    json_array_foreach (entry_get(record, "details.faults"), index, value) {
        char *const identity = identity_of(value);
        if (json_object_get(seen, identity) == NULL && names_host(named, value)) {
            json_object_set(seen, identity, value);
            if (json_object_get(ballots, identity) == NULL)
                json_object_set_new(ballots, identity, json_pack("{s:O}", "fault", value));
            json_t *const ballot = json_object_get(ballots, identity);
            entry_set_integer(ballot, "votes", entry_integer(ballot, "votes") + 1);
        }
        free(identity);
    }
    json_decref(seen);
    json_decref(named);
}

/* Lists the hosts of the faults, and adds the text of each of the first faults that name a new one.
 */
static json_t *name_hosts(const json_t *faults, json_t *texts)
{
    json_t *const hosts = json_array();
    size_t untold = 0;
    size_t index = 0;
    const json_t *fault = NULL;
    json_array_foreach (faults, index, fault) {
        const size_t before = json_array_size(hosts);
        for (size_t i = 0; json_is_string(json_array_get(entry_get(fault, "hosts"), i)); i++)
            texts_add_once(hosts, "%s",
                           json_string_value(json_array_get(entry_get(fault, "hosts"), i)));
        if (json_array_size(hosts) > before && json_array_size(texts) < MAX_REPORTED)
            texts_add_once(texts, "%s", entry_text(fault, "text"));
        else
            untold += json_array_size(hosts) - before;
    }
    if (untold > 0)
        texts_add_once(texts, "%zu hosts are outliers in all", json_array_size(hosts));
    return hosts;
}

/* A run of the first release has no `must_repeat`, and its only launch decides. */
void faults_settle(json_t *entry, const json_t *records)
{
    if (entry_get(entry, "checks.outliers") == NULL)
        return;
    json_t *const ballots = json_object();
    const int64_t launches = (int64_t)json_array_size(records);
    for (int64_t i = 0; i < launches; i++)
        count_votes(ballots, json_array_get(records, (size_t)i));
    const int64_t needed =
        larger(divide_up(launches, 2), launches > 1 || entry_is_set(entry, "must_repeat") ? 2 : 1);
    json_t *const faults = json_array();
    const char *identity = NULL;
    const json_t *ballot = NULL;
    json_object_foreach (ballots, identity, ballot) {
        if (entry_integer(ballot, "votes") >= needed)
            json_array_append(faults, entry_get(ballot, "fault"));
    }
    const size_t dropped = json_object_size(ballots) - json_array_size(faults);
    if (dropped > 0)
        texts_add_once(entry_get(entry, "warnings"),
                       "%zu suspected fault%s %s, so no host is named for %s", dropped,
                       dropped > 1 ? "s" : "",
                       launches > 1 ? "did not repeat in other launches" : "had no second launch",
                       dropped > 1 ? "them" : "it");
    json_t *const texts = json_array();
    json_object_set_new(entry_get(entry, "checks"), "outliers", name_hosts(faults, texts));
    json_object_set_new(entry, "faults", faults);
    json_array_extend(entry_get(entry, outliers_fail_run(entry_get(entry, "params"))
                                           ? "missed_floors"
                                           : "warnings"),
                      texts);
    json_decref(texts);
    json_decref(ballots);
}

char *faults_host_list(const json_t *entries)
{
    json_t *const hosts = json_array();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *const named = entry_get(json_array_get(entries, i), "checks.outliers");
        for (size_t j = 0; j < json_array_size(named); j++)
            texts_add_once(hosts, "%s", json_string_value(json_array_get(named, j)));
    }
    char *const list = text_join(hosts, ",");
    json_decref(hosts);
    return list;
}
