/* One row gives a key's parsing, default, help and record. */
#ifndef HARNESS_API_PARAMETER_H
#define HARNESS_API_PARAMETER_H

#include "common/entry.h"
#include "common/error.h"

#include <jansson.h>
#include <stdint.h>

enum parameter_kind {
    KIND_COUNT,     /* an integer */
    KIND_BYTES,     /* an integer, written back with a binary suffix */
    KIND_CHOICE,    /* one of `choices` */
    KIND_NUMBER,    /* a positive real */
    KIND_SECONDS,   /* a positive real, with ms, s, m or h */
    KIND_RATE,      /* a positive real, with a decimal prefix and a unit */
    KIND_LINK_RATE, /* the same in bytes a second, written back in bits */
    KIND_WORD,      /* a text in lower case, which `accept_word` checks */
    KIND_TEXT,      /* any text on one line, with its letter case */
    KIND_VARIABLES, /* only for ENVIRONMENT_KEY */
    KIND_NAMES,     /* a comma list of names, kept as one text */
};

/* The key whose value is an object of all the variables given as env.NAME. */
#define ENVIRONMENT_KEY "env"

enum parameter_role {
    ROLE_WORK,      /* changes the work, and stands in the id */
    ROLE_SIZE,      /* the same, and runs along a figure's x axis */
    ROLE_SHORTHAND, /* stands for other keys, which go into the id in its place */
    ROLE_CONTROL,   /* changes how a case is measured or judged: not in the id, not swept */
};

struct benchmark;

struct parameter {
    const char *name; /* NULL ends a table */
    enum parameter_kind kind;
    enum parameter_role role;
    /* The default as a user would type it; for a choice, NULL means the first. Where the default is
     * worked out, or there is none, `derived` says so in words instead. */
    const char *fallback;
    const char *derived;
    const char *const *choices; /* ends with NULL */
    const char *qualified;      /* a choice that may be followed by a colon and a name */
    int64_t min, max;           /* of an integer */
    /* Optional: makes the default, where that depends on the case's other keys. */
    json_t *(*default_for)(const struct benchmark *benchmark, const json_t *params);
    bool (*accept)(int64_t value, struct error *error);
    bool (*accept_word)(const char *word, struct error *error);
    const char *implied_by; /* this key stays out of the id if the named key has a value */
    bool reaches_all;   /* takes A..all, which is stored as -A until the machine's size is known */
    bool quiet_default; /* left out of the id where it has its default */
    bool can_be_void; /* it is null where another key makes it meaningless, and null names no curve
                       */
    const char *help;
};

/* Appends to `values` what a text such as `8..1K,4M` lists. */
bool parameter_parse(const struct parameter *parameter, const char *text, json_t *values,
                     struct error *error);
/* NULL for a derived default. */
const char *parameter_fallback(const struct parameter *parameter);
/* Its default, or JSON's null. */
json_t *parameter_default(const struct parameter *parameter);
/* The text that parses back to the value. The caller frees it. */
char *parameter_format(const struct parameter *parameter, const json_t *value);

/* These read a case's resolved keys. A declared key with no value reads as 0 or NULL, and a key
 * that was never declared aborts the program. For any other JSON, use common/entry.h. */
bool param_is_set(const json_t *params, const char *name);
int64_t param_integer(const json_t *params, const char *name);
double param_number(const json_t *params, const char *name);
const char *param_text(const json_t *params, const char *name);
bool param_is(const json_t *params, const char *name, const char *text);
/* The value's index in `choices`. Aborts if it is not among them. */
int param_choice(const json_t *params, const char *name, const char *const *choices);
void param_set_integer(json_t *params, const char *name, int64_t value);

#define UNIT_SUFFIX "_unit"
/* The unit with which a rate was typed, such as "B/s"; or "" if it had none. */
const char *param_unit(const json_t *params, const char *name);

#endif
