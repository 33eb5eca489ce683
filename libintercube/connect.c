/* intercube_connect. The first rank of the program whose name sorts first calls the other's first
 * rank. That one answers during any call into the library, so a program may connect to several
 * others in any order. A rendezvous file counts only once its program has answered, so the files of
 * killed runs do no harm. */
#include "common/clock.h"
#include "libintercube/collective.h"
#include "libintercube/departure.h"
#include "libintercube/gateways.h"
#include "libintercube/peer.h"
#include "libintercube/progress.h"
#include "libintercube/transport_choice.h"
#include "transports/backoff.h"
#include "transports/endpoint_address.h"
#include "transports/rendezvous_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define DIAL_SECONDS 2
#define LINGER_SECONDS 0.5 /* so that a program of another protocol sees our file too */

struct attempt {
    int socket;
    struct rendezvous_file published; /* of the file that was called */
    struct error problem;
};

static void give_up(struct attempt *attempt)
{
    if (attempt->socket >= 0)
        close(attempt->socket);
    attempt->socket = -1;
    rendezvous_file_release(&attempt->published);
}

/* Returns false if trying again would not help. */
static bool call_partner(intercube_partner *partner, struct attempt *attempt)
{
    const intercube_program *const program = partner->program;
    const struct directory *const directory = &attempt->published.directory;
    if (!gateways_find(partner, directory->token, &attempt->problem))
        return true;
    struct greeting greeting = greeting_from(program, directory->token, GREETING_CONTROL);
    partner->bridged = partner->gateway_count > 0;
    if (!partner->bridged && attempt->published.is_live &&
        !endpoint_address_resolves(&program->endpoint, directory->addresses, &attempt->problem))
        return FAIL(&attempt->problem, "%s, or set INTERCUBE_GATEWAYS to wait for a gateway",
                    attempt->problem.text);
    const double deadline = clock_seconds() + DIAL_SECONDS;
    attempt->socket = partner->bridged
                          ? gateways_dial(partner, &greeting, deadline, &attempt->problem)
                          : endpoint_address_dial(&program->endpoint, directory->addresses,
                                                  &greeting, deadline, &attempt->problem);
    if (attempt->socket < 0)
        error_set(&attempt->problem, "a killed run may have left it, or it needs a gateway: %s",
                  attempt->problem.text);
    return true;
}

/* Reads the partner's file, and calls it if that is our role. Returns false if it can never be
 * reached. */
static bool look_again(intercube_partner *partner, struct attempt *attempt)
{
    const intercube_program *const program = partner->program;
    struct rendezvous_file published;
    if (!rendezvous_file_read(program->prefix, partner->name, &published, &attempt->problem))
        return !published.incompatible;
    const bool calls = strcmp(program->name, partner->name) < 0;
    if (!calls || (attempt->socket >= 0 && strcmp(published.text, attempt->published.text) == 0)) {
        error_set(&attempt->problem, "its program has not connected, or a killed run left it");
        rendezvous_file_release(&published);
        return true;
    }
    give_up(attempt);
    attempt->published = published;
    return call_partner(partner, attempt);
}

static void hear_answer(intercube_partner *partner, struct attempt *attempt)
{
    char answer = '\0';
    const ssize_t bytes = recv(attempt->socket, &answer, 1, 0);
    if (answer == GREETING_ACCEPTED) {
        partner->directory_text = attempt->published.text;
        partner->control_socket = attempt->socket;
        attempt->published.text = NULL;
        attempt->socket = -1;
    } else if (bytes >= 0 || (errno != EAGAIN && errno != EINTR)) {
        give_up(attempt);
    }
}

static int open_control_socket(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    struct progress_wait wait = {program, .naps = true};
    struct attempt attempt = {.socket = -1};
    const double started = clock_seconds();
    int code = INTERCUBE_OK;
    for (double next_look = 0; partner->directory_text == NULL && code == INTERCUBE_OK;) {
        const double now = clock_seconds();
        if (now >= next_look) {
            code = look_again(partner, &attempt) ? INTERCUBE_OK : INTERCUBE_INVALID;
            next_look = now + backoff_file_poll_seconds(now - started);
        }
        if (attempt.socket >= 0)
            hear_answer(partner, &attempt);
        if (partner->directory_text == NULL && code == INTERCUBE_OK && !progress_wait(&wait))
            code = INTERCUBE_TIMEOUT;
    }
    give_up(&attempt);
    char path[PATH_BYTES];
    rendezvous_file_path(program->prefix, partner->name, path);
    if (code == INTERCUBE_TIMEOUT)
        return REFUSE(program, code, "%s did not come to %s within %g s (%s)", partner->name, path,
                      program->timeout_seconds, attempt.problem.text);
    if (code == INTERCUBE_OK)
        return code;
    sleep_seconds(LINGER_SECONDS);
    return REFUSE(program, code, "cannot connect through %s: %s", path, attempt.problem.text);
}

static int share_directory(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    int64_t bytes = program->rank == 0 ? (int64_t)strlen(partner->directory_text) : 0;
    char *text = partner->directory_text;
    int code = collective_broadcast_copy(program, &text, &bytes);
    struct directory directory = {0};
    if (code == INTERCUBE_OK && !directory_parse(text, &directory, &(int){0}, &program->error))
        code = INTERCUBE_SYSTEM;
    if (code == INTERCUBE_OK && !partner_identify(partner, directory.size, directory.token))
        code = REFUSE(program, INTERCUBE_INVALID, "two programs call themselves %s", partner->name);
    if (code == INTERCUBE_OK) {
        free(partner->directory.addresses);
        partner->directory = directory;
    } else {
        free(directory.addresses);
    }
    if (program->rank != 0)
        collective_free(program, text);
    return collective_agree(program, code);
}

static int share_gateways(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    char *gateways = (char *)partner->gateways;
    int64_t bytes =
        partner->bridged ? partner->gateway_count * (int64_t)sizeof(struct gateway_address) : 0;
    const int code = collective_broadcast_copy(program, &gateways, &bytes);
    if (code != INTERCUBE_OK) {
        collective_free(program, gateways);
        gateways = NULL;
        bytes = 0;
    }
    partner->gateways = (struct gateway_address *)gateways;
    partner->gateway_count = (int)(bytes / (int64_t)sizeof(struct gateway_address));
    partner->bridged = partner->gateway_count > 0;
    return code;
}

static bool has_ended(const intercube_partner *partner)
{
    bool ended = partner->has_left || partner->killed != NULL;
    for (int rank = 0; rank < partner->directory.size; rank++)
        ended |= partner->peers[rank] != NULL && partner->peers[rank]->heard_goodbye;
    return ended;
}

/* Collective: if any rank knows that the connected partner of this name has ended, its name becomes
 * free for a new one. */
static int free_name_if_ended(intercube_program *program, intercube_partner *partner)
{
    int64_t min = 0;
    int64_t ended = 0;
    progress_all(program);
    progress_notice_departures(program);
    const int code = collective_range(program, has_ended(partner), &min, &ended);
    if (code != INTERCUBE_OK || !ended)
        return code;
    return departure_free_name(partner);
}

/* The first rank does this last, since a partner that it admits may at once call the others. */
static int forget_former(intercube_program *program, const char *name)
{
    const int code = program->rank == 0 ? collective_agree(program, INTERCUBE_OK) : INTERCUBE_OK;
    for (int i = 0; i < REMEMBERED_PARTNERS; i++) {
        if (strcmp(program->former[i].name, name) == 0)
            program->former[i] = (struct former_partner){0};
    }
    return program->rank == 0 ? code : collective_agree(program, INTERCUBE_OK);
}

int intercube_connect(intercube_program *program, const char *name, intercube_partner **connected)
{
    if (connected == NULL)
        return INTERCUBE_INVALID;
    *connected = NULL;
    if (program == NULL || !program->joined)
        return INTERCUBE_INVALID; /* the message of the failed join stands */
    if (name == NULL || !rendezvous_name_is_valid(name) || strcmp(name, program->name) == 0)
        return REFUSE(program, INTERCUBE_INVALID,
                      "a partner needs a name of its own, of 1 to 63 letters, digits, '_' and '-'");
    intercube_partner *partner = partner_named(program, name);
    const int freed =
        partner != NULL && partner->connected ? free_name_if_ended(program, partner) : INTERCUBE_OK;
    if (freed != INTERCUBE_OK)
        return freed;
    partner = partner_named(program, name);
    if (partner == NULL)
        return collective_agree(program, REFUSE(program, INTERCUBE_SYSTEM, "out of memory"));
    if (!partner->connected) {
        int code = forget_former(program, name);
        if (code == INTERCUBE_OK)
            code = collective_agree(program, program->rank == 0 ? open_control_socket(partner)
                                                                : INTERCUBE_OK);
        if (code == INTERCUBE_OK)
            code = share_directory(partner);
        if (code == INTERCUBE_OK)
            code = share_gateways(partner);
        if (code == INTERCUBE_OK)
            code = transport_choice_agree(partner);
        if (code != INTERCUBE_OK)
            return code;
    }
    partner->connected = true;
    *connected = partner;
    return INTERCUBE_OK;
}
