#include "stage/interval/intervals.h"

#include "base/store.h"

typedef struct {
    const char *key;
    double **values;
    size_t count;
    bool positive, squared;
} array;

enum { ARRAYS = 7 };

typedef struct {
    array of[ARRAYS];
} arrays;

static arrays list_arrays(slm_intervals *in, size_t targets, size_t nodes)
{
    return (arrays){
        {{"noise", &in->noise, targets, true, true},
         {"covariance", &in->covariance, targets * (nodes + 1) * (nodes + 1), false, true},
         {"quantiles", &in->quantiles, targets * SLM_QUANTILES, true, false},
         {"knots", &in->at, targets * in->knots, false, false},
         {"spread", &in->spread, targets * in->knots, true, false},
         {"gain", &in->gain, targets * (nodes + 1), false, false},
         {"floor", &in->floor, targets, false, true}}};
}

double slm_between_knots(const double *at, const double *value, size_t knots, double x)
{
    size_t k = 0;
    while (k < knots && at[k] < x)
        k++;
    if (k == 0 || k == knots)
        return value[k ? k - 1 : 0];
    return value[k - 1] + (x - at[k - 1]) / (at[k] - at[k - 1]) * (value[k] - value[k - 1]);
}

slimelm_status slm_intervals_own(slm_intervals *intervals, size_t targets, size_t nodes,
                                 slm_arena *arena, slm_ctx *ctx)
{
    arrays all = list_arrays(intervals, targets, nodes);
    for (const array *a = all.of; a < all.of + ARRAYS; a++)
        if (*a->values)
            SLM_COPY(ctx, arena, *a->values, *a->values, a->count);
    return SLIMELM_OK;
}

/* Packs a row of nodes + 1 numbers, which always keeps its last, and returns its new end. */
static double *keep_row(const double *from, size_t nodes, const bool *keep, double *to)
{
    for (size_t j = 0; j <= nodes; j++)
        if (j == nodes || keep[j])
            *to++ = from[j];
    return to;
}

void slm_intervals_keep(slm_intervals *intervals, size_t targets, size_t nodes, const bool *keep)
{
    size_t side = nodes + 1;
    double *to = intervals->covariance;
    for (size_t row = 0; to && row < targets * side; row++)
        if (row % side == nodes || keep[row % side])
            to = keep_row(intervals->covariance + row * side, nodes, keep, to);
    to = intervals->gain;
    for (size_t t = 0; to && t < targets; t++)
        to = keep_row(intervals->gain + t * side, nodes, keep, to);
}

bool slm_intervals_are_sound(const slm_intervals *intervals, size_t targets, size_t nodes,
                             double most)
{
    slm_intervals view = *intervals;
    arrays all = list_arrays(&view, targets, nodes);
    for (const array *a = all.of; a < all.of + ARRAYS; a++) {
        double high = a->squared ? most * most : most, low = a->positive ? 0 : -high;
        for (size_t i = 0; *a->values && i < a->count; i++)
            if (!((*a->values)[i] >= low && (*a->values)[i] <= high))
                return false;
    }
    for (size_t i = 0; i < targets * view.knots; i++)
        if (i % view.knots && view.at[i] < view.at[i - 1])
            return false;
    return true;
}

json_t *slm_intervals_to_json(const slm_intervals *intervals, size_t targets, size_t nodes)
{
    slm_intervals view = *intervals;
    arrays all = list_arrays(&view, targets, nodes);
    json_t *object = json_object();
    if (view.knots)
        slm_json_set(&object, "knot_count", slm_json_count(view.knots));
    for (const array *a = all.of; a < all.of + ARRAYS; a++)
        if (*a->values)
            slm_json_set(&object, a->key, slm_store_array(*a->values, a->count));
    return object;
}

slimelm_status slm_intervals_from_json(const json_t *object, size_t targets, size_t nodes,
                                       slm_arena *arena, slm_intervals *out, slm_ctx *ctx)
{
    *out = (slm_intervals){0};
    if (json_object_get(object, "knot_count"))
        SLM_TRY(slm_load_count(object, "knot_count", SLM_MOST_KNOTS, &out->knots, ctx));
    arrays all = list_arrays(out, targets, nodes);
    for (const array *a = all.of; a < all.of + ARRAYS; a++)
        if (json_object_get(object, a->key))
            SLM_TRY(slm_load_array(object, a->key, a->count, arena, a->values, ctx));
    if (!out->noise == !out->quantiles)
        return slm_damaged(ctx, "quantiles");
    if (!out->noise != !out->covariance)
        return slm_damaged(ctx, "covariance");
    if (!out->knots != !out->at || !out->knots != !out->spread)
        return slm_damaged(ctx, "knots");
    return out->noise && (out->knots || out->gain) ? slm_damaged(ctx, "intervals") : SLIMELM_OK;
}
