/* system.h on Linux and macOS. */
#include "system.h"

#ifndef _WIN32

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* A socket for each call in flight and each cancel. macOS starts a program with 256. */
enum { WANTED_FILES = 1024 };

const char *const sb_system_no_local_mode = nullptr;

static int found_flags[STDERR_FILENO];
static pid_t parent;

/* What GnuTLS's GNUTLS_SKIP_GLOBAL_INIT defines. Debian's libcurl loads GnuTLS for LDAP and RTMP,
 * and its start before main costs 0.9 MB. A libcurl that uses it for HTTPS starts it itself. */
int _gnutls_global_init_skip(void);
int _gnutls_global_init_skip(void) {
    return 1;
}

void sb_system_prepare_network(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < WANTED_FILES) {
        files.rlim_cur = SB_MIN(files.rlim_max, WANTED_FILES);
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

void sb_system_hide_socket(curl_socket_t socket) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
}

int sb_system_close_socket(curl_socket_t socket) {
    return close(socket);
}

void sb_system_claim_stdio(void) {
    parent = getppid();
    for (int fd = 0; fd < STDERR_FILENO; fd++)
        found_flags[fd] = fcntl(fd, F_GETFL);
}

void sb_system_release_stdio(void) {
    for (int fd = 0; fd < STDERR_FILENO; fd++)
        fcntl(fd, F_SETFL, found_flags[fd]);
}

bool sb_system_reader_gone(void) {
    struct pollfd output = {STDOUT_FILENO, POLLOUT};
    return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP));
}

bool sb_system_parent_gone(void) {
    return getppid() != parent;
}

#endif
