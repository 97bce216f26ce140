/* platform.h on Linux and macOS. */
#include "platform.h"

#ifndef _WIN32

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

enum { USUAL_COLUMNS = 80 };

#ifdef __APPLE__
#define UTF8_LOCALE "UTF-8"
#define DESKTOP_CONFIG "~/Library/Application Support"
#else
#define UTF8_LOCALE "C.UTF-8"
#define DESKTOP_CONFIG nullptr
#endif

void sb_platform_init(int *, char ***) {
    (void)signal(SIGPIPE, SIG_IGN);
    /* Otherwise the next thing to be opened would take the number of a closed stream. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFL) < 0)
            (void)open("/dev/null", O_RDONLY);
}

size_t sb_platform_columns(int fd) {
    struct winsize size;
    if (!isatty(fd))
        return 0;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

size_t sb_platform_char_width(uint32_t code_point) {
    static bool ready; /* loading a locale is slow, and most output is ASCII */
    if (!ready)
        (void)setlocale(LC_CTYPE, UTF8_LOCALE);
    ready = true;
    int width = wcwidth((wchar_t)code_point);
    return width < 0 ? 1 : (size_t)width;
}

static void set_echo(bool on) {
    struct termios mode;
    if (tcgetattr(STDIN_FILENO, &mode) != 0)
        return;
    mode.c_lflag = on ? mode.c_lflag | ECHO : mode.c_lflag & ~(tcflag_t)ECHO;
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

static void restore_echo_and_die(int number) {
    set_echo(true);
    (void)raise(number);
}

void sb_platform_echo(bool on) {
    struct sigaction action = {.sa_flags = SA_RESETHAND};
    action.sa_handler = on ? SIG_DFL : restore_echo_and_die;
    sigaction(SIGINT, &action, nullptr);
    set_echo(on);
}

bool sb_platform_is_exposed(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO));
}

bool sb_platform_is_absolute(const char *path) {
    return path[0] == '/';
}

const char *sb_platform_desktop_config(void) {
    return DESKTOP_CONFIG;
}

const char *sb_platform_terminal_config(void) {
    return nullptr;
}

#endif
