#include "fit/earlier_image.h"

#include "base/file.h"
#include "compile/image/image.h"
#include "fit/interface.h"

#include <string.h>

static slimelm_status check_options(const slimelm_options *o, const slm_image_facts *image,
                                    slm_ctx *ctx)
{
    if (SLM_GIVEN(o, precision) && o->precision != image->precision)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like names an image in %s; leave out --precision",
                        slm_precision_names[image->precision]);
    if (image->terms.guard != o->guard && o->task != SLM_TASK_ANOMALY)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like names an image %s --guard",
                        o->guard ? "that has no guard; leave out" : "that has a guard; give");
    if (image->terms.learner && !o->updatable)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like names an image that learns; give --updatable");
    return SLIMELM_OK;
}

static slimelm_status load_model_of(const char *path, const slm_image_facts *image,
                                    slm_interface *out, slm_ctx *ctx)
{
    SLM_TEXT(model);
    SLM_SCOPED(slm_program, p, slm_program_free);
    slm_text_printf(&model, "%.*s.json", (int)(strrchr(path, '.') - path), path);
    if (model.failed)
        return slm_no_memory(ctx);
    slimelm_status status = slm_interface_load(model.data, out, ctx);
    if (status == SLIMELM_EIO)
        return slm_fail(ctx, status,
                        "an image holds no names, so --like needs its model beside it, as '%s'",
                        model.data);
    SLM_TRY(status);
    SLM_TRY(slm_lower(out->model, image->precision, &slm_default_options, &p, ctx));
    if (slm_interface_hash(&p) != image->interface_hash)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--like: '%s' has another interface than '%s'; put the image's own model "
                        "there",
                        model.data, path);
    return SLIMELM_OK;
}

slimelm_status slm_load_like(const slimelm_options *options, slm_interface *out, slm_ctx *ctx)
{
    if (!slm_names_image(options->like)) {
        SLM_TRY(slm_interface_load(options->like, out, ctx));
        out->image = (slm_image_terms){0};
        return SLIMELM_OK;
    }
    SLM_TEXT(bytes);
    slm_image_facts image;
    SLM_TRY(slm_explain(ctx, slm_read_file(options->like, &bytes, ctx), "--like"));
    SLM_TRY(slm_explain(ctx, slm_image_read(bytes.data, bytes.length, &image, ctx), "--like"));
    SLM_TRY(check_options(options, &image, ctx));
    SLM_TRY(load_model_of(options->like, &image, out, ctx));
    out->precision = image.precision;
    /* An image that was itself held to an earlier one runs on that one's firmware. */
    if (image.terms.memory > out->image.memory || slm_image_lacks(&image.terms, &out->image))
        out->image = image.terms;
    return SLIMELM_OK;
}
