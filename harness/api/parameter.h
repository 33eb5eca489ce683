/* One row gives a key's parsing, default, help, record and the words of its legend. */
#ifndef HARNESS_API_PARAMETER_H
#define HARNESS_API_PARAMETER_H

#include "common/value.h"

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

/* The key that stands for all the variables given as env.NAME. */
#define ENVIRONMENT_KEY "env"

/* The NAME in a word that starts with "env." in any letter case; or NULL for another word. */
const char *variable_name(const char *word);

enum parameter_role {
    ROLE_WORK,      /* changes the work, and stands in the id */
    ROLE_SIZE,      /* the same, and runs along a figure's x axis */
    ROLE_SHORTHAND, /* stands for other keys, which go into the id in its place */
    ROLE_CONTROL,   /* changes how a case is measured or judged: not in the id, not swept */
};

/* The words for one value in a legend or a table: VALUE_WORDS({"fmg", "full multigrid"}). */
struct wording {
    const char *value, *words;
};
#define VALUE_WORDS(...) ((const struct wording[]){__VA_ARGS__, {NULL, NULL}})
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

#define AUTO_COUNT (-1)

struct params;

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
    struct value (*default_for)(const struct params *params);
    bool (*accept)(int64_t value, struct error *error);
    bool (*accept_word)(const char *word, struct error *error);
    const char *implied_by; /* this key stays out of the id if the named key has a value */
    bool reaches_all;   /* takes A..all, which is stored as -A until the machine's size is known */
    bool takes_auto;    /* a count that may be `auto`, which is AUTO_COUNT until the case is made */
    bool quiet_default; /* left out of the id where it has its default */
    bool can_be_void;   /* it has no value where another key makes it meaningless */
    bool is_size_per_rank; /* it sets the size for weak scaling */
    const char *help;
    /* Optional: words for some values, and for all others, with a # that stands for the value. */
    const struct wording *value_words;
    const char *words;
};

/* Appends to `values` what a text such as `8..1K,4M` lists. */
bool parameter_parse(struct arena *arena, const struct parameter *parameter, const char *text,
                     struct values *values, struct error *error);
/* The same where the text must be one value. */
bool parameter_parse_one(struct arena *arena, const struct parameter *parameter, const char *text,
                         struct value *value, struct error *error);
/* NULL for a derived default. */
const char *parameter_fallback(const struct parameter *parameter);
/* The value of that text, or no value. */
struct value parameter_default(const struct parameter *parameter);
/* The text that parses back to the value, but for a rate's unit. */
const char *parameter_format(struct arena *arena, const struct parameter *parameter,
                             struct value value);

#endif
