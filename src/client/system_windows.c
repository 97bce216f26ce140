/* system.h on Windows. */
#include "system.h"

#ifdef _WIN32

#include <uv.h>
#include <winternl.h>

enum { PIPE_CLOSING = 4 }; /* FILE_PIPE_CLOSING_STATE, which only the driver kit defines */

const char *const sb_system_no_local_mode =
    "--db, --config and --demo need sqlbridge-server, which does not run on Windows. Run it on "
    "another machine or in WSL, and reach it with --url.";

static HANDLE parent;

void sb_system_prepare_network(void) {
}

void sb_system_hide_socket(curl_socket_t socket) {
    SetHandleInformation((HANDLE)socket, HANDLE_FLAG_INHERIT, 0);
}

int sb_system_close_socket(curl_socket_t socket) {
    return closesocket(socket);
}

void sb_system_claim_stdio(void) {
    parent = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)uv_os_getppid());
}

void sb_system_release_stdio(void) {
    if (parent)
        CloseHandle(parent);
}

bool sb_system_reader_gone(void) {
    IO_STATUS_BLOCK status;
    FILE_PIPE_LOCAL_INFORMATION pipe;
    return NtQueryInformationFile(GetStdHandle(STD_OUTPUT_HANDLE), &status, &pipe, sizeof pipe,
                                  FilePipeLocalInformation) == 0 &&
           pipe.NamedPipeState == PIPE_CLOSING;
}

bool sb_system_parent_gone(void) {
    return parent && WaitForSingleObject(parent, 0) == WAIT_OBJECT_0;
}

#endif
