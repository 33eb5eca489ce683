/* intercube_join, and the questions that a program can ask. */
#include "libintercube/collective.h"
#include "libintercube/connection_manager.h"
#include "libintercube/gateways.h"
#include "libintercube/transport_choice.h"
#include "transports/rdma_cards.h"
#include "transports/rendezvous_file.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_SECONDS 300

/* The caller's locale may have a decimal comma. */
static int read_timeout(intercube_program *program, double given)
{
    const char *const text = setting_or(NULL, "INTERCUBE_TIMEOUT", NULL);
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = "";
    const double seconds = given != 0     ? given
                           : text != NULL ? strtod_l(text, &end, plain)
                                          : DEFAULT_TIMEOUT_SECONDS;
    freelocale(plain);
    if (!(seconds > 0 && seconds < 1e9) || (*end != '\0' && strcmp(end, "s") != 0))
        return REFUSE(program, INTERCUBE_INVALID,
                      "the timeout must be a number of seconds above zero");
    program->timeout_seconds = seconds;
    return INTERCUBE_OK;
}

static int read_gateways(intercube_program *program)
{
    const char *const text = setting_or(NULL, "INTERCUBE_GATEWAYS", NULL);
    char *end = "";
    const long count = text != NULL ? strtol(text, &end, 10) : -1;
    if (text != NULL && (count < 0 || count > MAX_GATEWAYS || end == text || *end != '\0'))
        return REFUSE(program, INTERCUBE_INVALID,
                      "INTERCUBE_GATEWAYS must be a number from 0 to %d", MAX_GATEWAYS);
    program->required_gateways = (int)count;
    return INTERCUBE_OK;
}

static int code_of(enum rendezvous_status status)
{
    return status == RENDEZVOUS_OK         ? INTERCUBE_OK
           : status == RENDEZVOUS_BAD_NAME ? INTERCUBE_INVALID
                                           : INTERCUBE_SYSTEM;
}

static int read_options(intercube_program *program, const char *name,
                        const intercube_options *options)
{
    program->interrupted = options->interrupted;
    if (name == NULL || !rendezvous_name_is_valid(name))
        return REFUSE(program, INTERCUBE_INVALID,
                      "a name has from 1 to 63 letters, digits, '_' and '-'");
    snprintf(program->name, NAME_BYTES, "%s", name);
    int code =
        code_of(rendezvous_prefix(options->folder, options->run, program->prefix, &program->error));
    if (code == INTERCUBE_OK)
        code = read_timeout(program, options->timeout_seconds);
    if (code == INTERCUBE_OK)
        code = read_gateways(program);
    if (code != INTERCUBE_OK)
        return code;
    if (!transport_choice_parse(setting_or(options->transport, "INTERCUBE_TRANSPORT", "auto"),
                                program->transport, &program->error))
        return INTERCUBE_INVALID;
    return connections_listen(program, setting_or(options->interface, "INTERCUBE_INTERFACE", NULL))
               ? INTERCUBE_OK
               : INTERCUBE_SYSTEM;
}

/* Collective: keeps the RDMA provider only if every rank has the same. libfabric is slow to load,
 * so it is asked only on a host that has a card. */
static int find_rdma(intercube_program *program)
{
    struct card cards[MAX_CARDS];
    error_set(&program->why_no_rdma, "not all ranks can open one provider on one network");
    if (strcmp(program->transport, "auto") == 0 && rdma_cards_up(cards) > 0 &&
        !fabric_describe_rdma(program->rdma, sizeof program->rdma, &program->why_no_rdma))
        strcpy(program->rdma, RDMA_UNUSABLE);
    uint64_t hash = 0;
    for (const char *letter = program->rdma; *letter != '\0'; letter++)
        hash = 131 * hash + (unsigned char)*letter;
    int64_t min = 0;
    int64_t max = 0;
    const int code = collective_range(program, (int64_t)(hash >> 1), &min, &max);
    if (min != max)
        strcpy(program->rdma, RDMA_UNUSABLE);
    return code;
}

static int publish(intercube_program *program, int code)
{
    struct directory directory = {.size = program->size};
    if (code == INTERCUBE_OK && program->rank == 0) {
        directory.addresses = calloc((size_t)program->size, sizeof *directory.addresses);
        if (directory.addresses == NULL)
            code = REFUSE(program, INTERCUBE_SYSTEM, "out of memory");
        else if (!token_draw(program->token, &program->error))
            code = INTERCUBE_SYSTEM;
        program->token[0] = TOKEN_COMPARES;
    }
    code = collective_agree(program, code);
    if (code == INTERCUBE_OK)
        code = collective_broadcast(program, program->token, TOKEN_BYTES, 0);
    if (code == INTERCUBE_OK)
        code = find_rdma(program);
    memcpy(directory.rdma, program->rdma, NAME_BYTES);
    MPI_Request request;
    if (code == INTERCUBE_OK)
        code = collective_await(program,
                                MPI_Igather(&program->endpoint, sizeof program->endpoint, MPI_BYTE,
                                            directory.addresses, sizeof program->endpoint, MPI_BYTE,
                                            0, program->comm, &request),
                                &request);
    memcpy(directory.token, program->token, TOKEN_BYTES);
    memcpy(directory.transport, program->transport, NAME_BYTES);
    if (code == INTERCUBE_OK)
        code = collective_agree(program, program->rank == 0
                                             ? code_of(rendezvous_file_publish(
                                                   program->prefix, program->name, &directory,
                                                   &program->file, &program->error))
                                             : INTERCUBE_OK);
    collective_free(program, directory.addresses);
    return code;
}

/* Open MPI's handles are pointers and MPICH's are integers, so the other kind would crash the first
 * call that takes one. MPI_Get_library_version takes none. */
static int check_mpi_library(intercube_program *program)
{
    char version[8192 + 1] = ""; /* the longest that either kind writes */
    MPI_Get_library_version(version, &(int){0});
#ifdef OPEN_MPI
    const char *const ours = "Open MPI";
    const bool differs =
        strstr(version, "MPICH") != NULL || strstr(version, "Intel(R) MPI") != NULL;
#else
    const char *const ours = "MPICH or a relative of it";
    const bool differs = strstr(version, "Open MPI") != NULL;
#endif
    if (differs)
        return REFUSE(program, INTERCUBE_UNSUPPORTED,
                      "this libintercube was built for %s, but the program runs with %.*s: build "
                      "the library with the program's own MPI, as in `make MPICC=mpicc`",
                      ours, (int)strcspn(version, ",\n"), version);
    int started = 0;
    MPI_Initialized(&started);
    return started
               ? INTERCUBE_OK
               : REFUSE(program, INTERCUBE_INVALID, "joining needs MPI_Init and a communicator");
}

static int create_program(intercube_program **created)
{
    if (created == NULL)
        return INTERCUBE_INVALID;
    intercube_program *const program = *created = calloc(1, sizeof *program);
    if (program == NULL)
        return INTERCUBE_SYSTEM;
    program->timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    program->comm = MPI_COMM_NULL;
    program->file = -1;
    return check_mpi_library(program);
}

static int join(intercube_program *program, const char *name, MPI_Comm comm,
                const intercube_options *options)
{
    if (comm == MPI_COMM_NULL)
        return REFUSE(program, INTERCUBE_INVALID, "joining needs MPI_Init and a communicator");
    MPI_Comm_rank(comm, &program->rank);
    MPI_Comm_size(comm, &program->size);
    MPI_Comm_rank(MPI_COMM_WORLD, &program->endpoint.world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &program->endpoint.world_size);
    int code = read_options(program, name, options != NULL ? options : &(intercube_options){0});
    if (program->size > MAX_PROGRAM_RANKS)
        code =
            REFUSE(program, INTERCUBE_INVALID, "a program has at most %d ranks", MAX_PROGRAM_RANKS);
    MPI_Request request;
    const int copied =
        collective_await(program, MPI_Comm_idup(comm, &program->comm, &request), &request);
    if (copied != INTERCUBE_OK)
        return copied;
    MPI_Comm_set_errhandler(program->comm, MPI_ERRORS_RETURN);
    code = publish(program, code);
    program->joined = code == INTERCUBE_OK;
    return code;
}

int intercube_join(const char *name, MPI_Comm comm, const intercube_options *options,
                   intercube_program **program)
{
    const int code = create_program(program);
    return code != INTERCUBE_OK ? code : join(*program, name, comm, options);
}

int intercube_join_fortran(const char *name, const MPI_Fint *comm, const intercube_options *options,
                           intercube_program **program)
{
    const int code = create_program(program);
    return code != INTERCUBE_OK
               ? code
               : join(*program, name, comm != NULL ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD, options);
}

const char *intercube_error(const intercube_program *program)
{
    return program != NULL ? program->error.text : "out of memory";
}

int intercube_rank(const intercube_program *program)
{
    return program != NULL ? program->rank : 0;
}

int intercube_size(const intercube_program *program)
{
    return program != NULL ? program->size : 0;
}

int intercube_partner_size(const intercube_partner *partner)
{
    return partner != NULL ? partner->directory.size : 0;
}

const char *intercube_partner_transport(intercube_partner *partner, int rank)
{
    const struct peer *const peer =
        rank >= 0 && rank < intercube_partner_size(partner) ? partner->peers[rank] : NULL;
    const struct link *const link = peer != NULL && peer->out != NULL ? peer->out->link : NULL;
    if (link == NULL || link->transport != &fabric_transport)
        return link != NULL ? link->transport->name : "";
    snprintf(partner->program->transport_text, sizeof partner->program->transport_text, "fabric:%s",
             link->provider);
    return partner->program->transport_text;
}
