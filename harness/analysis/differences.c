#include "harness/analysis/differences.h"

#include "common/numbers.h"
#include "common/quantity.h"

#include <math.h>
#include <string.h>

#define NOTABLE_PEAK_RATIO 1.1

static const struct codec_field DIFFERENCE_FIELDS[] = {
    {FIELD(struct difference, name)},
    {FIELD(struct difference, base)},
    {FIELD_NAMED("new", struct difference, candidate, &TEXT_CODEC)},
    {0}};
const struct codec DIFFERENCES_CODEC =
    LIST_CODEC(CODEC(STRUCT_CODEC(struct difference, DIFFERENCE_FIELDS)));

struct named_texts run_facts(struct arena *arena, const struct run *run)
{
    const bool was_measured = run->imported.count == 0;
    const struct named_text own[] = {
        /* as the workers themselves reported it */
        {"MPI library", run->bindings.count > 0 ? run->bindings.items[0].mpi_library : NULL},
        {"completed", run->completed ? "true" : "false"},
        {"build.version", run->build.version},
        {"build.commit", run->build.commit},
        {"build.modified", run->build.modified ? "true" : "false"},
        {"build.compiler", run->build.compiler},
        {"build.flags", run->build.flags},
        {"launcher", was_measured ? codec_to_text(arena, &TEXTS_CODEC, &run->launcher) : NULL},
        {"modules", run->modules},
        {"host", run->host},
        {"hosts", was_measured ? codec_to_text(arena, &TEXTS_CODEC, &run->hosts) : NULL},
        {"kernel", run->kernel},
        {"governor", run->governor},
        {"huge_pages", run->huge_pages},
        {"topology.cpu", run_topology(run).cpu},
        {"topology.cores",
         run->topology != NULL ? arena_format(arena, "%d", run->topology->cores) : NULL}};
    struct named_texts facts = {.items = (struct named_text *)own, .count = COUNT_OF(own)};
    FOR_EACH (const struct named_text, variable, run->environment)
        APPEND(arena, &facts, *variable);
    codec_copy(&NAMED_TEXTS_CODEC, arena, &facts, &facts);
    return facts;
}

static void note(struct arena *arena, struct differences *differences, const char *name,
                 const char *base, const char *candidate)
{
    const struct difference it = {name, base != NULL ? base : "none",
                                  candidate != NULL ? candidate : "none"};
    if (strcmp(it.base, it.candidate) != 0)
        APPEND(arena, differences, it);
}

struct differences differences_of_facts(struct arena *arena, struct named_texts base,
                                        struct named_texts candidate)
{
    struct differences differences = {0};
    struct text_index names = {0};
    FOR_EACH (const struct named_text, fact, base) {
        index_add(arena, &names, fact->name);
        note(arena, &differences, fact->name, fact->text, named_text(candidate, fact->name));
    }
    FOR_EACH (const struct named_text, fact, candidate) {
        if (index_find(&names, fact->name) < 0)
            note(arena, &differences, fact->name, NULL, fact->text);
    }
    return differences;
}

/* The members of a benchmark's own details that tell what carried its messages. */
struct carriers {
    struct carrier {
        const char *provider, *device;
    } * link, *near, *far;
    const char *provider, *transport;
};
static const struct codec_field CARRIER_FIELDS[] = {
    {FIELD(struct carrier, provider)}, {FIELD(struct carrier, device)}, {0}};
static const struct codec CARRIER_CODEC =
    POINTER_CODEC(CODEC(STRUCT_CODEC(struct carrier, CARRIER_FIELDS)));
static const struct codec_field CARRIERS_FIELDS[] = {
    {FIELD_AS(struct carriers, link, &CARRIER_CODEC)},
    {FIELD_AS(struct carriers, near, &CARRIER_CODEC)},
    {FIELD_AS(struct carriers, far, &CARRIER_CODEC)},
    {FIELD(struct carriers, provider)},
    {FIELD(struct carriers, transport)},
    {0}};
static const struct codec CARRIERS_CODEC = STRUCT_CODEC(struct carriers, CARRIERS_FIELDS);

static const char *carrier_text(struct arena *arena, const struct carrier *it)
{
    return it == NULL ? NULL
           : it->device == NULL
               ? it->provider
               : arena_format(arena, "%s on %s", text_or_empty(it->provider), it->device);
}

static struct named_texts carriers_of(struct arena *arena, const struct entry *entry)
{
    struct carriers it = {0};
    if (entry->details.own.json == NULL ||
        !codec_from_text(&CARRIERS_CODEC, arena, entry->details.own.json, &it, &(struct error){0}))
        return (struct named_texts){0};
    const struct named_text all[] = {{"link", carrier_text(arena, it.link)},
                                     {"near leg", carrier_text(arena, it.near)},
                                     {"far leg", carrier_text(arena, it.far)},
                                     {"provider", it.provider},
                                     {"transport", it.transport}};
    return (struct named_texts){.items = arena_copy(arena, all, COUNT_OF(all), sizeof *all),
                                .count = COUNT_OF(all)};
}

/* A change is noted once, however many of a benchmark's cases have it. */
static void note_carriers(struct arena *arena, struct differences *differences,
                          const struct entry *base, const struct entry *candidate)
{
    const struct named_texts before = carriers_of(arena, base);
    const struct named_texts after = carriers_of(arena, candidate);
    FOR_EACH (const struct named_text, now, after) {
        const char *const old = named_text(before, now->name);
        if (old == NULL || now->text == NULL)
            continue;
        const char *const name = arena_format(arena, "%s of %s", now->name, base->spec.benchmark);
        bool is_new = true;
        FOR_EACH (const struct difference, it, *differences)
            is_new &= strcmp(it->name, name) != 0 || strcmp(it->base, old) != 0 ||
                      strcmp(it->candidate, now->text) != 0;
        if (is_new)
            note(arena, differences, name, old, now->text);
    }
}

static void note_peak(struct arena *arena, struct differences *differences,
                      const struct entry *base, const struct entry *entry)
{
    if (base->peak != NULL && entry->peak != NULL &&
        strcmp(base->peak->definition, entry->peak->definition) == 0 &&
        fabs(log(entry->peak->value / base->peak->value)) >= log(NOTABLE_PEAK_RATIO))
        note(arena, differences, arena_format(arena, "peak of %s", entry->spec.label),
             arena_text(arena, format_rate(base->peak->value, entry->rate.unit).text),
             arena_text(arena, format_rate(entry->peak->value, entry->rate.unit).text));
}

struct differences differences_of(struct arena *arena, const struct summary *base,
                                  const struct summary *candidate)
{
    struct differences differences = differences_of_facts(arena, run_facts(arena, &base->run),
                                                          run_facts(arena, &candidate->run));
    struct entry_groups of_id = {0};
    FOR_EACH_POINTER (const struct entry, entry, base->entries) {
        if (entry_is_ok(entry))
            entry_groups_add(arena, &of_id, entry->spec.id, entry);
    }
    FOR_EACH_POINTER (const struct entry, entry, candidate->entries) {
        const int64_t place = index_find(&of_id.index, entry->spec.id);
        if (place < 0)
            continue;
        note_carriers(arena, &differences, of_id.items[place].entries.items[0], entry);
        note_peak(arena, &differences, of_id.items[place].entries.items[0], entry);
    }
    return differences;
}
