#include "export/c_source.h"
#include "export/check.h"
#include "export/onnx.h"
#include "linalg/blas.h"

#include <slimelm/export.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FORMAT_C, FORMAT_ONNX };

typedef struct {
    bool onnx;
    slm_program program;
    slm_text prefix, header_name;
    slm_c_request c;
} job;

static void free_job(job *j)
{
    slm_program_free(&j->program);
    slm_text_free(&j->prefix);
    slm_text_free(&j->header_name);
}

static slimelm_status name_header(const char *file, slm_text *out, slm_ctx *ctx)
{
    for (const char *c = file; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("\"\\?", *c))
            return slm_fail(ctx, SLIMELM_EINVAL, "C cannot #include a file named like '%s'", file);
    slm_text_printf(out, "%.*sh", (int)strlen(file) - 1, file);
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static slimelm_status start(const slimelm_model *model, const char *path, job *j, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    if (!model)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model must not be NULL");
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *file = slash ? slash + 1 : path ? path : "model.h";
    const char *ending = strrchr(file, '.') ? strrchr(file, '.') : "";
    j->onnx = SLM_GIVEN(options, export_format) ? options->export_format == FORMAT_ONNX
                                                : strcasecmp(ending, ".onnx") == 0;
    bool as_trained =
        !SLM_GIVEN(options, precision) && !(j->onnx && slm_is_integer(model->precision));
    int precision = as_trained ? model->precision : options->precision;
    if (j->onnx && slm_is_integer(precision))
        return slm_fail(ctx, SLIMELM_EINVAL, "ONNX takes --precision float or double; %s is for C",
                        slm_precision_names[precision]);
    if (j->onnx && options->self_test)
        return slm_fail(ctx, SLIMELM_EINVAL, "--self-test is for C, not ONNX");
    SLM_TRY(slm_c_prefix(options->prefix, file, &j->prefix, ctx));
    if (!j->onnx && strcmp(ending, ".c") == 0)
        SLM_TRY(name_header(file, &j->header_name, ctx));
    j->c = (slm_c_request){&j->program, j->prefix.data, j->header_name.data, options->self_test};
    return slm_program_create(model, precision, &j->program, ctx);
}

static void check_budget(const job *j, slm_ctx *ctx)
{
    const slimelm_model *model = j->program.model;
    size_t bytes = slm_c_bytes(&j->c);
    for (const slm_detail *d = model->details; d < model->details + model->detail_count; d++)
        if (strcmp(d->name, "max_bytes") == 0 && (double)bytes > d->value)
            slm_note(ctx, "this export takes %zu bytes, and the model was trained for %.0f; %s",
                     bytes, d->value,
                     (double)slm_program_bytes(&j->program) > d->value
                         ? "leave out --precision to get the one that it was trained for"
                         : "the self-test's rows are the difference");
}

slimelm_status slimelm_export(const slimelm_model *model, const char *path,
                              const slimelm_options *options, char **bytes, size_t *size,
                              char **header, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (header)
        *header = NULL;
    if (!bytes || !size)
        return slm_fail(ctx, SLIMELM_EINVAL, "the places for the result must not be NULL");
    *bytes = NULL;
    *size = 0;
    SLM_HOLD_BLAS();
    SLM_SCOPED(job, j, free_job);
    SLM_TEXT(file);
    SLM_TEXT(companion);
    SLM_TRY(start(model, path, &j, ctx));
    if (j.c.header_name && !header)
        return slm_fail(ctx, SLIMELM_EINVAL, "a .c file needs a place for its header");
    SLM_TRY(slm_check_precision(&j.program, ctx));
    if (j.onnx) {
        size_t constants;
        SLM_TRY(slm_onnx_write(&j.program, j.prefix.data, &file, &constants, ctx));
    } else {
        check_budget(&j, ctx);
        SLM_TRY(j.c.header_name ? slm_c_write(&j.c, &companion, &file, ctx)
                                : slm_c_write(&j.c, &file, &companion, ctx));
    }
    size_t length = file.length;
    SLM_TRY(slm_text_take(&file, bytes, ctx));
    *size = length;
    if (header) {
        *header = companion.data;
        companion.data = NULL;
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_export_describe(const slimelm_model *model, const char *path,
                                       const slimelm_table *check, const slimelm_options *options,
                                       char **json, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (!json)
        return slm_fail(ctx, SLIMELM_EINVAL, "the place for the result must not be NULL");
    *json = NULL;
    SLM_HOLD_BLAS();
    SLM_SCOPED(job, j, free_job);
    SLM_TEXT(file);
    SLM_TRY(start(model, path, &j, ctx));
    size_t bytes = slm_c_bytes(&j.c);
    if (j.onnx)
        SLM_TRY(slm_onnx_write(&j.program, j.prefix.data, &file, &bytes, ctx));
    json_auto_t *summary =
        json_pack("{ss ss sI}", "format", j.onnx ? "onnx" : "c", "precision",
                  slm_precision_names[j.program.precision], "bytes", (json_int_t)bytes);
    if (!j.onnx) {
        slm_json_set(&summary, "stack_bytes", slm_json_count(slm_c_stack(&j.c)));
        slm_json_set(&summary, "name", json_string(j.prefix.data));
    }
    if (check)
        SLM_TRY(slm_check_table(&j.program, check, &summary, ctx));
    return slm_json_finish(json_incref(summary), json, ctx);
}
