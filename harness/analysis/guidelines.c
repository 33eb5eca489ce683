#include "harness/analysis/guidelines.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/rank_test.h"
#include "harness/analysis/statistics.h"

#include <stdlib.h>
#include <string.h>

#define MIN_RATIO 1.1
#define LEVEL 0.05

struct test {
    const json_t *entry;
    json_t *parts;  /* the entries of the other way */
    double seconds; /* of the other way */
    double ratio;
};

static const char *size_key(const json_t *part)
{
    return json_object_iter_key(json_object_iter(entry_get(part, "at_least")));
}

/* An id without the keys that a part sets, followed by the values that `values` has for its
 * `equal`. */
static char *family_of(const json_t *entry, const json_t *part, const json_t *values)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    char *const id = text_format("%s", entry_text(entry, "id"));
    for (char *rest = id; rest != NULL;) {
        char *value = strsep(&rest, " ");
        const char *const key = strsep(&value, "=");
        if (entry_is_set(entry_get(part, "equal"), key))
            fprintf(out, "%s=%s ", key, entry_text(values, key));
        else if (!entry_is_set(entry_get(part, "at_least"), key))
            fprintf(out, "%s=%s ", key, value != NULL ? value : "");
    }
    free(id);
    fclose(out);
    return text;
}

static const json_t *first_part(const json_t *entry)
{
    const json_t *const part =
        json_array_get(json_array_get(entry_get(entry, "details.guidelines"), 0), 0);
    return entry_is_ok(entry) && size_key(part) != NULL ? part : NULL;
}

struct member {
    double size;
    size_t index; /* among the entries */
};

static int smallest_first(const void *left, const void *right)
{
    const struct member *const a = left;
    const struct member *const b = right;
    return a->size != b->size ? (a->size > b->size) - (a->size < b->size)
                              : (a->index > b->index) - (a->index < b->index);
}

static double size_of(const json_t *entry, const char *key)
{
    return entry_number(entry_get(entry, "params"), key);
}

/* From each family to the entries that differ only in size, with the smallest first. */
static json_t *families_of(const json_t *entries)
{
    struct member *const members = allocate((int64_t)json_array_size(entries), sizeof *members);
    size_t count = 0;
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (first_part(entry) != NULL)
            members[count++] = (struct member){size_of(entry, size_key(first_part(entry))), index};
    }
    qsort(members, count, sizeof *members, smallest_first);
    json_t *const families = json_object();
    for (size_t i = 0; i < count; i++) {
        entry = json_array_get(entries, members[i].index);
        char *const family = family_of(entry, first_part(entry), entry_get(entry, "params"));
        group_add(families, family, entry);
        free(family);
    }
    free(members);
    return families;
}

static json_t *find_part(const json_t *families, const json_t *entry, const json_t *part)
{
    const char *const key = size_key(part);
    char *const family = family_of(entry, part, entry_get(part, "equal"));
    const json_t *const members = key != NULL ? json_object_get(families, family) : NULL;
    free(family);
    size_t low = 0;
    for (size_t high = json_array_size(members); low < high;) {
        const size_t middle = (low + high) / 2;
        if (size_of(json_array_get(members, middle), key) <
            entry_number(entry_get(part, "at_least"), key))
            low = middle + 1;
        else
            high = middle;
    }
    json_t *const smallest = json_array_get(members, low);
    return smallest != entry ? smallest : NULL;
}

/* Adds up the parts launch by launch, and returns the probability of so large a difference by
 * chance. */
static double run_test(struct test *test)
{
    const json_t *const own = entry_get(test->entry, "launch_seconds");
    size_t count = json_array_size(own);
    for (size_t part = 0; part < json_array_size(test->parts); part++)
        count = (size_t)smaller(
            (int64_t)count, (int64_t)json_array_size(
                                entry_get(json_array_get(test->parts, part), "launch_seconds")));
    double *const left = allocate(2 * (int64_t)count, sizeof *left);
    double *const right = left + count;
    for (size_t launch = 0; launch < count; launch++) {
        left[launch] = json_number_value(json_array_get(own, launch));
        for (size_t part = 0; part < json_array_size(test->parts); part++)
            right[launch] += json_number_value(json_array_get(
                entry_get(json_array_get(test->parts, part), "launch_seconds"), launch));
    }
    test->seconds = spread_of(right, (int64_t)count).median;
    test->ratio = entry_number(test->entry, "seconds.median") / test->seconds;
    const double p =
        test->ratio >= MIN_RATIO ? shift_of_groups(right, (int)count, left, (int)count).p : 1;
    free(left);
    return p;
}

static json_t *sentence_of(const struct test *test)
{
    json_t *const labels = json_array();
    for (size_t i = 0; i < json_array_size(test->parts); i++)
        json_array_append(labels, entry_get(json_array_get(test->parts, i), "label"));
    char *const way = text_join(labels, "' and then '");
    json_t *const sentence =
        json_sprintf("'%s' takes %s, %.2f times the %s of '%s'.", entry_text(test->entry, "label"),
                     format_seconds(entry_number(test->entry, "seconds.median")).text, test->ratio,
                     format_seconds(test->seconds).text, way);
    free(way);
    json_decref(labels);
    return sentence;
}

/* Appends a test for each of the entry's ways whose parts were all measured. */
static void list_tests(const json_t *families, const json_t *entry, struct test **tests, int *count)
{
    size_t index = 0;
    const json_t *way = NULL;
    json_array_foreach (first_part(entry) != NULL ? entry_get(entry, "details.guidelines") : NULL,
                        index, way) {
        json_t *const parts = json_array();
        for (size_t i = 0; i < json_array_size(way); i++)
            json_array_append(parts, find_part(families, entry, json_array_get(way, i)));
        if (json_array_size(parts) > 0 && json_array_size(parts) == json_array_size(way)) {
            *tests = grow(*tests, *count, sizeof **tests);
            (*tests)[(*count)++] = (struct test){.entry = entry, .parts = json_incref(parts)};
        }
        json_decref(parts);
    }
}

static int worst_first(const void *left, const void *right)
{
    const double a = ((const struct test *)left)->ratio;
    const double b = ((const struct test *)right)->ratio;
    return (a < b) - (a > b);
}

json_t *guidelines_finding(const json_t *entries)
{
    json_t *const families = families_of(entries);
    struct test *tests = NULL;
    int count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++)
        list_tests(families, json_array_get(entries, i), &tests, &count);
    json_decref(families);
    if (count == 0)
        return NULL;
    double *const p = allocate(count, sizeof *p);
    for (int i = 0; i < count; i++)
        p[i] = run_test(&tests[i]);
    holm_adjust(p, count);
    for (int i = 0; i < count; i++)
        tests[i].ratio = p[i] <= LEVEL ? tests[i].ratio : 0;
    qsort(tests, (size_t)count, sizeof *tests, worst_first);
    json_t *const violations = json_array();
    json_t *const cases = json_array();
    for (int i = 0; i < count; i++) {
        if (tests[i].ratio > 0) {
            json_array_append_new(violations, sentence_of(&tests[i]));
            texts_add_once(cases, "%s", entry_text(tests[i].entry, "id"));
        }
        json_decref(tests[i].parts);
    }
    free(p);
    free(tests);
    /* Without a violation there is no evidence, and then this gives NULL. */
    return json_pack("{s:o, s:o, s:s, s:s, s:O, s:s}", "cases", cases, "violations", violations,
                     "cause", "guideline-violated", "severity", "warning", "evidence",
                     json_array_get(violations, 0), "advice",
                     "Use the faster way, or try the library's other algorithms by sweeping their "
                     "variable with env.NAME=a,b.");
}
