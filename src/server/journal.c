/* Appends lines to a file or a stream, through rotation, full disks and stalled readers. */
#include "journal.h"

#include "sqlbridge/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

constexpr int STALLED_READER_MS = 2000;
/* Looking at the path costs as much as writing, so lines this close together share one look. */
constexpr int SAME_LOOK_US = 200;

struct sb_journal {
    uv_mutex_t lock;
    char *path; /* NULL for stdout */
    int fd;
    struct stat file;
    int64_t seen_us; /* when the path last led to `file` */
    bool torn;       /* the last line lacks its end */
    bool stalled;    /* the reader has been waited for in vain, so others need not wait too */
};

static bool ends_mid_line(const sb_journal *journal) {
    char last = '\n';
    return S_ISREG(journal->file.st_mode) && journal->file.st_size > 0 &&
           pread(journal->fd, &last, 1, journal->file.st_size - 1) == 1 && last != '\n';
}

static bool reopen(sb_journal *journal) {
    int flags = O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC;
    int fd = journal->path ? open(journal->path, flags, 0600) : dup(STDOUT_FILENO);
    if (fd < 0)
        return false;
    if (journal->fd >= 0)
        close(journal->fd);
    journal->fd = fd;
    fstat(fd, &journal->file);
    journal->torn = ends_mid_line(journal);
    return true;
}

static bool rotated(sb_journal *journal) {
    int64_t now_us = sb_clock_us();
    if (!journal->path || now_us - journal->seen_us < SAME_LOOK_US)
        return false;
    struct stat now;
    if (stat(journal->path, &now) != 0 || now.st_ino != journal->file.st_ino ||
        now.st_dev != journal->file.st_dev)
        return true;
    journal->seen_us = now_us;
    return false;
}

static bool has_room(sb_journal *journal) {
    if (S_ISREG(journal->file.st_mode))
        return true;
    struct pollfd watch = {.fd = journal->fd, .events = POLLOUT};
    journal->stalled = poll(&watch, 1, journal->stalled ? 0 : STALLED_READER_MS) == 0;
    errno = EAGAIN;
    return !journal->stalled;
}

static bool put(sb_journal *journal, sb_str text) {
    if (!has_room(journal))
        return false;
    ssize_t written = write(journal->fd, text.ptr, text.len);
    if (written < 0 || (size_t)written == text.len)
        return written >= 0;
    /* The disk filled in mid-line. */
    journal->torn = ftruncate(journal->fd, lseek(journal->fd, 0, SEEK_CUR) - written) != 0;
    lseek(journal->fd, 0, SEEK_END);
    errno = ENOSPC;
    return false;
}

static bool end_torn_line(sb_journal *journal) {
    if (journal->torn && put(journal, SB_STR("\n")))
        journal->torn = false;
    return !journal->torn;
}

static bool fail(const sb_journal *journal, sb_error *error) {
    return SB_FAIL(error, SB_ERR_IO, "Cannot write to %s: %s.",
                   journal->path ? journal->path : "stdout",
                   errno == EAGAIN ? "nothing is reading it" : strerror(errno));
}

sb_journal *sb_journal_open(const char *path, sb_error *error) {
    sb_journal *journal = SB_NEW(sb_journal);
    uv_mutex_init(&journal->lock);
    journal->path = strcmp(path, "-") == 0 ? nullptr : sb_strdup(path);
    journal->fd = -1;
    if (reopen(journal) || fail(journal, error))
        return journal;
    sb_journal_close(journal);
    return nullptr;
}

void sb_journal_close(sb_journal *journal) {
    if (journal->fd >= 0)
        close(journal->fd);
    uv_mutex_destroy(&journal->lock);
    free(journal->path);
    free(journal);
}

bool sb_journal_append(sb_journal *journal, sb_str line, sb_error *error) {
    uv_mutex_lock(&journal->lock);
    bool ok =
        (!rotated(journal) || reopen(journal)) && end_torn_line(journal) && put(journal, line);
    if (!ok)
        fail(journal, error);
    uv_mutex_unlock(&journal->lock);
    return ok;
}
