/* A backend is where a case runs: natively, on the testbed, in SimGrid or in the model. This has
 * the key `on` that chooses one, and the keys of the network. */
#ifndef HARNESS_CASES_BACKEND_H
#define HARNESS_CASES_BACKEND_H

#include "harness/cases/shape.h"

/* TCP with timestamps on Ethernet, as a shaper counts it. */
#define DEFAULT_PACKET_PAYLOAD 1448
#define DEFAULT_PACKET_HEADER 66

/* These keys, for every benchmark. The table ends with a NULL name. */
extern const struct parameter BACKEND_PARAMETERS[];

/* As the key `on` spells it. */
const char *backend_name(enum backend backend);
/* What its figures are: measured, emulated, simulated or modelled. */
const char *backend_basis(const json_t *params);
/* Whether that value of `on` gives its times by calculation. */
bool backend_calculates(const char *on);

/* Resolves all of a case's keys and its shape, on the nodes that the backend offers. `given` has
 * the keys that the user set. */
bool backend_resolve(const struct benchmark *benchmark, const struct site *site,
                     const json_t *given, json_t *params, struct shape *shape, struct error *error);
/* Returns what the testbed must build for a resolved case, or NULL if that is past its limits. */
json_t *backend_testbed_plan(const struct benchmark *benchmark, const json_t *params,
                             const struct shape *shape, struct error *error);

#endif
