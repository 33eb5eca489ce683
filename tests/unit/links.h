/* Both ends of a link inside one process, for tests that give each end a thread. */
#ifndef TESTS_UNIT_LINKS_H
#define TESTS_UNIT_LINKS_H

#include "tests/unit/unit.h"

#include "common/clock.h"
#include "transports/message.h"
#include "transports/rendezvous.h"
#include "transports/rendezvous_file.h"

#include <omp.h>
#include <unistd.h>

#define FOR_EACH_TRANSPORT(each)                                                                   \
    for (const struct transport *const *(each) = transport_list(); *(each) != NULL; (each)++)      \
        if ((*(each))->works == NULL || (*(each))->works(NULL, &(struct error){0}))

static inline struct waiter waiter_for(double seconds)
{
    return (struct waiter){.deadline = clock_seconds() + seconds, .backoff.oversubscribed = true};
}

static inline char *rendezvous_path(void)
{
    return text_format("/tmp/headroom-test-%d.rendezvous", getpid());
}

static inline void assert_no_rendezvous_file(const char *name)
{
    char path[PATH_BYTES];
    rendezvous_file_path("", name, path);
    assert_int_not_equal(access(path, F_OK), 0);
}

static inline void open_ends_with_pieces(const struct transport *transport, int64_t piece_bytes,
                                         struct link *ends[2])
{
    char *const path = rendezvous_path();
    ends[0] = ends[1] = NULL;
#pragma omp parallel num_threads(2)
    {
        const int end = omp_get_thread_num();
        const struct rendezvous rendezvous = {path, end == 0, "127.0.0.1", clock_seconds() + 20};
        struct error error;
        const struct link_options options = {
            rendezvous_socket(&rendezvous, transport->name, &error), end == 0, rendezvous.deadline,
            .piece_bytes = piece_bytes};
        ends[end] = transport->open(&options, &error);
    }
    assert_true(ends[0] != NULL && ends[1] != NULL);
    assert_no_rendezvous_file(path);
    free(path);
}

static inline void open_ends(const struct transport *transport, struct link *ends[2])
{
    open_ends_with_pieces(transport, 0, ends);
}

#endif
