#include "transports/window.h"

#include "common/clock.h"
#include "transports/socket.h"

#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Sends *file, or receives it when it is negative. */
static bool pass_file(int socket, int *file)
{
    char byte = 0;
    struct iovec part = {&byte, 1};
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    char *const passed = control.space + CMSG_LEN(0);
    if (*file >= 0) {
        memcpy(passed, file, sizeof *file);
        return sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
    }
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != 1 || message.msg_controllen == 0)
        return false;
    memcpy(file, passed, sizeof *file);
    return true;
}

static bool obtain_file(int socket, bool create, int64_t bytes, double deadline, int *file,
                        struct error *error)
{
    if (create) {
        *file = memfd_create("headroom", MFD_CLOEXEC);
        if (*file < 0 || ftruncate(*file, bytes) != 0 || !pass_file(socket, file))
            return FAIL_ERRNO(error, "cannot create a shared window");
        return true;
    }
    struct stat status;
    if (!poll_until(socket, POLLIN, deadline) || !pass_file(socket, file))
        return FAIL(error, "the partner did not hand over its shared window");
    if (fstat(*file, &status) != 0 || status.st_size != bytes)
        return FAIL(error, "the partner's shared window has another size");
    return true;
}

void *window_share(int socket, bool create, int64_t bytes, double deadline, struct error *error)
{
    int file = -1;
    void *window = MAP_FAILED;
    if (obtain_file(socket, create, bytes, deadline, &file, error)) {
        window = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (window == MAP_FAILED)
            error_set_errno(error, "cannot map a shared window");
    }
    if (file >= 0)
        close(file);
    return window == MAP_FAILED ? NULL : window;
}
