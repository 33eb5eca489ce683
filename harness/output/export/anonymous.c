/* A name may stand in any text, whatever its field. So each part of a run that holds free text is
 * written as JSON, has every string cleaned, and is read back. */
#include "harness/output/export/export.h"

#include "common/memory.h"
#include "common/secrets.h"
#include "harness/user/leftovers.h"
#include "harness/user/source.h"

#include <stdlib.h>
#include <string.h>

#define UNREAD_METRIC "it could not be read from the program's output"

/* Where `holder` has an object of that name, its keys are hosts. One with no alias is dropped. */
static void rename_hosts(const struct aliases *aliases, json_t *holder, const char *name)
{
    json_t *const by_host = json_object_get(holder, name);
    if (!json_is_object(by_host))
        return;
    json_t *const renamed = json_object();
    const char *host = NULL;
    json_t *value = NULL;
    json_object_foreach (by_host, host, value) {
        char *const alias = alias_of(aliases, host, strlen(host));
        json_object_set(renamed, alias, value);
        free(alias);
    }
    json_object_set_new(holder, name, renamed);
}

static void scrub(const struct aliases *aliases, json_t *value)
{
    if (json_is_string(value))
        aliases_apply(aliases, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        scrub(aliases, json_array_get(value, i));
    rename_hosts(aliases, value, "nodes");
    rename_hosts(aliases, value, "parts");
    rename_hosts(aliases, value, "cpus");
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        /* The kind of a fault or a port is one of our own words, even if a host is called `node`.
         */
        if (strcmp(key, "kind") != 0)
            scrub(aliases, member);
    }
}

static void scrub_members(const struct aliases *aliases, json_t *holder, struct texts names)
{
    FOR_EACH_POINTER (const char, name, names)
        scrub(aliases, json_object_get(holder, name));
}

static void hide_files_written(json_t *record)
{
    json_t *const files = json_object_get(json_object_get(record, "details"), "files_written");
    if (json_is_string(files))
        json_string_set(files, "files");
    json_t *const reason = json_object_get(record, "reason");
    if (!json_is_string(reason))
        return;
    char *const plain = leftovers_without_names(json_string_value(reason));
    json_string_set(reason, plain);
    free(plain);
}

/* A metric's reason quotes the program's output or its pattern. */
static void hide_metric_reasons(json_t *record)
{
    const char *name = NULL;
    json_t *metric = NULL;
    json_object_foreach (json_object_get(record, "metrics"), name, metric)
        json_string_set(json_object_get(metric, "reason"), UNREAD_METRIC);
}

void anonymous_record(const struct aliases *aliases, json_t *record)
{
    json_t *const id = json_object_get(record, "id");
    const char *const new_id = named_text(aliases->ids, text_or_empty(json_string_value(id)));
    if (new_id != NULL)
        json_string_set(id, new_id);
    hide_files_written(record);
    scrub_members(aliases, record, TEXTS("reason", "warnings", "no_profile"));
    hide_metric_reasons(record);
    json_object_del(record, "kept"); /* nothing can tell what a program's own files give away */
    /* A hidden word such as `memory` may be one of our own here. */
    scrub_members(&(struct aliases){.hosts = aliases->hosts, .user = aliases->user}, record,
                  TEXTS("missed_floors", "faults", "slowest_host", "checks", "details",
                        "counter_reasons", "conditions"));
}

/* The parts of an entry that hold free text, under the names that they have in a record. */
static const struct codec_field ENTRY_TEXT_FIELDS[] = {
    {FIELD(struct entry, reason)},
    {FIELD(struct entry, no_profile)},
    {FIELD_AS(struct entry, warnings, &WARNING_TEXTS_CODEC)},
    {FIELD_NAMED("warning_codes", struct entry, warnings, &WARNING_CODES_CODEC)},
    {FIELD(struct entry, missed_floors)},
    {FIELD_AS(struct entry, faults, &FAULTS_CODEC)},
    {FIELD(struct entry, slowest_host)},
    {FIELD_AS(struct entry, checks, &CHECKS_CODEC)},
    {FIELD_AS(struct entry, details, &DETAILS_CODEC)},
    {FIELD_AS(struct entry, counters, &COUNTER_VALUES_CODEC)},
    {FIELD_NAMED("counter_domains", struct entry, counters, &COUNTER_DOMAINS_CODEC)},
    {FIELD_NAMED("counter_reasons", struct entry, counters, &COUNTER_REASONS_CODEC)},
    {FIELD_AS(struct entry, conditions, CODEC(POINTER_CODEC(&CONDITIONS_CODEC)))},
    {0}};
static const struct codec ENTRY_TEXT_CODEC = STRUCT_CODEC(struct entry, ENTRY_TEXT_FIELDS);

static bool scrub_entry(struct arena *arena, const struct aliases *aliases, struct entry *entry,
                        struct error *error)
{
    if (entry->spec.tool != NULL) /* an imported row, with every column as it was written */
        entry->details.own = (struct carried){0};
    entry->kept = (struct texts){0};
    FOR_EACH (struct entry_metric, metric, entry->metrics)
        metric->reason = metric->reason != NULL ? UNREAD_METRIC : NULL;
    json_t *const json = codec_write(&ENTRY_TEXT_CODEC, entry);
    anonymous_record(aliases, json);
    struct entry clean;
    const bool good = codec_read(&ENTRY_TEXT_CODEC, arena, json, &clean, error);
    for (const struct codec_field *field = ENTRY_TEXT_FIELDS; field->codec != NULL; field++)
        memcpy((char *)entry + field->offset, (char *)&clean + field->offset, field->codec->bytes);
    json_decref(json);
    return good;
}

/* Open MPI's description goes on with who built it, and where. */
static void shorten_library(struct arena *arena, const char **library)
{
    const char *const text = text_or_empty(*library);
    *library = arena_format(arena, "%.*s", (int)strcspn(text, ","), text);
}

static struct texts plain_command(struct arena *arena, const struct catalog *catalog,
                                  struct texts command, bool hides_keys)
{
    struct texts plain = {0};
    const char *const target = command.count > 2 ? command.items[2] : "";
    if (hides_keys || (!catalog_suite(catalog, target) && !catalog_benchmark(catalog, target))) {
        texts_extend(arena, &plain, TEXTS("headroom", "run", "cases.suite"));
        return plain;
    }
    for (int64_t i = 0; i < command.count; i++) {
        const char *const word = command.items[i];
        if (*word != '-')
            APPEND(arena, &plain, word);
        else if (strchr(word, '=') == NULL && strncmp(word, "--r", 3) != 0)
            i++; /* its value */
    }
    return plain;
}

static bool scrub_run(struct arena *arena, const struct catalog *catalog,
                      const struct aliases *aliases, struct run *run, struct error *error)
{
    shorten_library(arena, &run->mpi_library);
    FOR_EACH (struct launch_binding, binding, run->bindings)
        shorten_library(arena, &binding->mpi_library);
    FOR_EACH (struct node_kind, kind, run->node_kinds) {
        shorten_library(arena, &kind->mpi_library);
        kind->topology.xml = NULL;
    }
    if (run->topology != NULL)
        run->topology->xml = NULL;
    FOR_EACH (struct resumption, resumption, run->resumed)
        resumption->job_id = NULL;
    run->job_id = run->modules = NULL;
    run->tags = (struct named_texts){0};
    run->command = plain_command(arena, catalog, run->command, aliases->ids.count > 0);
    struct named_texts environment = {0}; /* an earlier release stored more */
    FOR_EACH (const struct named_text, variable, run->environment) {
        if (!name_suggests_secret(variable->name) && !value_suggests_secret(variable->text) &&
            texts_find(aliases->hidden, variable->text) < 0)
            APPEND(arena, &environment, *variable);
    }
    run->environment = environment;
    const char *launcher = basename(run->launcher.count > 0 ? run->launcher.items[0] : "");
    run->launcher = (struct texts){.items = &launcher, .count = 1};

    json_t *const json = codec_write(&RUN_CODEC, run);
    scrub_members(
        &(struct aliases){.hosts = aliases->hosts, .user = aliases->user}, json,
        TEXTS("host", "hosts", "resumed", "bindings", "node_kinds", "environment", "build"));
    const bool good = codec_read(&RUN_CODEC, arena, json, run, error);
    json_decref(json);
    return good;
}

/* Only the verdict stays. The table names the base's cases and settings, which have no aliases. */
static void scrub_comparison(struct arena *arena, const struct aliases *aliases,
                             struct comparison_outcome *outcome)
{
    json_t *const conclusion = text_json(outcome->conclusion);
    aliases_apply(aliases, conclusion);
    *outcome = (struct comparison_outcome){
        outcome->verdict, .conclusion = arena_text(arena, json_string_value(conclusion))};
    json_decref(conclusion);
}

bool anonymous_summary(const struct catalog *catalog, struct summary *summary,
                       struct aliases *aliases, struct error *error)
{
    const struct texts hidden = aliases->hidden;
    *aliases = aliases_for(&summary->arena, summary);
    aliases->hidden = hidden;
    for (int64_t i = 0; i < summary->entries.count; i++)
        anonymous_case(&summary->arena, aliases, &summary->storage[i].spec);
    if (summary->comparison != NULL)
        scrub_comparison(&summary->arena, aliases, summary->comparison);
    bool good = scrub_run(&summary->arena, catalog, aliases, &summary->run, error);
    for (int64_t i = 0; good && i < summary->entries.count; i++)
        good = scrub_entry(&summary->arena, aliases, &summary->storage[i], error);
    return good || FAIL(error, "cannot make the run anonymous: %s", error->text);
}
