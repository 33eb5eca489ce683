/* A machine's memory domains, by the operating system's numbers. A processor's *home* is the domain
 * that its first touch uses. Some domains, such as high-bandwidth or CXL memory, are nobody's home.
 */
#ifndef HARNESS_MACHINE_DOMAINS_H
#define HARNESS_MACHINE_DOMAINS_H

#include "common/memory.h"
#include "harness/machine/machine.h"

#include <stdio.h>

int domain_home(const struct machine *machine, int processor);
/* Of the other homes that this process may use, the farthest from a processor; or -1. */
int domain_remote(const struct machine *machine, int processor);
/* The nth of the usable domains near a processor that are nobody's home, or -1. */
int domain_without_cores(const struct machine *machine, int processor, int nth);
/* How many domains this process may use from processors near them. */
int domain_count(const struct machine *machine, bool only_homes);

double domain_total_bytes(const struct machine *machine, int domain);
/* What it can still give. Infinite if the kernel does not tell, and on a replayed machine. */
double domain_available_bytes(const struct machine *machine, int domain);

/* What a cpuset or a memory policy leaves to this process. */
struct confinement {
    int first_domain; /* -1 if it may use them all */
    double available_bytes;
};

struct confinement domain_confinement(const struct machine *machine);

/* Makes untouched pages come from that domain alone. On a replayed machine it does nothing. */
bool domain_place_pages(const struct machine *machine, int domain, const struct pages *pages,
                        struct error *error);
/* Of the memory that this process did not place on purpose, the share outside the homes of `cpus`,
 * a list such as "0-3". It is 0 if there is too little to matter. */
double domain_remote_share(const struct machine *machine, const char *cpus);
/* The same from a text, without the mappings whose addresses are `is_placed`. */
double domain_remote_share_in(const struct machine *machine, const char *cpus, FILE *numa_maps,
                              bool (*is_placed)(unsigned long address));

#endif
