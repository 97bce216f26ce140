/* Opens listening sockets. */
#include "listen.h"

#include "sqlbridge/base/str.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* -1 with errno set. */
static int listen_at(const struct sockaddr *address, socklen_t size) {
    int fd = socket(address->sa_family, SOCK_STREAM, 0);
    if (fd < 0)
        return -1;
    int on = 1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 && bind(fd, address, size) == 0 &&
        listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static int bound_port(int fd) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6 = {}};
    socklen_t size = sizeof address;
    getsockname(fd, &address.any, &size);
    return ntohs(address.any.sa_family == AF_INET6 ? address.v6.sin6_port : address.v4.sin_port);
}

int sb_listen_tcp(const char *host, int *port, sb_error *error) {
    char service[12];
    snprintf(service, sizeof service, "%d", *port);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = nullptr;
    bool bracketed = *host == '[';
    char *name = sb_str_dup((sb_str){host + bracketed, strlen(host) - (bracketed ? 2 : 0)});
    int status = getaddrinfo(name, service, &wanted, &found);
    free(name);
    int fd = status == 0 ? listen_at(found->ai_addr, found->ai_addrlen) : -1;
    if (fd < 0)
        sb_error_set(error, SB_ERR_IO, "--listen: cannot listen on %s port %s: %s.", host, service,
                     status == 0 ? strerror(errno) : gai_strerror(status));
    else
        *port = bound_port(fd);
    if (found)
        freeaddrinfo(found);
    return fd;
}

int sb_listen_unix(const char *path, sb_error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        sb_error_set(error, SB_ERR_TOO_LARGE,
                     "%s is too long a path for a socket. Set TMPDIR to a shorter one.", path);
        return -1;
    }
    memcpy(address.sun_path, path, strlen(path));
    int fd = listen_at((struct sockaddr *)&address, sizeof address);
    if (fd < 0)
        sb_error_set(error, SB_ERR_IO, "Cannot listen on %s: %s.", path, strerror(errno));
    return fd;
}
