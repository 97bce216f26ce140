/* Runs the rest of its command line with Windows pipes for stdin and stdout, as a client there
 * would. The Unix pipes that Wine hands a program support little but plain reads and writes. */
#include <windows.h>

static void copy(HANDLE from, HANDLE to) {
    char bytes[65536];
    DWORD count, written;
    while (ReadFile(from, bytes, sizeof bytes, &count, NULL) && count &&
           WriteFile(to, bytes, count, &written, NULL)) {
    }
    CloseHandle(to);
    CloseHandle(from);
}

static DWORD WINAPI feed(void *child_input) {
    copy(GetStdHandle(STD_INPUT_HANDLE), child_input);
    return 0;
}

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, wchar_t *command, int show) {
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    HANDLE input, output;
    PROCESS_INFORMATION child;
    if (!CreatePipe(&startup.hStdInput, &input, NULL, 0) ||
        !CreatePipe(&output, &startup.hStdOutput, NULL, 0) ||
        !SetHandleInformation(startup.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) ||
        !SetHandleInformation(startup.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) ||
        !CreateProcessW(NULL, command, NULL, NULL, TRUE, DETACHED_PROCESS, NULL, NULL, &startup,
                        &child))
        return 127;
    CloseHandle(startup.hStdInput);
    CloseHandle(startup.hStdOutput);
    CreateThread(NULL, 0, feed, input, 0, NULL);
    copy(output, GetStdHandle(STD_OUTPUT_HANDLE));

    DWORD status = 127;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}
