#include "libintercube/transport_choice.h"

#include "common/numbers.h"
#include "libintercube/collective.h"
#include "libintercube/connection_manager.h"
#include "libintercube/progress.h"
#include "transports/endpoint_address.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define ACROSS_TAG 27182

/* MPI's calls that join two programs have no timeout, so the first ranks first tell each other
 * whether they are ready. */
struct readiness {
    char refusal[512]; /* empty when ready */
    char port[1024];
};

_Static_assert(MPI_MAX_PORT_NAME <= 1024, "a port's name fits");

bool transport_choice_parse(const char *text, char transport[NAME_BYTES], struct error *error)
{
    static const char *const KNOWN[] = {"auto", "shm", "tcp", "fabric", "mpi", "ports"};
    memset(transport, 0, NAME_BYTES);
    bool plain = strlen(text) < NAME_BYTES;
    for (size_t i = 0; plain && text[i] != '\0'; i++) {
        plain = isgraph((unsigned char)text[i]);
        transport[i] = (char)tolower((unsigned char)text[i]);
    }
    bool known = strncmp(transport, "fabric:", 7) == 0 && transport[7] != '\0';
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        known |= strcmp(transport, KNOWN[i]) == 0;
    return (plain && known) || FAIL(error,
                                    "unknown transport '%.80s': use auto, shm, tcp, fabric, "
                                    "fabric:PROVIDER, mpi or ports",
                                    text);
}

static bool mpi_went_well(int code, const char *call, struct error *error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    if (code == MPI_SUCCESS)
        return true;
    MPI_Error_string(code, text, &(int){0});
    const char *const last_line =
        strrchr(text, '\n'); /* MPICH gives a stack, with the cause last */
    return FAIL(error, "%s fails in this MPI library: %s", call,
                last_line != NULL ? last_line + 1 : text);
}

/* An error that belongs to no communicator goes to MPI_COMM_WORLD or MPI_COMM_SELF, depending on
 * the version of MPI. */
static bool open_port(char *port, struct error *error)
{
#ifdef OPEN_MPI
    if (getenv("OMPI_MCA_pmix_server_uri") == NULL)
        return FAIL(error, "Open MPI's ports join separate jobs only through ompi-server: name it "
                           "in OMPI_MCA_pmix_server_uri");
#endif
    const MPI_Comm comms[2] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[2];
    for (int i = 0; i < 2; i++) {
        MPI_Comm_get_errhandler(comms[i], &handlers[i]);
        MPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
    }
    const bool opened = mpi_went_well(MPI_Open_port(MPI_INFO_NULL, port), "MPI_Open_port", error);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_set_errhandler(comms[i], handlers[i]);
        MPI_Errhandler_free(&handlers[i]);
    }
    return opened;
}

static bool works(const char *transport, struct error *error)
{
    char port[MPI_MAX_PORT_NAME];
    if (strncmp(transport, "fabric", 6) == 0)
        return transport_works(transport, error);
    return strcmp(transport, "ports") != 0 ||
           (open_port(port, error) && MPI_Close_port(port) == MPI_SUCCESS);
}

int intercube_transport_works(const char *transport, char *reason, size_t capacity)
{
    char name[NAME_BYTES];
    struct error error = {""};
    const int code = !transport_choice_parse(transport != NULL ? transport : "", name, &error)
                         ? INTERCUBE_INVALID
                     : !works(name, &error) ? INTERCUBE_UNSUPPORTED
                                            : INTERCUBE_OK;
    snprintf(reason, reason != NULL ? capacity : 0, "%s", error.text);
    return code;
}

/* The library prints nothing, so it cannot fall back to TCP and still let the user know. */
static bool would_waste_rdma(const intercube_partner *partner)
{
    return strcmp(partner->transport, "auto") == 0 && partner->program->rdma[0] != '\0' &&
           partner->directory.rdma[0] != '\0' && !connections_share_rdma(partner);
}

static int check_reach(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    const struct endpoint_address *const own = &program->endpoint;
    for (const struct endpoint_address *endpoint = partner->directory.addresses;
         endpoint < partner->directory.addresses + partner->directory.size; endpoint++) {
        if (strcmp(partner->transport, "shm") == 0 && strcmp(endpoint->place, own->place) != 0)
            return REFUSE(program, INTERCUBE_UNSUPPORTED, "shm cannot reach %s on %s",
                          partner->name, endpoint->network.host);
        if (would_waste_rdma(partner) && !endpoint_addresses_are_local(own, endpoint))
            return REFUSE(program, INTERCUBE_UNSUPPORTED,
                          "%s and %s have RDMA cards, but cannot use them; set "
                          "INTERCUBE_TRANSPORT=tcp to do without: %s",
                          program->name, partner->name, program->why_no_rdma.text);
        if (strcmp(partner->transport, "mpi") == 0 &&
            (endpoint->world_size != own->world_size || endpoint->world_rank == own->world_rank))
            return REFUSE(program, INTERCUBE_UNSUPPORTED,
                          "the transport mpi needs %s and %s in one launch", program->name,
                          partner->name);
    }
    return works(partner->transport, &program->error) ? INTERCUBE_OK : INTERCUBE_UNSUPPORTED;
}

static int exchange_readiness(intercube_partner *partner, struct readiness *readiness)
{
    intercube_program *const program = partner->program;
    struct progress_wait wait = {program, .naps = true};
    struct readiness theirs;
    size_t heard = 0;
    bool open = send(partner->control_socket, readiness, sizeof *readiness, MSG_NOSIGNAL) ==
                sizeof *readiness;
    while (open && heard < sizeof theirs) {
        const ssize_t bytes =
            recv(partner->control_socket, (char *)&theirs + heard, sizeof theirs - heard, 0);
        heard += (size_t)larger(bytes, 0);
        open = bytes > 0 || (bytes < 0 && (errno == EAGAIN || errno == EINTR));
        if (open && heard < sizeof theirs && !progress_wait(&wait))
            return REFUSE(program, INTERCUBE_TIMEOUT, "%s did not connect to %s within %g s",
                          partner->name, program->name, program->timeout_seconds);
    }
    if (!open)
        return REFUSE(program, INTERCUBE_GONE, "%s went away while connecting", partner->name);
    if (readiness->port[0] == '\0')
        memcpy(readiness->port, theirs.port, sizeof theirs.port - 1);
    return theirs.refusal[0] == '\0' ? INTERCUBE_OK
                                     : REFUSE(program, INTERCUBE_UNSUPPORTED, "in %s: %.500s",
                                              partner->name, theirs.refusal);
}

static int join_through_mpi(intercube_partner *partner, int code)
{
    intercube_program *const program = partner->program;
    const bool ports = strcmp(partner->transport, "ports") == 0;
    const bool accepts = strcmp(program->name, partner->name) > 0;
    struct readiness readiness = {"", ""};
    if (program->rank == 0) {
        if (code == INTERCUBE_OK && ports && accepts && !open_port(readiness.port, &program->error))
            code = INTERCUBE_UNSUPPORTED;
        snprintf(readiness.refusal, sizeof readiness.refusal, "%.500s",
                 code != INTERCUBE_OK ? program->error.text : "");
        const int exchanged = exchange_readiness(partner, &readiness);
        code = code != INTERCUBE_OK ? REFUSE(program, code, "%s", readiness.refusal) : exchanged;
    }
    code = collective_agree(program, code);
    if (code != INTERCUBE_OK)
        return code;
    const int result = !ports    ? MPI_Intercomm_create(program->comm, 0, MPI_COMM_WORLD,
                                                        partner->directory.addresses[0].world_rank,
                                                        ACROSS_TAG, &partner->intercomm)
                       : accepts ? MPI_Comm_accept(readiness.port, MPI_INFO_NULL, 0, program->comm,
                                                   &partner->intercomm)
                                 : MPI_Comm_connect(readiness.port, MPI_INFO_NULL, 0, program->comm,
                                                    &partner->intercomm);
    if (ports && accepts && program->rank == 0)
        MPI_Close_port(readiness.port);
    if (mpi_went_well(result, "joining the programs", &program->error))
        return INTERCUBE_OK;
    partner->intercomm = MPI_COMM_NULL;
    return INTERCUBE_UNSUPPORTED;
}

static int check_gateways(const intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    for (int i = 0; i < partner->gateway_count; i++) {
        const char *const transport = partner->gateways[i].transport;
        if ((i == 0 || strcmp(transport, partner->gateways[i - 1].transport) != 0) &&
            !transport_works(transport, &program->error))
            return INTERCUBE_UNSUPPORTED;
    }
    return INTERCUBE_OK;
}

int transport_choice_agree(intercube_partner *partner)
{
    intercube_program *const program = partner->program;
    if (partner->bridged)
        return collective_agree(program, check_gateways(partner));
    const char *const ours = program->transport;
    const char *const theirs = partner->directory.transport;
    if (strcmp(ours, "auto") != 0 && strcmp(theirs, "auto") != 0 && strcmp(ours, theirs) != 0)
        return REFUSE(program, INTERCUBE_INVALID, "%s asks for the transport %s, and %s for %s",
                      program->name, ours, partner->name, theirs);
    if (!transport_choice_parse(strcmp(ours, "auto") != 0 ? ours : theirs, partner->transport,
                                &program->error))
        return INTERCUBE_INVALID;
    const int code = collective_agree(program, check_reach(partner));
    const bool through_mpi =
        strcmp(partner->transport, "mpi") == 0 || strcmp(partner->transport, "ports") == 0;
    return through_mpi ? join_through_mpi(partner, code) : code;
}
