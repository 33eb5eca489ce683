#include "harness/api/catalog.h"

#include "common/suggest.h"

#include <strings.h>

const struct benchmark *catalog_benchmark(const struct catalog *catalog, const char *name)
{
    const struct benchmark *const *entry = catalog->benchmarks;
    while (*entry != NULL && strcasecmp((*entry)->name, name) != 0)
        entry++;
    return *entry;
}

static const struct suite *find_text(const struct suite *list, const char *name)
{
    for (const struct suite *suite = list; suite != NULL && suite->name != NULL; suite++) {
        if (strcasecmp(suite->name, name) == 0)
            return suite;
    }
    return NULL;
}

const struct suite *catalog_suite(const struct catalog *catalog, const char *name)
{
    return find_text(catalog->suites, name);
}

const struct suite *catalog_program(const struct catalog *catalog, const char *name)
{
    return find_text(catalog->programs, name);
}

const char *catalog_nearest(const struct catalog *catalog, const char *typed, bool suites_too)
{
    struct suggestion suggestion = {.typed = typed};
    for (const struct benchmark *const *entry = catalog->benchmarks; *entry != NULL; entry++)
        suggestion_offer(&suggestion, (*entry)->name);
    for (const struct suite *suite = catalog->suites; suites_too && suite->name != NULL; suite++)
        suggestion_offer(&suggestion, suite->name);
    return suggestion.nearest;
}
