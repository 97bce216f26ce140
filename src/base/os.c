/* The system, through libuv's blocking calls. */
#include "sqlbridge/base/os.h"

#include "sqlbridge/base/encoding.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#ifdef _WIN32
#define SEPARATORS "/\\"
#define PROGRAM_SUFFIX ".exe"
#else
#define SEPARATORS "/"
#define PROGRAM_SUFFIX ""
#endif

enum { MAX_PATH_BYTES = 4096, READ_BYTES = 16 * 1024 };

/* Gives the result of a blocking request and releases it. */
static int finish(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return result;
}

#define FS(call, ...) finish(&request, uv_fs_##call(nullptr, &request, __VA_ARGS__, nullptr))

static bool fail(sb_error *error, const char *verb, const char *path, int status) {
    return SB_FAIL(error, status == UV_ENOENT ? SB_ERR_NOT_FOUND : SB_ERR_IO, "cannot %s %s: %s",
                   verb, path, uv_strerror(status));
}

bool sb_file_read(const char *path, sb_buf *out, sb_error *error) {
    uv_fs_t request;
    int file = FS(open, path, UV_FS_O_RDONLY, 0);
    if (file < 0)
        return fail(error, "read", path, file);
    char bytes[READ_BYTES];
    uv_buf_t chunk = uv_buf_init(bytes, sizeof bytes);
    int count = 0;
    for (bool first = true; !out->overflowed && (count = FS(read, file, &chunk, 1, -1)) > 0;
         first = false) {
        sb_str text = {bytes, (size_t)count};
        sb_buf_add(out, first ? sb_str_skip_bom(text) : text);
    }
    FS(close, file);
    if (out->overflowed)
        return SB_FAIL(error, SB_ERR_TOO_LARGE, "cannot read %s: it is larger than %zu bytes", path,
                       out->limit ? out->limit : SB_BUF_DEFAULT_LIMIT);
    return count == 0 || fail(error, "read", path, count);
}

static int write_new_file(const char *path, sb_str content, int mode) {
    uv_fs_t request;
    int file = FS(open, path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, mode);
    if (file < 0)
        return file;
    FS(fchmod, file, mode); /* past the umask; a file system without modes refuses, harmlessly */
    int status = 0;
    while (content.len && status >= 0) {
        uv_buf_t chunk = uv_buf_init((char *)content.ptr, (unsigned)content.len);
        status = FS(write, file, &chunk, 1, -1);
        content = sb_str_skip(content, (size_t)SB_MAX(status, 0));
    }
    if (status >= 0)
        status = FS(fsync, file);
    int closed = FS(close, file);
    return status < 0 ? status : closed;
}

bool sb_file_replace(const char *path, sb_str content, int mode, sb_error *error) {
    uv_fs_t request;
    char *real = sb_path_real(path);
    const char *target = real ? real : path;
    char *temporary = sb_format("%s.%.8s.tmp", target, sb_uuid_random().text);
    int status = write_new_file(temporary, content, mode);
    if (status >= 0)
        status = FS(rename, temporary, target);
    if (status < 0)
        FS(unlink, temporary);
    free(temporary);
    free(real);
    return status >= 0 || fail(error, "write", path, status);
}

/* The path up to and with its last separator. */
static sb_str folder_of(sb_str path) {
    while (path.len && !strchr(SEPARATORS, path.ptr[path.len - 1]))
        path.len--;
    return path;
}

static int make_folder(sb_str path) {
    uv_fs_t request;
    char *name = sb_str_dup(path);
    int status = FS(mkdir, name, 0700);
    size_t parent = folder_of(path).len;
    if (status == UV_ENOENT && parent > 1 && make_folder((sb_str){path.ptr, parent - 1}) == 0)
        status = FS(mkdir, name, 0700);
    free(name);
    return status == UV_EEXIST ? 0 : status;
}

bool sb_dir_make(const char *path, sb_error *error) {
    int status = make_folder(sb_str_from(path));
    return status == 0 || fail(error, "make the folder", path, status);
}

char *sb_path_real(const char *path) {
    uv_fs_t request;
    char *real =
        uv_fs_realpath(nullptr, &request, path, nullptr) == 0 ? sb_strdup(request.ptr) : nullptr;
    uv_fs_req_cleanup(&request);
    return real;
}

static char *ask_path(int (*ask)(char *, size_t *)) {
    char path[MAX_PATH_BYTES];
    size_t len = sizeof path;
    return ask(path, &len) == 0 ? sb_str_dup((sb_str){path, len}) : nullptr;
}

char *sb_path_home(void) {
    return ask_path(uv_os_homedir);
}

char *sb_path_self(void) {
    return ask_path(uv_exepath);
}

char *sb_path_beside_self(const char *program) {
    char *self = sb_path_self();
    if (!self)
        return nullptr;
    sb_str folder = folder_of(sb_str_from(self));
    char *path = sb_format("%.*s%s" PROGRAM_SUFFIX, SB_STR_ARG(folder), program);
    free(self);
    return path;
}

const char *sb_env(const char *name) {
    const char *value = getenv(name);
    return sb_str_trim(sb_str_from(value)).len ? value : nullptr;
}

void sb_random(void *bytes, size_t count) {
    if (uv_random(nullptr, nullptr, bytes, count, 0, nullptr) != 0) {
        fputs("sqlbridge: the system gives no random bytes\n", stderr);
        abort();
    }
}

sb_uuid sb_uuid_random(void) {
    char bytes[16];
    sb_random(bytes, sizeof bytes);
    bytes[6] = (char)((bytes[6] & 0x0F) | 0x40);
    bytes[8] = (char)((bytes[8] & 0x3F) | 0x80);
    sb_buf digits = {};
    sb_hex_encode(&digits, (sb_str){bytes, sizeof bytes});
    const char *hex = sb_buf_cstr(&digits);
    sb_uuid uuid;
    snprintf(uuid.text, sizeof uuid.text, "%.8s-%.4s-%.4s-%.4s-%.12s", hex, hex + 8, hex + 12,
             hex + 16, hex + 20);
    sb_buf_fini(&digits);
    return uuid;
}
