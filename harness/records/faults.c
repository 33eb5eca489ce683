#include "harness/records/faults.h"

#include "common/entry.h"
#include "common/text.h"
#include "harness/api/outliers.h"

#define MAX_REPORTED 8

/* Adds the text of each fault that names a host of which nothing has been reported yet. */
static void add_texts(json_t *texts, const json_t *faults, json_t *unreported)
{
    size_t index = 0;
    const json_t *fault = NULL;
    json_array_foreach (faults, index, fault) {
        const json_t *const hosts = entry_get(fault, "hosts");
        bool is_new = false;
        for (size_t i = 0; i < json_array_size(hosts); i++)
            is_new |= json_object_del(unreported, json_string_value(json_array_get(hosts, i))) == 0;
        if (is_new && json_array_size(texts) < MAX_REPORTED)
            texts_add_once(texts, "%s", entry_text(fault, "text"));
    }
}

void faults_settle(json_t *entry, const json_t *records)
{
    if (entry_get(entry, "checks.outliers") == NULL)
        return;
    json_t *const votes = json_object();
    size_t index = 0;
    const json_t *record = NULL;
    json_array_foreach (records, index, record) {
        const json_t *const hosts = entry_get(record, "checks.outliers");
        for (size_t i = 0; i < json_array_size(hosts); i++) {
            const char *const host = json_string_value(json_array_get(hosts, i));
            entry_set_integer(votes, host, entry_integer(votes, host) + 1);
        }
    }
    json_t *const named = json_array();
    json_t *const unreported = json_object();
    const char *host = NULL;
    json_t *count = NULL;
    json_object_foreach (votes, host, count) {
        if (2 * (size_t)json_integer_value(count) < json_array_size(records))
            continue;
        json_array_append_new(named, json_string(host));
        json_object_set(unreported, host, count);
    }
    json_t *const texts = json_array();
    json_array_foreach (records, index, record)
        add_texts(texts, entry_get(record, "details.faults"), unreported);
    if (json_array_size(texts) == MAX_REPORTED ||
        (json_array_size(texts) == 0 && json_array_size(named) > 0))
        texts_add_once(texts, "%zu hosts are outliers in all", json_array_size(named));
    json_array_extend(entry_get(entry, outliers_fail_run(entry_get(entry, "params"))
                                           ? "missed_floors"
                                           : "warnings"),
                      texts);
    json_object_set_new(entry_get(entry, "checks"), "outliers", named);
    json_decref(texts);
    json_decref(unreported);
    json_decref(votes);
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
