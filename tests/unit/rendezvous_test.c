/* The rendezvous on a file system that caches missing names as NFS does, and with bad addresses. */
#undef _FORTIFY_SOURCE // NOLINT(clang-diagnostic-reserved-macro-identifier)
#include "tests/unit/links.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/syscall.h>

/* Each thread is an NFS client. By nfs(5), a client goes on believing that a name is missing until
 * it changes the folder. */
static _Thread_local char believed_missing[PATH_BYTES];

int open(const char *path, int flags, ...) /* NOLINT(readability-inconsistent-*) */
{
    if (flags & O_CREAT)
        believed_missing[0] = '\0';
    errno = ENOENT;
    const int file = strcmp(path, believed_missing) == 0
                         ? -1
                         : (int)syscall(SYS_openat, AT_FDCWD, path, flags, 0600);
    if (file < 0 && errno == ENOENT)
        snprintf(believed_missing, sizeof believed_missing, "%s", path);
    return file;
}

int unlink(const char *path) /* NOLINT(readability-inconsistent-*) */
{
    const int result = unlinkat(AT_FDCWD, path, 0);
    if (result == 0)
        believed_missing[0] = '\0';
    return result;
}

TEST(a_caller_that_came_first_finds_the_file_although_its_name_was_cached_as_missing)
{
    char *const path = rendezvous_path();
    int sockets[2] = {-1, -1};
#pragma omp parallel num_threads(2)
    {
        const int end = omp_get_thread_num();
        struct error error;
        if (end == 1)
            rendezvous_file_read("", path, &(struct rendezvous_file){0}, &error);
#pragma omp barrier
        const struct rendezvous rendezvous = {path, end == 0, "127.0.0.1", clock_seconds() + 20};
        sockets[end] = rendezvous_socket(&rendezvous, "tcp", &error);
    }
    assert_true(sockets[0] >= 0 && sockets[1] >= 0);
    close(sockets[0]);
    close(sockets[1]);
    free(path);
}

/* A name with an empty label cannot be put into a DNS query, so none is sent. */
TEST(a_host_name_that_does_not_resolve_is_the_error_and_not_the_deadline)
{
    char *const path = rendezvous_path();
    struct endpoint_address far = {
        .place = "elsewhere", .local = "none", .network = {"no..such", "4000"}, .world_size = 1};
    struct directory directory = {.transport = "auto", .size = 1, .addresses = &far};
    struct error error;
    int file = -1;
    assert_true(token_draw(directory.token, &error));
    assert_int_equal(rendezvous_file_publish("", path, &directory, &file, &error), RENDEZVOUS_OK);
    const struct rendezvous rendezvous = {.path = path, .deadline = clock_seconds() + 60};
    assert_int_equal(rendezvous_socket(&rendezvous, "tcp", &error), -1);
    assert_true(clock_seconds() < rendezvous.deadline);
    assert_contains(error.text, "cannot resolve the host name no..such");
    rendezvous_file_remove("", path, &file);
    free(path);
}

TEST(the_socket_is_on_the_interface_that_libintercube_would_use)
{
    char *const path = rendezvous_path();
    int sockets[2] = {-1, -1};
    setenv("INTERCUBE_INTERFACE", "127.0.0.7", 1);
#pragma omp parallel num_threads(2)
    {
        const int end = omp_get_thread_num();
        const struct rendezvous rendezvous = {path, end == 0, "127.0.0.1", clock_seconds() + 20};
        sockets[end] = rendezvous_socket(&rendezvous, "tcp", &(struct error){0});
    }
    unsetenv("INTERCUBE_INTERFACE");
    const struct sockaddr_in wanted = {.sin_family = AF_INET, .sin_addr = {htonl(0x7f000007)}};
    assert_true(socket_has_address(sockets[0], (const struct sockaddr *)&wanted));
    close(sockets[0]);
    close(sockets[1]);
    free(path);
}

int main(void)
{
    return RUN_TESTS(
        CASE(a_caller_that_came_first_finds_the_file_although_its_name_was_cached_as_missing),
        CASE(a_host_name_that_does_not_resolve_is_the_error_and_not_the_deadline),
        CASE(the_socket_is_on_the_interface_that_libintercube_would_use));
}
