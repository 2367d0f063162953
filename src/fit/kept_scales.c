#include "fit/kept_scales.h"

#include "base/text.h"
#include "compile/fidelity.h"
#include "fit/interface.h"
#include "stage/events/events.h"

#include <string.h>

/* A scale is coarse if a fresh one would have this many times its steps. */
#define COARSER 8.0
enum { FEWEST_STEPS = 256 };

/* In standard errors: how far the shares of two trainings may differ by chance. */
#define CHANCE 2.0

static const slm_channel *channel_named(const slm_front *front, const char *name)
{
    for (const slm_channel *c = front->channels; c < front->channels + front->channel_count; c++)
        if (strcmp(c->name, name) == 0)
            return c;
    return NULL;
}

slimelm_status slm_find_misfit(const slimelm_model *model, const slimelm_table *table,
                               const slm_roles *roles, slm_misfit *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_front *front = slm_model_front(model);
    slm_front fresh;
    slm_ctx quiet = *ctx;
    quiet.quiet = true; /* training has given these notes */
    double worst = 0;
    *out = (slm_misfit){0};
    if (!model->like || !front)
        return SLIMELM_OK;
    SLM_TRY(slm_scale_channels(table, roles->rows, roles->inputs, roles->input_count, &scratch,
                               &fresh, &quiet));
    for (const slm_channel *own = fresh.channels; own < fresh.channels + fresh.channel_count;
         own++) {
        const slm_channel *kept = channel_named(front, own->name);
        if (!kept)
            continue;
        double reach = slm_reach_in(own, kept), steps = (own->max - own->min) * kept->scale;
        bool clips = reach > 1, coarse = steps > 0 && own->scale >= COARSER * kept->scale;
        double harm = clips ? reach : coarse ? 1 / (1 + steps) : 0; /* clipping comes first */
        if (harm > worst)
            *out = (slm_misfit){kept, own->min, own->max, clips, steps};
        worst = fmax(worst, harm);
    }
    return SLIMELM_OK;
}

static bool has_fallen(double share, double rival, double count)
{
    double error = sqrt((share * (1 - share) + rival * (1 - rival)) / count);
    return count > 0 && rival - share > fmax(SLM_MOST_SHARE_LOST, CHANCE * error);
}

static void compare_events(const slimelm_model *model, const slimelm_model *rival, slm_text *loss)
{
    for (size_t c = 0; c < model->encoder.class_count && !loss->length; c++) {
        const slm_event_tally *own = &model->events->stated[c];
        double f1 = slm_event_f1(own), other = slm_event_f1(&rival->events->stated[c]);
        if (has_fallen(f1, other, (double)own->events))
            slm_text_printf(loss, "the F1 of '%.60s' from %.3g to %.3g", model->encoder.classes[c],
                            other, f1);
    }
}

/* A rare class may be lost with little change in the accuracy. */
static void compare_classes(const slimelm_model *model, const slimelm_model *rival, slm_text *loss)
{
    const slm_class_score *own = model->scoring.by_class, *other = rival->scoring.by_class;
    double rows = 0;
    for (size_t c = 0; c < model->encoder.class_count; c++)
        rows += own[c].rows;
    if (has_fallen(model->validation.accuracy, rival->validation.accuracy, rows))
        slm_text_printf(loss, "the accuracy from %.3g to %.3g", rival->validation.accuracy,
                        model->validation.accuracy);
    for (size_t c = 0; c < model->encoder.class_count && !loss->length; c++)
        if (has_fallen(own[c].recall, other[c].recall, own[c].rows))
            slm_text_printf(loss, "the recall of '%.60s' from %.3g to %.3g",
                            model->encoder.classes[c], other[c].recall, own[c].recall);
}

/* Returns false if they have no scores to compare. Otherwise `loss` gets any beyond what an
 * export's rounding is allowed. */
static bool compare(const slimelm_model *model, const slimelm_model *rival, double most_ratio,
                    slm_text *loss)
{
    double own = model->validation.loss, other = rival->validation.loss;
    if (!model->validated || !rival->validated || model->encoder.task == SLM_TASK_ANOMALY)
        return false;
    if (model->events && model->events->stated && rival->events->stated)
        compare_events(model, rival, loss);
    else if (model->scoring.by_class && rival->scoring.by_class)
        compare_classes(model, rival, loss);
    else if (own > most_ratio * other + SLM_NEGLIGIBLE_ERROR)
        slm_text_printf(loss, "the held-out error from %.3g to %.3g", other, own);
    return true;
}

slimelm_status slm_judge_misfit(slm_misfit m, const slimelm_model *model,
                                const slimelm_model *rival, slm_ctx *ctx)
{
    SLM_TEXT(loss);
    SLM_TEXT(cause);
    const slm_channel *fresh = channel_named(slm_model_front(rival), m.channel->name);
    slm_text_printf(&cause, "'%.80s' now runs from %g to %g, which the scale that --like keeps ",
                    m.channel->name, m.min, m.max);
    if (m.clips)
        slm_text_printf(&cause, "clips");
    else
        slm_text_printf(&cause, "counts in only %.3g steps", m.steps);
    /* What clipping adds to the error is all at the ends of the range. */
    double most_ratio = m.clips ? SLM_STRICT_RMSE_RATIO : SLM_MOST_RMSE_RATIO;
    bool compared = compare(model, rival, most_ratio, &loss);
    if (loss.failed || cause.failed)
        return slm_no_memory(ctx);
    /* A mounting gives a sensor's axes one scale, which may be coarse for one of them anyway. */
    bool spoilt =
        m.clips || (m.steps < FEWEST_STEPS && fresh && fresh->scale >= COARSER * m.channel->scale);
    if (compared ? loss.length > 0 : spoilt)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s, and %s%s; give it in the earlier unit, or leave out --like",
                        cause.data, compared ? "that takes " : "no score can show that harmless",
                        compared ? loss.data : "");
    if (m.clips)
        slm_note(ctx, "%s; the model was trained on the clipped values", cause.data);
    return SLIMELM_OK;
}
