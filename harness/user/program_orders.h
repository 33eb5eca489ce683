/* Makes the wrappers' orders for one case of a program, with its keys filled in. */
#ifndef HARNESS_USER_PROGRAM_ORDERS_H
#define HARNESS_USER_PROGRAM_ORDERS_H

#include "common/expression.h"
#include "harness/api/channel.h"
#include "harness/user/wrapper_orders.h"

struct filling {
    struct arena *arena;
    const struct params *params;
    struct error *error;
};

/* NULL on failure. */
const char *fill_in(const struct filling *it, const char *text, enum fill_mode mode);
/* Appends to `filled`. */
bool fill_in_each(const struct filling *it, struct texts texts, enum fill_mode mode,
                  struct texts *filled);
/* `ranks` are the workers' places. The caller sets `idle` and the profile's members afterwards. */
bool program_orders_make(const struct filling *it, struct rank_bindings ranks, const char *folder,
                         struct wrapper_orders *orders);

#endif
