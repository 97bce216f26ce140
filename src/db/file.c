/* A database's file. */
#include "file.h"

#include "sqlbridge/base/map.h"

#include <uv.h>

bool sb_file_stamp(const char *path, uint64_t *stamp, sb_error *error) {
    if (!path || !*path || strcmp(path, ":memory:") == 0)
        return SB_FAIL(error, SB_ERR_UNAVAILABLE,
                       "The database must be a file: give its path. An in-memory database would "
                       "be empty.");
    uv_fs_t request;
    int status = uv_fs_stat(nullptr, &request, path, nullptr);
    uv_stat_t info = request.statbuf;
    uv_fs_req_cleanup(&request);
    if (status < 0 || !S_ISREG(info.st_mode))
        return SB_FAIL(error, SB_ERR_UNAVAILABLE, "Cannot open the database file %s: %s.", path,
                       status < 0 ? uv_strerror(status) : "it is not a regular file");
    uint64_t facts[] = {info.st_dev, info.st_ino, info.st_size, (uint64_t)info.st_mtim.tv_sec,
                        (uint64_t)info.st_mtim.tv_nsec};
    *stamp = sb_hash((sb_str){(const char *)facts, sizeof facts});
    return true;
}
