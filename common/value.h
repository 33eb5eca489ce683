/* A value whose type is only known while headroom runs: that of a benchmark's key, or of a check.
 */
#ifndef COMMON_VALUE_H
#define COMMON_VALUE_H

#include "common/codec.h"

enum value_type { VALUE_NONE, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT };

struct value {
    enum value_type type;
    int64_t integer;
    double number;    /* of an integer too */
    const char *text; /* of a real, the unit with which a rate was typed, such as "B/s"; or NULL */
};
struct values LIST(struct value);

struct setting {
    const char *name;
    struct value value;
};
struct settings LIST(struct setting);

extern const struct codec VALUE_CODEC, SETTINGS_CODEC;

#define NO_VALUE ((struct value){.type = VALUE_NONE})
struct value integer_value(int64_t integer);
/* These two give no value for a number that is not finite, and for NULL. The text is not copied. */
struct value real_value(double number);
struct value text_value(const char *text);
bool values_equal(struct value a, struct value b);

/* NULL if the name is not there. */
struct value *settings_find(struct settings settings, const char *name);
/* Replaces the name's value, or appends it. Neither the name nor a text is copied. */
void settings_set(struct arena *arena, struct settings *settings, const char *name,
                  struct value value);

#endif
