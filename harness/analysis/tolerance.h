/* Sweeps of forecasts over the links' rate or latency, and the slowest link that each tolerates. */
#ifndef HARNESS_ANALYSIS_TOLERANCE_H
#define HARNESS_ANALYSIS_TOLERANCE_H

#include "common/quantity.h"
#include "harness/records/entry.h"

#define TOLERATED_LOSS 0.05 /* against a network that costs nothing */

enum link_key { LINK_RATE, LINK_LATENCY, LINK_KEY_COUNT };
extern const char *const LINK_KEY_NAMES[];

/* In B/s or seconds; 0 if the case has none. */
double link_key_value(enum link_key key, const struct entry *entry);
/* As a user would type it: 16Gbit, 128us. */
struct short_text link_key_text(enum link_key key, double value);
/* In percent. One that is tolerated never reads as 5%. */
struct short_text loss_text(double loss);

/* Cases that differ only in the key. At least one is a forecast, and any may lack figures. */
struct link_sweep {
    enum link_key key;
    const char *label;      /* of its cases, without the key */
    struct entries entries; /* the fastest link first */
};
struct link_sweeps LIST(struct link_sweep);
/* Every forecast is in one of them, alone if need be. */
struct link_sweeps link_sweeps_of(struct arena *arena, struct entries entries, enum link_key key);

enum tolerance_kind {
    TOLERANCE_FOUND,    /* the next slower link loses too much */
    TOLERANCE_AT_LEAST, /* the next slower link was not swept, or has no figures */
    TOLERANCE_NONE,     /* the fastest link loses too much */
    TOLERANCE_UNKNOWN,  /* the fastest link has no figures */
};

struct tolerance {
    struct link_sweep sweep;
    enum tolerance_kind kind;
    /* The slowest link that is tolerated, as are all faster ones. NULL and NaN if there is none. */
    const struct entry *entry;
    double value, loss;
    const char *text;
};
struct tolerances LIST(struct tolerance);
/* For writing only. */
extern const struct codec TOLERANCES_CODEC;

/* Of each sweep that has two cases or more. */
struct tolerances tolerances_of(struct arena *arena, struct entries entries);

#endif
