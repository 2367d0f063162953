#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static slimelm_status io_error(slm_ctx *ctx, const char *verb, const char *path, int code)
{
    char reason[128];
    return slm_fail(ctx, SLIMELM_EIO, "cannot %s %s: %s", verb, path,
                    strerror_r(code, reason, sizeof reason));
}

slimelm_status slm_read_file(const char *path, slm_text *out, slm_ctx *ctx)
{
    const size_t limit = (size_t)2 << 30;
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC), code = 0;
    if (fd < 0)
        return io_error(ctx, "open", path, errno);
    char block[16384];
    for (ssize_t got = 1; got != 0 && !code && !out->failed && out->length <= limit;) {
        got = read(fd, block, sizeof block);
        if (got >= 0)
            slm_text_append(out, block, (size_t)got);
        else if (errno != EINTR)
            code = errno;
    }
    if (!is_stdin)
        close(fd);
    if (code)
        return io_error(ctx, "read", path, code);
    if (out->length > limit)
        return slm_fail(ctx, SLIMELM_ELIMIT, "%s is over the limit of 2 GB", path);
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

/* Closes `fd`, and returns 0 or the first errno. */
static int write_and_close(int fd, const char *bytes, size_t count, bool to_disk)
{
    int code = 0;
    while (count && !code) {
        ssize_t written = write(fd, bytes, count);
        if (written >= 0) {
            bytes += written;
            count -= (size_t)written;
        } else if (errno != EINTR) {
            code = errno;
        }
    }
    if (!code && to_disk && fsync(fd) != 0 && errno != EINVAL)
        code = errno;
    return close(fd) != 0 && !code ? errno : code;
}

static int replace(const char *path, const struct stat *old, const void *bytes, size_t count)
{
    char temporary[PATH_MAX + 64];
    const char *slash = strrchr(path, '/');
    int fd = -1, folder = slash ? (int)(slash - path + 1) : 0;
    for (int attempt = 0; fd < 0; attempt++) {
        snprintf(temporary, sizeof temporary, "%.*s.slimelm-%ld-%d.tmp", folder, path,
                 (long)getpid(), attempt);
        fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && (errno != EEXIST || attempt == 1000))
            return errno;
    }
    if (old)
        (void)fchmod(fd, old->st_mode & 0777);
    int code = write_and_close(fd, bytes, count, true);
    if (!code && rename(temporary, path) != 0)
        code = errno;
    if (code)
        unlink(temporary);
    return code;
}

slimelm_status slm_write_file(const char *path, const void *bytes, size_t count, slm_ctx *ctx)
{
    struct stat old;
    char resolved[PATH_MAX];
    int code;
    if (stat(path, &old) != 0) {
        code = replace(path, NULL, bytes, count);
    } else if (S_ISREG(old.st_mode)) {
        code = replace(realpath(path, resolved) ? resolved : path, &old, bytes, count);
    } else {
        int fd = open(path, O_WRONLY | O_CLOEXEC);
        code = fd < 0 ? errno : write_and_close(fd, bytes, count, false);
    }
    return code ? io_error(ctx, "write", path, code) : SLIMELM_OK;
}
