#include "fit/window/like.h"

#include "train/budget/like.h"

#include <string.h>

slimelm_status slm_load_like_window(const slimelm_table *table, const slm_roles *roles,
                                    const char *path, slimelm_model **out, slm_ctx *ctx)
{
    SLM_TRY(slm_load_like(table, roles, path, out, ctx));
    if (!(*out)->window)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like names a model that has no --window");
    if (roles->task == SLM_TASK_REGRESSION)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--like cannot keep the targets' scales of a regression on windows");
    return SLIMELM_OK;
}

slimelm_status slm_keep_channels(const slm_window *earlier, slm_window *window, slm_ctx *ctx)
{
    if (window->length != earlier->length || window->hop != earlier->hop)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like needs the earlier --window %zu and --hop %zu",
                        earlier->length, earlier->hop);
    slm_channel *kept;
    SLM_NEW(ctx, &window->memory, kept, earlier->channel_count);
    for (size_t c = 0; c < earlier->channel_count; c++) {
        const slm_channel *was = &earlier->channels[c], *own = window->channels;
        while (own < window->channels + window->channel_count && strcmp(own->name, was->name) != 0)
            own++;
        if (own == window->channels + window->channel_count)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "the data has no channel '%.80s', which --like needs", was->name);
        if (fmax(own->max - was->offset, was->offset - own->min) * was->scale > INT16_MAX + 1)
            slm_note(ctx, "'%.80s' now runs from %g to %g, which the scale that --like keeps clips",
                     own->name, own->min, own->max);
        kept[c] = *own;
        kept[c].offset = was->offset;
        kept[c].scale = was->scale;
        kept[c].rest = slm_channel_sample(was, slm_channel_needs_double(was),
                                          own->offset + own->rest / own->scale);
    }
    if (earlier->channel_count < window->channel_count)
        slm_note(ctx, "--like leaves out the channels that the earlier model does not take");
    window->channels = kept;
    window->channel_count = earlier->channel_count;
    window->fixed = true;
    return SLIMELM_OK;
}
