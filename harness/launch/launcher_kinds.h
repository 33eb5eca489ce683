/* The launchers that headroom knows, and how each is told where to put the ranks. */
#ifndef HARNESS_LAUNCH_LAUNCHER_KINDS_H
#define HARNESS_LAUNCH_LAUNCHER_KINDS_H

#include "common/error.h"

#include <jansson.h>
#include <stdio.h>

/* Where one launcher command is to put its ranks. Ranks are numbered host by host. */
struct host_layout {
    int ranks, threads;
    json_t *hosts; /* each has `name`, `ranks`, and any `options` of its line in a host file */
    int max_ranks_per_host;
    const char *host_file; /* the path of the file that print_host writes */
    bool launcher_binds;
};

struct launcher_kind {
    const char *name;
    const char *version_text; /* found in what it prints for --version; or NULL */
    void (*print_host)(FILE *out, const struct host_layout *layout, const json_t *host);
    /* Appends the arguments that name the hosts. Fails on a layout that it cannot express. */
    bool (*add_hosts)(json_t *words, const struct host_layout *layout, struct error *error);
};

extern const struct launcher_kind SRUN_LAUNCHER, TEMPLATE_LAUNCHER;

/* The kind of the launcher with these words. With `may_ask`, it may be run with --version. */
const struct launcher_kind *launcher_kind_of(const json_t *words, bool may_ask);

/* Replaces each {name} in a site's template, such as `flux run -n {ranks} -N {nodes}`. */
bool launcher_fill_template(json_t *words, const struct host_layout *layout, struct error *error);
/* Whether the template says which hosts to use. */
bool launcher_template_names_hosts(const json_t *words);

#endif
