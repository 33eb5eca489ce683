/* Finds which cases form a scaling study, and of which kind. */
#include "harness/records/study.h"

#include "harness/user/source.h"

#include <math.h>
#include <string.h>

#define SAME_SHARE 1.25      /* sizes are rounded, so each rank's work may differ by this factor */
#define MAX_LOOSE_GROUP 4096 /* in a larger one, only cases with equal keys are matched */

/* What the cases of a study may differ in, beside their ranks or threads. Each step adds to those
 * before it, and takes the cases that they left over. */
enum leeway { LEEWAY_NONE, LEEWAY_SIZES, LEEWAY_COMMAND, LEEWAY_NUMBERS, LEEWAY_COUNT };

struct search {
    struct arena *arena;
    const struct catalog *catalog;
    enum study_axis axis;
    enum leeway leeway;
};

/* An entry comes back from a group as const, but all of them were given to be changed. */
static void join(const struct study *study, const struct entry *member)
{
    struct entry *const entry = (struct entry *)member;
    entry->study = study;
    if (study->kind != SCALING_UNSAID) {
        entry->speedup = study_speedup(study, entry);
        entry->efficiency = study_efficiency(study, entry);
    }
}

static const struct parameter *size_per_rank_key(const struct benchmark *benchmark)
{
    for (const struct parameter *key = benchmark->keys; key->name != NULL; key++) {
        if (key->is_size_per_rank)
            return key;
    }
    return NULL;
}

/* 0 if it has none. */
static double size_per_rank(const struct search *search, const struct entry *entry)
{
    const struct parameter *const key =
        size_per_rank_key(catalog_benchmark(search->catalog, entry->spec.benchmark));
    return key != NULL && search->axis == ALONG_RANKS ? param_number(&entry->spec.params, key->name)
                                                      : 0;
}

static enum scaling declared_kind(const struct entry *entry)
{
    const struct params *const params = &entry->spec.params;
    return params->scaling != SCALING_UNSAID || params->source == NULL
               ? params->scaling
               : source_scaling(params->source);
}

/* More ranks do not share the work of a message or a collective, so those have no speed-up. */
static bool can_scale(const struct benchmark *benchmark, const struct entry *entry)
{
    const struct source *const source = entry->spec.params.source;
    if (benchmark == NULL || !entry_is_ok(entry))
        return false;
    return declared_kind(entry) != SCALING_UNSAID || size_per_rank_key(benchmark) != NULL ||
           (source != NULL &&
            (source->kind != SOURCE_IMPORTED || !benchmark->presentation.size_in_bytes));
}

static bool counts_work(const struct entry *entry)
{
    return strcmp(entry->rate.unit, "runs/s") != 0;
}

static double amount_of(const struct entry *entry)
{
    return entry->rate.value * entry->seconds.median;
}

/* A program that runs for a set time, or an imported rate, has only the unit of its work. */
static bool has_amount(const struct entry *entry)
{
    const struct source *const source = entry->spec.params.source;
    if (source != NULL && source->program != NULL && source->program->runs_for == RUNS_FOR_TIME)
        return false;
    return counts_work(entry) &&
           (entry->basis != BASIS_IMPORTED || fabs(amount_of(entry) - 1) > 1e-9);
}

static bool may_differ(const struct search *search, const struct entry *entry,
                       const struct parameter *key)
{
    const char *const name = key->name;
    if (search->axis == ALONG_THREADS ? strcmp(name, "threads") == 0
                                      : strcmp(name, "ranks") == 0 || strcmp(name, "nodes") == 0)
        return true;
    if (key->role == ROLE_SIZE)
        return search->leeway >= LEEWAY_SIZES && declared_kind(entry) != SCALING_STRONG;
    const struct source *const source = entry->spec.params.source;
    return key->role != ROLE_WORK ||
           (search->leeway >= LEEWAY_COMMAND && strcmp(name, "stdin") == 0) ||
           (search->leeway >= LEEWAY_NUMBERS && key->kind != KIND_TEXT && source != NULL &&
            settings_find(source->keys, name) != NULL);
}

/* All that the cases of one study share. Each bare command is a benchmark of its own. */
static const char *group_name(struct arena *arena, const struct search *search,
                              const struct entry *entry)
{
    const struct params *const params = &entry->spec.params;
    const char *const command = params->source != NULL ? params->source->id_end : NULL;
    struct texts parts =
        TEXTS(command == NULL                   ? entry->spec.benchmark
              : search->leeway < LEEWAY_COMMAND ? command
                                                : source_command_name(arena, params->source),
              BASIS_NAMES[entry->basis], text_or_empty(entry->spec.tool), entry->rate.unit,
              SCALING_NAMES[declared_kind(entry)]);
    const struct parameter *const keys =
        catalog_benchmark(search->catalog, entry->spec.benchmark)->keys;
    const struct parameter *key = NULL;
    for (int i = 0; (key = parameter_at(keys, i)) != NULL; i++) {
        if (may_differ(search, entry, key) || !param_is_set(params, key->name))
            continue;
        const char *const text = param_format(arena, params, key);
        const bool grows = search->axis == ALONG_RANKS && strcmp(key->name, "network") == 0;
        texts_add(arena, &parts, "%s=%.*s", key->name, (int)strcspn(text, grows ? ":" : ""), text);
    }
    return texts_join(arena, parts, "\n");
}

static bool passes_threads_on(const struct source *source)
{
    if (source == NULL || source->program == NULL)
        return false;
    bool passes = strcasestr(text_or_empty(source->id_end), "{threads}") != NULL;
    FOR_EACH_POINTER (const char, word, source->program->command)
        passes |= strchr(word, '{') != NULL && strcasestr(word, "threads") != NULL;
    FOR_EACH_POINTER (const char, line, source->program->input)
        passes |= strchr(line, '{') != NULL && strcasestr(line, "threads") != NULL;
    return passes;
}

/* `weak` speaks of the ranks, unless the user gave it to a sweep of threads alone. Otherwise more
 * threads share the same work, if the program is not told of them. */
static enum scaling kind_as_declared(const struct study *study)
{
    const struct entry *const base = study->base;
    const enum scaling declared = declared_kind(base);
    if (declared != SCALING_WEAK || study->axis == ALONG_RANKS || study->changes_keys ||
        (base->spec.params.scaling == SCALING_WEAK && base->study == NULL))
        return declared;
    return has_amount(base) || passes_threads_on(base->spec.params.source) ? SCALING_UNSAID
                                                                           : SCALING_STRONG;
}

static void settle_kind(struct arena *arena, struct study *study, const struct entry *largest)
{
    const char *const key = study_key(study);
    study->kind = kind_as_declared(study);
    if (!has_amount(study->base)) {
        if (study->kind == SCALING_UNSAID)
            study->reason = arena_format(arena,
                                         "the kind of scaling is not known. Run with "
                                         "scaling=strong if all cases do the same work, or "
                                         "scaling=weak if it grows with the %s",
                                         key);
        return;
    }
    const double growth =
        (double)study_count(study->axis, largest) / (double)study_count(study->axis, study->base);
    const bool grows = amount_of(largest) / amount_of(study->base) > sqrt(growth);
    const enum scaling found = grows ? SCALING_WEAK : SCALING_STRONG;
    if (study->kind != SCALING_UNSAID && study->kind != found)
        study->reason =
            arena_format(arena,
                         "the scaling is said to be %s, but the amount of work %s with "
                         "the %s. Mend `amount`, or leave `scaling` out",
                         SCALING_NAMES[study->kind], grows ? "grows" : "does not grow", key);
    study->kind = study->reason != NULL ? SCALING_UNSAID : found;
}

/* The fewest nodes decide between equal counts. */
static bool is_smaller(const struct search *search, const struct entry *a, const struct entry *b)
{
    const int64_t order = study_count(search->axis, a) - study_count(search->axis, b);
    return order < 0 || (order == 0 && a->spec.params.nodes < b->spec.params.nodes);
}

static const struct entry *smallest_of(const struct search *search, struct entries entries)
{
    const struct entry *smallest = entries.items[0];
    FOR_EACH_POINTER (const struct entry, entry, entries)
        smallest = is_smaller(search, entry, smallest) ? entry : smallest;
    return smallest;
}

static void found_study(const struct search *search, const struct entry *base,
                        struct entries members)
{
    const struct entry *largest = base;
    FOR_EACH_POINTER (const struct entry, entry, members)
        largest = is_smaller(search, largest, entry) ? entry : largest;
    if (study_count(search->axis, largest) == study_count(search->axis, base))
        return;
    struct study *const study =
        NEW(search->arena, struct study, .axis = search->axis, .base = base,
            .counts_work = counts_work(base), .changes_keys = search->leeway != LEEWAY_NONE);
    settle_kind(search->arena, study, largest);
    FOR_EACH_POINTER (const struct entry, entry, members)
        join(study, entry);
    if (base->study == NULL)
        join(study, base);
}

/* How far apart the work of one rank or thread is in two cases, as a factor. */
static double share_gap(const struct search *search, const struct entry *a, const struct entry *b)
{
    if (!has_amount(a) || !has_amount(b))
        return INFINITY;
    const double ratio = amount_of(a) / (double)study_count(search->axis, a) /
                         (amount_of(b) / (double)study_count(search->axis, b));
    return fmax(ratio, 1 / ratio);
}

static bool has_count(const struct search *search, struct entries entries, const struct entry *it)
{
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry != it && study_count(search->axis, entry) == study_count(search->axis, it))
            return true;
    }
    return false;
}

/* A case runs once, so the first case of a weak study may stand in a strong one. */
static const struct entry *weak_base(const struct search *search, struct entries group,
                                     const struct entry *first)
{
    const struct entry *base = first;
    FOR_EACH_POINTER (const struct entry, entry, group) {
        const double gap = share_gap(search, entry, first);
        const int64_t order = study_count(search->axis, entry) - study_count(search->axis, base);
        if (gap <= SAME_SHARE &&
            (order < 0 || (order == 0 && gap < share_gap(search, base, first))))
            base = entry;
    }
    return base;
}

/* Cases with unequal keys belong together if they were given one size for each rank, if their
 * kind is declared and no two have the same count, or if each rank has the same work. */
static void match_loosely(struct arena *scratch, const struct search *search, struct entries group,
                          struct entries loose)
{
    bool is_one_study = declared_kind(group.items[0]) != SCALING_UNSAID;
    FOR_EACH_POINTER (const struct entry, entry, loose)
        is_one_study = is_one_study && !has_count(search, loose, entry);
    while (loose.count > 0) {
        const struct entry *const first = smallest_of(search, loose);
        const double size = size_per_rank(search, first);
        struct entries members = {0};
        int64_t left = 0;
        FOR_EACH_POINTER (const struct entry, entry, loose) {
            const bool is_alike = is_one_study || (share_gap(search, entry, first) <= SAME_SHARE &&
                                                   !has_count(search, members, entry));
            if (entry == first || (size_per_rank(search, entry) == size && (size > 0 || is_alike)))
                APPEND(scratch, &members, entry);
            else
                loose.items[left++] = entry;
        }
        loose.count = left;
        found_study(search, weak_base(search, group, first), members);
    }
}

static void search_groups(const struct search *search, struct entries entries)
{
    struct arena scratch = {0};
    struct entry_groups groups = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        struct arena words = {0};
        if (search->leeway < LEEWAY_COMMAND || declared_kind(entry) != SCALING_UNSAID)
            entry_groups_add(&scratch, &groups, group_name(&words, search, entry), entry);
        arena_release(&words);
    }
    FOR_EACH (const struct entry_group, group, groups) {
        struct entries loose = {0};
        FOR_EACH_POINTER (const struct entry, entry, group->entries) {
            if (entry->study == NULL &&
                (search->leeway != LEEWAY_NONE || size_per_rank(search, entry) == 0))
                APPEND(&scratch, &loose, entry);
        }
        if (search->leeway == LEEWAY_NONE)
            found_study(search, smallest_of(search, group->entries), loose);
        else if (group->entries.count <= MAX_LOOSE_GROUP)
            match_loosely(&scratch, search, group->entries, loose);
    }
    arena_release(&scratch);
}

static bool is_worth_searching(enum study_axis axis, struct entries entries)
{
    bool varies = false;
    bool has_loose = false;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        varies |= study_count(axis, entry) != study_count(axis, entries.items[0]);
        has_loose |= entry->study == NULL;
    }
    return varies && has_loose;
}

void studies_find(struct arena *arena, const struct catalog *catalog,
                  struct changing_entries entries)
{
    struct arena scratch = {0};
    struct entries able = {0};
    FOR_EACH_POINTER (struct entry, entry, entries) {
        entry->study = NULL;
        entry->speedup = entry->efficiency = (struct ratio){0};
        if (can_scale(catalog_benchmark(catalog, entry->spec.benchmark), entry))
            APPEND(&scratch, &able, entry);
    }
    for (enum study_axis axis = ALONG_RANKS; axis <= ALONG_THREADS; axis++) {
        for (enum leeway leeway = 0; leeway < LEEWAY_COUNT && is_worth_searching(axis, able);
             leeway++)
            search_groups(&(struct search){arena, catalog, axis, leeway}, able);
    }
    arena_release(&scratch);
}
