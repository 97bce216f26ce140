/* platform.h on Windows. */
#include "platform.h"

#ifdef _WIN32

#include "sqlbridge/base/os.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#include <shellapi.h>

/* The blocks whose characters are not one column wide. Windows has no wcwidth. */
static const struct {
    uint32_t first, last;
    size_t width;
} blocks[] = {
    {0x0300, 0x036F, 0}, {0x1100, 0x115F, 2},   {0x200B, 0x200D, 0},   {0x2E80, 0xA4CF, 2},
    {0xAC00, 0xD7A3, 2}, {0xF900, 0xFAFF, 2},   {0xFE00, 0xFE0F, 0},   {0xFF00, 0xFF60, 2},
    {0xFFE0, 0xFFE6, 2}, {0x1F300, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2},
};

void sb_platform_init(int *argc, char ***argv) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);

    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), argc);
    *argv = sb_alloc((size_t)*argc + 1, sizeof **argv);
    for (int i = 0; i < *argc; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, nullptr, 0, nullptr, nullptr);
        (*argv)[i] = sb_alloc((size_t)size, 1);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, (*argv)[i], size, nullptr, nullptr);
    }
    LocalFree(wide);
}

/* A console needs telling about UTF-8 and colour; this is asked before anything is drawn. */
size_t sb_platform_columns(int fd) {
    HANDLE console = (HANDLE)_get_osfhandle(fd);
    CONSOLE_SCREEN_BUFFER_INFO info;
    DWORD mode;
    if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &info))
        return 0;
    SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    SetConsoleOutputCP(CP_UTF8);
    return (size_t)(info.srWindow.Right - info.srWindow.Left + 1);
}

size_t sb_platform_char_width(uint32_t code_point) {
    for (size_t i = 0; i < SB_COUNT(blocks); i++)
        if (code_point >= blocks[i].first && code_point <= blocks[i].last)
            return blocks[i].width;
    return 1;
}

void sb_platform_echo(bool on) {
    HANDLE console = GetStdHandle(STD_INPUT_HANDLE);
    DWORD mode;
    if (GetConsoleMode(console, &mode))
        SetConsoleMode(console, on ? mode | ENABLE_ECHO_INPUT : mode & ~(DWORD)ENABLE_ECHO_INPUT);
}

/* A user's profile is private by its access list; mode bits mean nothing here. */
bool sb_platform_is_exposed(const char *) {
    return false;
}

bool sb_platform_is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

const char *sb_platform_desktop_config(void) {
    return sb_env("APPDATA");
}

const char *sb_platform_terminal_config(void) {
    return sb_env("APPDATA");
}

#endif
