#include "harness/analysis/node_differences.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY_TOLERANCE 0.02 /* firmware keeps slightly different amounts on equal nodes */
#define MAX_NAMED_HOSTS 3

static char *processor_of(const json_t *kind)
{
    return text_format("%s with %.0f cores and %.0f hardware threads",
                       entry_text(kind, "topology.cpu"), entry_number(kind, "topology.cores"),
                       entry_number(kind, "topology.processors"));
}

static char *memory_of(const json_t *kind)
{
    return text_format("%s", format_bytes(entry_number(kind, "memory_bytes")).text);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* The ports' names and order do not count. */
static char *port_rates_of(const json_t *kind)
{
    const json_t *const ports = entry_get(kind, "cards");
    struct short_text *const rates = allocate((int64_t)json_array_size(ports) + 1, sizeof *rates);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(ports); i++) {
        if (entry_is_set(json_array_get(ports, i), "rate"))
            rates[count++] = format_rate(entry_number(json_array_get(ports, i), "rate"), "B/s");
    }
    qsort(rates, count, sizeof *rates, by_text);
    json_t *const texts = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(texts, json_string(rates[i].text));
    char *const text = text_join(texts, " + ");
    json_decref(texts);
    free(rates);
    return text;
}

static const struct property {
    const char *name;
    char *(*describe)(const json_t *kind);
    const char *member; /* where there is no function */
} PROPERTIES[] = {
    {"processor", processor_of, NULL},    {"memory", memory_of, NULL},
    {"kernel", NULL, "kernel"},           {"governor", NULL, "governor"},
    {"huge pages", NULL, "huge_pages"},   {"port rates", port_rates_of, NULL},
    {"MPI library", NULL, "mpi_library"},
};

/* The first kind with about as much memory stands for all such kinds. */
static const json_t *first_with_its_memory(const json_t *kinds, const json_t *kind)
{
    const double bytes = entry_number(kind, "memory_bytes");
    size_t index = 0;
    while (fabs(entry_number(json_array_get(kinds, index), "memory_bytes") - bytes) >
           fmax(GIBI, MEMORY_TOLERANCE * bytes))
        index++;
    return json_array_get(kinds, index);
}

static json_t *hosts_by_value(const json_t *kinds, const struct property *property)
{
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *kind = NULL;
    json_array_foreach (kinds, index, kind) {
        char *const text = property->describe == NULL
                               ? text_format("%s", entry_text(kind, property->member))
                               : property->describe(property->describe == memory_of
                                                        ? first_with_its_memory(kinds, kind)
                                                        : kind);
        const char *const value = *text != '\0' ? text : "none";
        if (json_object_get(groups, value) == NULL)
            json_object_set_new(groups, value, json_array());
        json_array_extend(json_object_get(groups, value), entry_get(kind, "hosts"));
        free(text);
    }
    return groups;
}

static json_t *difference(const char *name, const json_t *groups, const char *usual,
                          const char *value)
{
    json_t *const hosts = json_object_get(groups, value);
    json_t *const named = json_array();
    for (size_t i = 0; i < json_array_size(hosts) && i < MAX_NAMED_HOSTS; i++)
        json_array_append(named, json_array_get(hosts, i));
    if (json_array_size(hosts) > MAX_NAMED_HOSTS)
        texts_add_once(named, "%zu more", json_array_size(hosts) - MAX_NAMED_HOSTS);
    char *const list = text_join(named, ", ");
    json_t *const text = json_sprintf("%s: %s on %s, against %s on %zu", name, value, list, usual,
                                      json_array_size(json_object_get(groups, usual)));
    free(list);
    json_decref(named);
    return json_pack("{s:s, s:s, s:s, s:O, s:o}", "name", name, "usual", usual, "value", value,
                     "hosts", hosts, "text", text);
}

json_t *node_differences_of(const json_t *run)
{
    json_t *const differences = json_array();
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++) {
        json_t *const groups = hosts_by_value(entry_get(run, "node_kinds"), &PROPERTIES[i]);
        const char *usual = NULL;
        const char *value = NULL;
        const json_t *hosts = NULL;
        json_object_foreach (groups, value, hosts) {
            if (usual == NULL ||
                json_array_size(hosts) > json_array_size(json_object_get(groups, usual)))
                usual = value;
        }
        json_object_foreach (groups, value, hosts) {
            if (value != usual)
                json_array_append_new(differences,
                                      difference(PROPERTIES[i].name, groups, usual, value));
        }
        json_decref(groups);
    }
    return differences;
}
