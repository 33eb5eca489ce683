/* A case is a benchmark with a value for each key. */
#ifndef HARNESS_CASES_CASE_H
#define HARNESS_CASES_CASE_H

#include "harness/api/catalog.h"

/* As run.json, a summary and the workers' orders hold it. */
struct case_spec {
    const char *id;        /* every key that changes the work */
    const char *label;     /* only those that the user gave; it pastes back too */
    const char *benchmark; /* its name */
    const char *tool;      /* that measured an imported case; else NULL */
    struct params params;
    const char *title; /* is not stored; see case_title */
};
struct case_specs LIST(struct case_spec);

/* The benchmark's name for captions and legends. After cases_adopt, that is hpccg for
 * hpccg.program, and the executable's name for a bare command. */
static inline const char *case_title(const struct case_spec *spec)
{
    return spec->title != NULL ? spec->title : spec->benchmark;
}

/* The case's id or label, without the word that sets this key of every benchmark. */
const char *case_text_without(struct arena *arena, const struct case_spec *spec, const char *text,
                              const char *key);

/* Whether every launch gives the same result. A forecast of a user's code does not: each launch
 * records it again, and measures its computing. */
static inline bool params_are_free_of_noise(const struct params *params)
{
    return params->on >= BACKEND_SIMGRID && params->source == NULL;
}

/* Reading gives a key of every benchmark its default where an earlier release did not have it. */
extern const struct codec CASE_CODEC, CASES_CODEC;

/* The `params` of a case, on their own. */
extern const struct codec PARAMS_CODEC;

/* Gives stored cases the keys that their benchmark has gained since, after adding the benchmarks of
 * their sources to the catalog. Overlaid runs may have versions of one benchmark with different
 * keys, so all their cases go in one call. A damaged source is left out. */
struct case_pointers LIST(struct case_spec *);
void cases_adopt(const struct catalog *catalog, struct case_pointers cases);

#endif
