/* Connecting. The first rank of the program with the earlier name calls the other's, which answers
 * during any call into the library, so programs may connect to several others in any order. A file
 * counts only once its program has answered, which passes over those left by killed runs. */
#include "common/clock.h"
#include "kernels/intercube/collective.h"
#include "kernels/intercube/gateways.h"
#include "kernels/intercube/peer.h"
#include "kernels/intercube/progress.h"
#include "kernels/intercube/transport_choice.h"
#include "transports/endpoint_address.h"
#include "transports/rendezvous_file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define DIAL_SECONDS 2
#define LINGER_SECONDS 0.5 /* so that a program of another protocol sees our file too */

struct attempt {
    int socket;
    struct notice notice; /* of the file that was called */
    struct error trouble;
};

static void give_up(struct attempt *attempt)
{
    if (attempt->socket >= 0)
        close(attempt->socket);
    attempt->socket = -1;
    notice_release(&attempt->notice);
}

static void call_partner(intercube_partner *partner, struct attempt *attempt)
{
    const intercube_program *const program = partner->program;
    const struct directory *const directory = &attempt->notice.directory;
    if (!gates_find(partner, directory->token, &attempt->trouble))
        return;
    struct greeting greeting = greeting_from(program, directory->token, MEETING);
    partner->bridged = partner->gate_count > 0;
    const double deadline = clock_seconds() + DIAL_SECONDS;
    attempt->socket = partner->bridged ? gates_call(partner, &greeting, deadline, &attempt->trouble)
                                       : call_card(&program->card, directory->cards, &greeting,
                                                   deadline, &attempt->trouble);
    if (attempt->socket < 0)
        error_set(&attempt->trouble, "a killed run may have left it, or it needs a gateway: %s",
                  attempt->trouble.text);
}

/* Returns false if the partner can never be met. */
static bool look_again(intercube_partner *partner, struct attempt *attempt)
{
    const intercube_program *const program = partner->program;
    struct notice notice;
    if (!noticeboard_read(program->prefix, partner->name, &notice, &attempt->trouble))
        return !notice.refuses;
    const bool calls = strcmp(program->name, partner->name) < 0;
    if (!calls || (attempt->socket >= 0 && strcmp(notice.text, attempt->notice.text) == 0)) {
        error_set(&attempt->trouble, "its program has not connected, or a killed run left it");
        notice_release(&notice);
        return true;
    }
    give_up(attempt);
    attempt->notice = notice;
    call_partner(partner, attempt);
    return true;
}

static void hear_answer(intercube_partner *partner, struct attempt *attempt)
{
    char answer = '\0';
    const ssize_t bytes = recv(attempt->socket, &answer, 1, 0);
    if (answer == '+') {
        partner->met = attempt->notice.text;
        partner->meeting = attempt->socket;
        attempt->notice.text = NULL;
        attempt->socket = -1;
    } else if (bytes >= 0 || (errno != EAGAIN && errno != EINTR)) {
        give_up(attempt);
    }
}

static int meet(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    struct patience patience = {program, .naps = true};
    struct attempt attempt = {.socket = -1};
    const double started = clock_seconds();
    int code = INTERCUBE_OK;
    for (double next_look = 0; partner->met == NULL && code == INTERCUBE_OK;) {
        const double now = clock_seconds();
        if (now >= next_look) {
            code = look_again(partner, &attempt) ? INTERCUBE_OK : INTERCUBE_INVALID;
            next_look = now + fmin(0.2, 1e-3 + (now - started) / 10);
        }
        if (attempt.socket >= 0)
            hear_answer(partner, &attempt);
        if (partner->met == NULL && code == INTERCUBE_OK && !progress_wait(&patience))
            code = INTERCUBE_TIMEOUT;
    }
    give_up(&attempt);
    char path[PATH_BYTES];
    noticeboard_path(program->prefix, partner->name, path);
    if (code == INTERCUBE_TIMEOUT)
        return REFUSE(program, code, "%s did not come to %s within %g s (%s)", partner->name, path,
                      program->timeout_seconds, attempt.trouble.text);
    if (code == INTERCUBE_OK)
        return code;
    sleep_seconds(LINGER_SECONDS);
    return REFUSE(program, code, "cannot connect through %s: %s", path, attempt.trouble.text);
}

static int learn_directory(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    int64_t bytes = program->rank == 0 ? (int64_t)strlen(partner->met) : 0;
    char *text = partner->met;
    int code = collective_spread_copy(program, &text, &bytes);
    struct directory directory = {0};
    if (code == INTERCUBE_OK && !directory_parse(text, &directory, &(int){0}, &program->error))
        code = INTERCUBE_SYSTEM;
    if (code == INTERCUBE_OK && !partner_identify(partner, directory.size, directory.token))
        code = REFUSE(program, INTERCUBE_INVALID, "two programs call themselves %s", partner->name);
    if (code == INTERCUBE_OK) {
        free(partner->directory.cards);
        partner->directory = directory;
    } else {
        free(directory.cards);
    }
    if (program->rank != 0)
        collective_free(program, text);
    return collective_agree(program, code);
}

static int learn_gates(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    char *gates = (char *)partner->gates;
    int64_t bytes = partner->bridged ? partner->gate_count * (int64_t)sizeof(struct gate) : 0;
    const int code = collective_spread_copy(program, &gates, &bytes);
    if (code != INTERCUBE_OK) {
        collective_free(program, gates);
        gates = NULL;
        bytes = 0;
    }
    partner->gates = (struct gate *)gates;
    partner->gate_count = (int)(bytes / (int64_t)sizeof(struct gate));
    partner->bridged = partner->gate_count > 0;
    return code;
}

int intercube_connect(intercube_program *program, const char *name, intercube_partner **connected)
{
    *connected = NULL;
    if (program == NULL || !program->joined)
        return INTERCUBE_INVALID; /* the message of the failed join stands */
    if (name == NULL || !wire_name_is_valid(name) || strcmp(name, program->name) == 0)
        return REFUSE(program, INTERCUBE_INVALID,
                      "a partner needs a name of its own, of 1 to 63 letters, digits, '_' and '-'");
    intercube_partner *const partner = partner_named(program, name);
    if (partner == NULL)
        return collective_agree(program, REFUSE(program, INTERCUBE_SYSTEM, "out of memory"));
    if (!partner->connected) {
        int code = collective_agree(program, program->rank == 0 ? meet(partner) : INTERCUBE_OK);
        if (code == INTERCUBE_OK)
            code = learn_directory(partner);
        if (code == INTERCUBE_OK)
            code = learn_gates(partner);
        if (code == INTERCUBE_OK)
            code = medium_settle(partner);
        if (code != INTERCUBE_OK)
            return code;
    }
    partner->connected = true;
    *connected = partner;
    return INTERCUBE_OK;
}
