#include "base/file.h"

#include "base/platform/replace.h"

#include <errno.h>
#include <string.h>

static slimelm_status io_error(slm_ctx *ctx, const char *verb, const char *path, int code)
{
    return slm_fail(ctx, SLIMELM_EIO, "cannot %s %s: %s", verb, path, slm_error_text(code));
}

slimelm_status slm_read_file(const char *path, slm_text *out, slm_ctx *ctx)
{
    const size_t limit = (size_t)2 << 30;
    FILE *file = strcmp(path, "-") == 0 ? stdin : slm_open_to_read(path);
    if (!file)
        return io_error(ctx, "open", path, errno);
    char block[16384];
    int code = 0;
    do {
        clearerr(file);
        size_t got = fread(block, 1, sizeof block, file);
        code = ferror(file) && errno != EINTR ? errno : 0;
        slm_text_append(out, block, got);
    } while (!feof(file) && !code && !out->failed && out->length <= limit);
    if (file != stdin)
        fclose(file);
    if (code)
        return io_error(ctx, "read", path, code);
    if (out->length > limit)
        return slm_fail(ctx, SLIMELM_ELIMIT, "%s is over the limit of 2 GB", path);
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

slimelm_status slm_write_file(const char *path, const void *bytes, size_t count, slm_ctx *ctx)
{
    slm_replacement replacement;
    int code = slm_replacement_begin(&replacement, path);
    if (!code)
        code = slm_replacement_write(&replacement, bytes, count);
    if (!code)
        code = slm_replacement_commit(&replacement, 1, &(size_t){0});
    slm_replacement_abandon(&replacement);
    return code ? io_error(ctx, "write", path, code) : SLIMELM_OK;
}
