/* How workers report to the supervisor. Launchers cut and interleave what ranks print, so reports
 * go through files in the launch's scratch folder: one line each, with a checksum and then JSON.
 * The supervisor creates the files, and both sides open them anew for each access. That is what NFS
 * needs to show one client's writes to another at once. */
#ifndef HARNESS_API_CHANNEL_H
#define HARNESS_API_CHANNEL_H

#include "harness/api/record.h"
#include "harness/machine/node.h"

/* Where one rank runs. Ranks with the same `node` share memory. */
struct rank_binding {
    int job, rank;
    const char *host;
    int node;
    const char *cpus;   /* as read back */
    int package, numa;  /* -1 if its processors span several */
    const char *memory; /* the domains that its first touch uses, as read back; or NULL */
};
struct rank_bindings LIST(struct rank_binding);

extern const struct codec RANK_BINDINGS_CODEC;

/* All jobs have met, and their ranks are bound. */
struct placed {
    struct rank_bindings ranks;
    const char *mpi_library;
    /* Only in a launch with no cases, which surveys the nodes. */
    struct mpi_paths *mpi_paths;
    struct node_kinds node_kinds;
};

/* Exactly one member is set. */
struct report {
    int started_ranks; /* a job has started with this many ranks */
    struct placed *placed;
    struct record *record; /* the case with its id is finished */
    const char *abort;     /* why this worker cannot go on */
};

extern const struct codec REPORT_CODEC;

/* The files of one launcher command. Only its first rank writes reports. Any rank may write an
 * abort, and those have a file of their own, since NFS can mix up appends from several hosts. */
struct report_channel {
    const char *folder;
    int command;
    int64_t bytes_read;
};

/* In a worker. Ends the process if the report cannot be written. */
void channel_send(const struct report_channel *channel, const struct report *report);

/* The rest is for the supervisor. */
bool channel_create(const struct report_channel *channel, struct error *error);
/* Sets *report to the next whole one, or to NULL if there is none yet. Fails on a damaged one. */
bool channel_receive(struct report_channel *channel, struct arena *arena, struct report **report,
                     struct error *error);
/* Whether a worker has given up. If so, `reason` gets the first one's words. */
bool channel_aborted(const struct report_channel *channel, struct error *reason);

#endif
