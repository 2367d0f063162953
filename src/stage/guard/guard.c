#define SLM_RT_BITS 64
#include "stage/guard/guard.h"

#include "base/store.h"
#include "device/guard.h"
#include "model/model.h"

void slm_guard_place(const struct slm_guard *guard, const double *x, double *z)
{
    slm_rt_guard_place(x, guard->directions, guard->shrinks, (int)guard->direction_count,
                       (int)guard->features, z);
}

double slm_guard_distance(const struct slm_guard *guard, const double *z, size_t *nearest)
{
    int found;
    double squared = slm_rt_guard_nearest(z, guard->centres, guard->reaches,
                                          (int)guard->centre_count, (int)guard->features, &found);
    if (nearest)
        *nearest = (size_t)found;
    return sqrt(squared);
}

void slm_guard_scores(const struct slm_guard *guard, const double *x, size_t rows, double *work,
                      double *out)
{
    double *z = work + guard->features;
    for (size_t i = 0; i < rows; i++) {
        for (size_t k = 0; k < guard->features; k++)
            work[k] = x[k * rows + i];
        slm_guard_place(guard, work, z);
        out[i] = slm_guard_distance(guard, z, NULL) / guard->radius;
    }
}

static json_t *save(const slimelm_model *model)
{
    const struct slm_guard *g = model->guard;
    json_t *object = json_pack("{sf sf sI sI}", "false_alarms", g->false_alarms, "radius",
                               g->radius, "direction_count", (json_int_t)g->direction_count,
                               "centre_count", (json_int_t)g->centre_count);
    slm_json_set(&object, "directions",
                 slm_store_array(g->directions, g->direction_count * g->features));
    slm_json_set(&object, "shrinks", slm_store_array(g->shrinks, g->direction_count));
    slm_json_set(&object, "centres", slm_store_array(g->centres, g->centre_count * g->features));
    if (g->reaches)
        slm_json_set(&object, "reaches", slm_store_array(g->reaches, g->centre_count));
    return object;
}

/* Whether no direction lengthens a row, so that nothing overflows. */
static bool only_shrinks(const struct slm_guard *g)
{
    for (size_t j = 0; j < g->direction_count; j++) {
        const double *u = g->directions + j * g->features;
        double squared = slm_rt_dot(0, u, u, (int)g->features);
        if (!(squared <= 2 && g->shrinks[j] >= 0 && g->shrinks[j] <= 1))
            return false;
    }
    return true;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    slm_arena *memory = &model->memory;
    SLM_NEW(ctx, memory, model->guard, 1);
    struct slm_guard *g = model->guard;
    g->features = model->encoder.features;
    SLM_TRY(slm_load_number(object, "false_alarms", &g->false_alarms, ctx));
    SLM_TRY(slm_load_number(object, "radius", &g->radius, ctx));
    SLM_TRY(
        slm_load_count(object, "direction_count", SLM_MAX_DIRECTIONS, &g->direction_count, ctx));
    SLM_TRY(slm_load_count(object, "centre_count", SLM_MAX_CENTRES, &g->centre_count, ctx));
    size_t cells = g->centre_count * g->features;
    SLM_TRY(slm_load_array(object, "directions", g->direction_count * g->features, memory,
                           &g->directions, ctx));
    SLM_TRY(slm_load_array(object, "shrinks", g->direction_count, memory, &g->shrinks, ctx));
    SLM_TRY(slm_load_array(object, "centres", cells, memory, &g->centres, ctx));
    if (model->encoder.task != SLM_TASK_ANOMALY)
        SLM_TRY(slm_load_array(object, "reaches", g->centre_count, memory, &g->reaches, ctx));
    bool sound = cells > 0 && g->radius > 1e-30 && g->radius < 1e30 && g->false_alarms > 0 &&
                 g->false_alarms < 1 && only_shrinks(g);
    for (size_t i = 0; i < cells; i++)
        sound &= fabs(g->centres[i]) < 1e18;
    for (size_t j = 0; g->reaches && j < g->centre_count; j++)
        sound &= g->reaches[j] >= 1.0 / 256 && g->reaches[j] < 1;
    return sound ? SLIMELM_OK : slm_damaged(ctx, "guard");
}

static void describe(const slimelm_model *model, json_t **summary)
{
    slm_json_set(summary, "guard",
                 json_pack("{sI sf sf}", "centres", (json_int_t)model->guard->centre_count,
                           "false_alarms", model->guard->false_alarms, "threshold", 1.0));
}

static size_t numbers(const slimelm_model *model)
{
    return slm_guard_numbers(model->guard);
}

const slm_part slm_part_guard = {
    .save = save, .load = load, .describe = describe, .numbers = numbers};
