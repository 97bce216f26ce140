/* Reads, backs up and replaces a user's files. */
#include "files.h"

#include "sqlbridge/base/os.h"

#include <stdlib.h>
#include <uv.h>

/* Claude Code keeps its history in the file that holds its servers. */
constexpr size_t USER_FILE_MAX_BYTES = 64 * SB_MIB;
enum { PRIVATE_MODE = 0600, PERMISSION_BITS = 0777, OWNER_WRITES = 0200 };

bool sb_user_file_read(const char *path, sb_arena *arena, sb_str *text, sb_error *error) {
    sb_buf file = {.limit = USER_FILE_MAX_BYTES};
    bool ok = sb_file_read(path, &file, error) || error->code == SB_ERR_NOT_FOUND;
    *text = (sb_str){sb_arena_dup(arena, sb_buf_str(&file)), file.len};
    sb_buf_fini(&file);
    if (ok && strlen(text->ptr) < text->len)
        return SB_FAIL(error, SB_ERR_INVALID,
                       "%s is not UTF-8 text; it may be UTF-16. Save it as UTF-8.", path);
    return ok;
}

/* The permission bits, or -1 if there is no such file. */
static int mode_of(const char *path) {
    uv_fs_t request;
    bool found = uv_fs_stat(nullptr, &request, path, nullptr) == 0;
    int mode = found ? (int)(request.statbuf.st_mode & PERMISSION_BITS) : -1;
    uv_fs_req_cleanup(&request);
    return mode;
}

bool sb_file_exists(const char *path) {
    return mode_of(path) >= 0;
}

bool sb_private_file_write(const char *path, sb_str text, sb_error *error) {
    const char *slash = strrchr(path, '/');
    char *folder =
        slash && slash > path ? sb_str_dup((sb_str){path, (size_t)(slash - path)}) : nullptr;
    bool ok =
        (!folder || sb_dir_make(folder, error)) && sb_file_replace(path, text, PRIVATE_MODE, error);
    free(folder);
    return ok;
}

bool sb_user_file_write(const char *path, sb_str text, sb_arena *arena, const char **backup,
                        sb_error *error) {
    int mode = mode_of(path);
    *backup = nullptr;
    if (mode < 0)
        return sb_private_file_write(path, text, error);
    if (!(mode & OWNER_WRITES))
        return SB_FAIL(error, SB_ERR_DENIED, "%s is read-only.", path);

    *backup = sb_arena_format(arena, "%s.bak", path);
    for (int number = 2; sb_file_exists(*backup); number++)
        *backup = sb_arena_format(arena, "%s.%d.bak", path, number);
    uv_fs_t request;
    int status = uv_fs_copyfile(nullptr, &request, path, *backup, UV_FS_COPYFILE_EXCL, nullptr);
    uv_fs_req_cleanup(&request);
    if (status < 0)
        return SB_FAIL(error, SB_ERR_IO, "cannot write %s: %s", *backup, uv_strerror(status));
    return sb_file_replace(path, text, mode, error);
}
