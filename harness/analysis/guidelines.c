#include "harness/analysis/rules.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/rank_test.h"

#include <stdlib.h>
#include <string.h>

#define MIN_RATIO 1.1
#define LEVEL 0.05

struct test {
    const struct entry *entry;
    struct entries parts; /* of the other way */
    double seconds;       /* of the other way */
    double ratio;
};
struct tests LIST(struct test);

/* An id without the keys that a part sets. With `as_part`, it has the part's `equal` keys. */
static const char *family_of(struct arena *arena, const struct entry *entry,
                             const struct guideline_part *part, bool as_part)
{
    struct texts words = {0};
    for (char *rest = arena_text(arena, entry->spec.id); rest != NULL;) {
        char *value = strsep(&rest, " ");
        const char *const key = strsep(&value, "=");
        const char *const equal = as_part ? named_text(part->equal, key) : NULL;
        if (settings_find(part->at_least, key) == NULL)
            texts_add(arena, &words, "%s=%s", key, equal != NULL ? equal : text_or_empty(value));
    }
    return texts_join(arena, words, " ");
}

static const struct guideline_part *first_part(const struct entry *entry)
{
    const struct guidelines ways = entry->details.guidelines;
    return ways.count > 0 && ways.items[0].count > 0 && ways.items[0].items[0].at_least.count > 0
               ? &ways.items[0].items[0]
               : NULL;
}

static double size_of(const struct entry *entry, const char *key)
{
    return param_exists(&entry->spec.params, key) ? param_number(&entry->spec.params, key) : 0;
}

struct member {
    double size;
    int64_t index; /* among the entries */
};

static int smallest_first(const void *left, const void *right)
{
    const struct member *const a = left;
    const struct member *const b = right;
    return a->size != b->size ? (a->size > b->size) - (a->size < b->size)
                              : (a->index > b->index) - (a->index < b->index);
}

/* The entries that differ only in size, with the smallest first. */
static struct entry_groups families_of(struct arena *arena, struct entries entries)
{
    struct member *const members = arena_allocate(arena, entries.count, sizeof *members);
    size_t count = 0;
    for (int64_t i = 0; i < entries.count; i++) {
        const struct guideline_part *const part = first_part(entries.items[i]);
        if (part != NULL)
            members[count++] =
                (struct member){size_of(entries.items[i], part->at_least.items[0].name), i};
    }
    qsort(members, count, sizeof *members, smallest_first);
    struct entry_groups families = {0};
    for (size_t i = 0; i < count; i++) {
        const struct entry *const entry = entries.items[members[i].index];
        entry_groups_add(arena, &families, family_of(arena, entry, first_part(entry), false),
                         entry);
    }
    return families;
}

static const struct entry *find_part(struct arena *arena, const struct entry_groups *families,
                                     const struct entry *entry, const struct guideline_part *part)
{
    const int64_t family = index_find(&families->index, family_of(arena, entry, part, true));
    if (family < 0 || part->at_least.count == 0)
        return NULL;
    const struct setting size = part->at_least.items[0];
    const struct entries members = families->items[family].entries;
    int64_t low = 0;
    for (int64_t high = members.count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (size_of(members.items[middle], size.name) < size.value.number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < members.count && members.items[low] != entry ? members.items[low] : NULL;
}

/* Adds up the parts launch by launch, and returns the probability of so large a difference by
 * chance. */
static double run_test(struct arena *arena, struct test *test)
{
    int64_t count = test->entry->launch_seconds.count;
    FOR_EACH_POINTER (const struct entry, part, test->parts)
        count = smaller(count, part->launch_seconds.count);
    double *const own = arena_copy(arena, test->entry->launch_seconds.items, count, sizeof *own);
    double *const other = arena_allocate(arena, count, sizeof *other);
    FOR_EACH_POINTER (const struct entry, part, test->parts) {
        for (int64_t launch = 0; launch < count; launch++)
            other[launch] += part->launch_seconds.items[launch];
    }
    test->seconds = spread_of(other, count).median;
    test->ratio = test->entry->seconds.median / test->seconds;
    return test->ratio >= MIN_RATIO ? shift_of_groups(other, (int)count, own, (int)count).p : 1;
}

/* A test for each way whose parts were all measured. */
static struct tests list_tests(struct arena *arena, struct entries entries)
{
    const struct entry_groups families = families_of(arena, entries);
    struct tests tests = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        FOR_EACH (const struct guideline, way, entry->details.guidelines) {
            struct test test = {.entry = entry};
            FOR_EACH (const struct guideline_part, part, *way) {
                const struct entry *const found = find_part(arena, &families, entry, part);
                if (found != NULL)
                    APPEND(arena, &test.parts, found);
            }
            if (way->count > 0 && test.parts.count == way->count)
                APPEND(arena, &tests, test);
        }
    }
    return tests;
}

static int worst_first(const void *left, const void *right)
{
    const double a = ((const struct test *)left)->ratio;
    const double b = ((const struct test *)right)->ratio;
    return (a < b) - (a > b);
}

static const char *sentence_of(struct arena *arena, const struct test *test)
{
    struct texts labels = {0};
    FOR_EACH_POINTER (const struct entry, part, test->parts)
        APPEND(arena, &labels, part->spec.label);
    return arena_format(arena, "'%s' takes %s, %.2f times the %s of '%s'.", test->entry->spec.label,
                        format_seconds(test->entry->seconds.median).text, test->ratio,
                        format_seconds(test->seconds).text,
                        texts_join(arena, labels, "' and then '"));
}

struct finding guidelines_finding(struct arena *arena, struct entries entries)
{
    struct finding finding = {
        .cause = CAUSE_GUIDELINE_VIOLATED,
        .advice = "Use the faster way, or try the library's other algorithms by sweeping their "
                  "variable with env.NAME=a,b."};
    struct arena scratch = {0};
    const struct tests tests = list_tests(&scratch, entries);
    double *const p = arena_allocate(&scratch, tests.count, sizeof *p);
    for (int64_t i = 0; i < tests.count; i++)
        p[i] = run_test(&scratch, &tests.items[i]);
    holm_adjust(p, (int)tests.count);
    struct test *const violated = arena_allocate(&scratch, tests.count, sizeof *violated);
    size_t count = 0;
    for (int64_t i = 0; i < tests.count; i++) {
        if (p[i] <= LEVEL)
            violated[count++] = tests.items[i];
    }
    qsort(violated, count, sizeof *violated, worst_first);
    struct text_index named = {0};
    for (const struct test *test = violated; test < violated + count; test++) {
        APPEND(arena, &finding.violations, sentence_of(arena, test));
        if (index_add(&scratch, &named, test->entry->spec.id) == finding.cases.count)
            APPEND(arena, &finding.cases, test->entry);
        finding.severity = SEVERITY_WARNING;
        finding.evidence = finding.violations.items[0];
    }
    arena_release(&scratch);
    return finding;
}
