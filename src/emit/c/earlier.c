#include "emit/c/earlier.h"

#include "base/file.h"
#include "base/platform/files.h"
#include "compile/image/image.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MARK "slimelm's checksum of this file: "

enum { DIGITS = 8 };

/* Of all the text but the checksum's own digits, which start at `digits`. */
static void checksum(const char *text, const char *digits, char out[static DIGITS + 1])
{
    uint32_t hash = SLM_HASH_START;
    for (const char *c = text; *c; c++)
        if (!isspace((unsigned char)*c) && (c < digits || c - digits >= DIGITS))
            hash = slm_c_hash(hash, (char[]){*c, 0});
    snprintf(out, DIGITS + 1, "%08lx", (unsigned long)hash);
}

void slm_seal(slm_text *text, const char *open, const char *close)
{
    char sum[DIGITS + 1];
    slm_text_printf(text, "%s" MARK, open);
    size_t at = text->length;
    slm_text_printf(text, "%0*d%s\n", DIGITS, 0, close);
    if (text->failed)
        return;
    checksum(text->data, text->data + at, sum);
    memcpy(text->data + at, sum, DIGITS);
}

typedef enum { UNSEALED, UNEDITED, EDITED } seal_state;

static seal_state seal_state_of(const char *text)
{
    const char *digits = NULL;
    for (const char *c = text; (c = strstr(c, MARK));) /* a label may hold the mark too */
        digits = c += strlen(MARK);
    if (!digits)
        return UNSEALED;
    char sum[DIGITS + 1];
    checksum(text, digits, sum);
    return strncmp(digits, sum, DIGITS) == 0 ? UNEDITED : EDITED;
}

/* Leaves `out` empty if nothing would be lost. */
static slimelm_status read_earlier(const char *path, slm_text *out, slm_ctx *ctx)
{
    slm_file_facts facts;
    if (!path || strcmp(path, "-") == 0 || ctx->call->options->force ||
        slm_path_facts(path, &facts) != 0 || facts.kind != SLM_FILE_ORDINARY)
        return SLIMELM_OK;
    return slm_read_file(path, out, ctx);
}

static slimelm_status refuse(const char *path, const char *why, slm_ctx *ctx)
{
    return slm_fail(ctx, SLIMELM_EINVAL,
                    "the export would replace '%s', which %s; choose another name, or give --force",
                    path, why);
}

static slimelm_status refuse_interface(const char *path, slm_ctx *ctx)
{
    return slm_fail(ctx, SLIMELM_EINVAL,
                    "the interface differs from that of the earlier '%s', so code written for it "
                    "may go wrong; train with --like to keep it, or give --force",
                    path);
}

static slimelm_status check_own(const char *path, const char *text, const char *signature,
                                slm_ctx *ctx)
{
    const char *found = strstr(text, signature);
    if (!found || found > text + strcspn(text, "\n"))
        return refuse(path, "is not an export", ctx);
    if (seal_state_of(text) == EDITED)
        return refuse(path, "was edited after it was exported", ctx);
    return SLIMELM_OK;
}

static bool has_hash(const char *earlier, const char *capitals, const slm_program *program)
{
    char line[256];
    snprintf(line, sizeof line, "#define %s_INTERFACE 0x%08lx", capitals,
             (unsigned long)slm_interface_hash(program));
    return strstr(earlier, line);
}

slimelm_status slm_check_earlier_header(const slm_c_request *request, const char *path,
                                        slm_ctx *ctx)
{
    SLM_TEXT(earlier);
    SLM_TRY(read_earlier(path, &earlier, ctx));
    if (earlier.length == 0)
        return SLIMELM_OK;
    SLM_TRY(check_own(path, earlier.data, SLM_C_SIGNATURE, ctx));
    /* An integer export offers all that a floating-point one does, so it may take its place. */
    slm_program unscaled = *request->program;
    unscaled.port_scales = unscaled.target_scales = NULL;
    if (has_hash(earlier.data, request->capitals, request->program) ||
        has_hash(earlier.data, request->capitals, &unscaled))
        return SLIMELM_OK;
    return refuse_interface(path, ctx);
}

slimelm_status slm_check_earlier_source(const char *path, slm_ctx *ctx)
{
    SLM_TEXT(earlier);
    SLM_TRY(read_earlier(path, &earlier, ctx));
    return earlier.length ? check_own(path, earlier.data, SLM_C_SOURCE_SIGNATURE, ctx) : SLIMELM_OK;
}

/* The bytes of the metadata, which end the file and name its inputs, categories and outputs. */
static size_t metadata_length(const slm_text *graph)
{
    static const char first_key[] = "\n\006inputs\022";
    for (size_t length = strlen(first_key); length <= graph->length; length++)
        if (memcmp(graph->data + graph->length - length, first_key, strlen(first_key)) == 0)
            return length;
    return 0;
}

slimelm_status slm_check_earlier_onnx(const char *path, const slm_text *graph, slm_ctx *ctx)
{
    static const char producer[] = "\022\007slimelm"; /* it follows the format's version */
    enum { VERSION_BYTES = 2 };
    SLM_TEXT(earlier);
    SLM_TRY(read_earlier(path, &earlier, ctx));
    if (earlier.length == 0)
        return SLIMELM_OK;
    if (earlier.length < VERSION_BYTES ||
        strncmp(earlier.data + VERSION_BYTES, producer, strlen(producer)) != 0)
        return refuse(path, "is not an export to ONNX", ctx);
    size_t length = metadata_length(graph);
    bool same = length == metadata_length(&earlier) &&
                memcmp(earlier.data + earlier.length - length, graph->data + graph->length - length,
                       length) == 0;
    return same ? SLIMELM_OK : refuse_interface(path, ctx);
}

slimelm_status slm_check_earlier_image(const char *path, uint32_t interface_hash, slm_ctx *ctx)
{
    SLM_TEXT(earlier);
    SLM_TRY(read_earlier(path, &earlier, ctx));
    if (earlier.length == 0)
        return SLIMELM_OK;
    slm_image_facts facts;
    slimelm_status status = slm_image_read(earlier.data, earlier.length, &facts, ctx);
    SLM_TRY(status == SLIMELM_EMODEL ? refuse(path, "is not a sound image", ctx) : status);
    return facts.interface_hash == interface_hash ? SLIMELM_OK : refuse_interface(path, ctx);
}

slimelm_status slm_check_earlier_editable(const char *path, const char *signature, bool *stays,
                                          slm_ctx *ctx)
{
    SLM_TEXT(earlier);
    SLM_TRY(read_earlier(path, &earlier, ctx));
    *stays = earlier.length && seal_state_of(earlier.data) != UNEDITED;
    if (*stays && !strstr(earlier.data, signature))
        return refuse(path, "is not an export", ctx);
    if (*stays)
        slm_note(ctx, "left '%s' as it is, since it may hold your edits", path);
    return SLIMELM_OK;
}
