#include "harness/analysis/node_differences.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY_TOLERANCE 0.02 /* firmware keeps slightly different amounts on equal nodes */
#define MAX_NAMED_HOSTS 3

static const struct codec_field DIFFERENCE_FIELDS[] = {
    {FIELD(struct node_difference, name)},  {FIELD(struct node_difference, usual)},
    {FIELD(struct node_difference, value)}, {FIELD(struct node_difference, hosts)},
    {FIELD(struct node_difference, text)},  {0}};
const struct codec NODE_DIFFERENCES_CODEC =
    LIST_CODEC(CODEC(STRUCT_CODEC(struct node_difference, DIFFERENCE_FIELDS)));

/* The first kind with about as much memory stands for all such kinds. */
static const char *memory_of(struct arena *arena, struct node_kinds kinds,
                             const struct node_kind *kind)
{
    const double bytes = (double)kind->memory_bytes;
    const struct node_kind *first = kinds.items;
    while (fabs((double)first->memory_bytes - bytes) > fmax(GIBI, MEMORY_TOLERANCE * bytes))
        first++;
    return arena_text(arena, format_bytes((double)first->memory_bytes).text);
}

static double bandwidth_of(const struct node_kind *kind)
{
    double sum = 0;
    FOR_EACH (const struct host_port, port, kind->cards)
        sum += port->kind != PORT_VIRTUAL ? port->rate : 0;
    return sum;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The ports' names and order do not count as a difference. */
static const char *port_rates_of(struct arena *arena, const struct node_kind *kind, bool with_names)
{
    struct texts rates = {0};
    FOR_EACH (const struct host_port, port, kind->cards) {
        if (port->rate > 0)
            texts_add(arena, &rates, "%s%s%s", with_names ? text_or_empty(port->name) : "",
                      with_names ? " at " : "", format_rate(port->rate, "B/s").text);
    }
    if (rates.count > 1)
        qsort(rates.items, (size_t)rates.count, sizeof *rates.items, by_text);
    return texts_join(arena, rates, " + ");
}

#define PROPERTIES 7

struct properties {
    struct node_difference items[PROPERTIES];
};

static struct properties properties_of(struct arena *arena, struct node_kinds kinds,
                                       const struct node_kind *kind)
{
    const struct node_topology *const topology = &kind->topology;
    return (struct properties){
        {{"processor",
          .value =
              arena_format(arena, "%s with %d cores and %d hardware threads",
                           text_or_empty(topology->cpu), topology->cores, topology->processors),
          .amount = topology->cores},
         {"memory", .value = memory_of(arena, kinds, kind), .amount = (double)kind->memory_bytes},
         {"kernel", .value = kind->kernel},
         {"governor", .value = kind->governor},
         {"huge pages", .value = kind->huge_pages},
         {"port rates", .value = port_rates_of(arena, kind, false),
          .shown = port_rates_of(arena, kind, true), .amount = bandwidth_of(kind)},
         {"MPI library", .value = kind->mpi_library}}};
}

static const char *sentence_of(struct arena *arena, const struct node_difference *other,
                               const struct node_difference *usual)
{
    struct texts named = {.items = other->hosts.items,
                          .count = smaller(other->hosts.count, MAX_NAMED_HOSTS)};
    if (other->hosts.count > MAX_NAMED_HOSTS)
        texts_add(arena, &named, "%lld more", (long long)other->hosts.count - MAX_NAMED_HOSTS);
    return arena_format(arena, "%s: %s on %s, against %s on %lld", other->name, other->shown,
                        texts_join(arena, named, ", "), usual->shown,
                        (long long)usual->hosts.count);
}

/* `groups` has the hosts of each value of one property. */
static void add_minorities(struct arena *arena, struct node_differences *differences,
                           struct node_differences groups)
{
    const struct node_difference *usual = groups.items;
    FOR_EACH (const struct node_difference, group, groups) {
        if (group->hosts.count > usual->hosts.count ||
            (group->hosts.count == usual->hosts.count && group->amount > usual->amount))
            usual = group;
    }
    FOR_EACH (struct node_difference, group, groups) {
        group->usual = usual->value;
        group->text = sentence_of(arena, group, usual);
        group->falls_short = group->amount < usual->amount;
        if (group != usual)
            APPEND(arena, differences, *group);
    }
}

struct node_differences node_differences_of(struct arena *arena, struct node_kinds kinds)
{
    struct node_differences groups[PROPERTIES] = {0};
    struct text_index values[PROPERTIES] = {0};
    FOR_EACH (const struct node_kind, kind, kinds) {
        const struct properties properties = properties_of(arena, kinds, kind);
        for (int i = 0; i < PROPERTIES; i++) {
            struct node_difference it = properties.items[i];
            it.value = *text_or_empty(it.value) != '\0' ? it.value : "none";
            it.shown = *text_or_empty(it.shown) != '\0' ? it.shown : it.value;
            const int64_t place = index_add(arena, &values[i], it.value);
            if (place == groups[i].count)
                APPEND(arena, &groups[i], it);
            texts_extend(arena, &groups[i].items[place].hosts, kind->hosts);
        }
    }
    struct node_differences differences = {0};
    for (int i = 0; i < PROPERTIES; i++)
        add_minorities(arena, &differences, groups[i]);
    return differences;
}
