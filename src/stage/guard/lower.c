#include "stage/guard/lower.h"

#include "compile/quantise/grid.h"
#include "stage/guard/guard.h"

/* With integers, the radius is 2^exponent units. At the most, scores reach 64; below the least,
 * rounding would show. The features are few enough that no sum overflows. */
enum { LEAST_EXPONENT = 4, MOST_EXPONENT = 9, MOST_FEATURES = 4096 };

void slm_to_guard_frame(const slm_program *p, const slm_guard_frame *frame, const double *point,
                        double *out)
{
    for (size_t f = 0; f < p->layer.features; f++)
        out[f] = (point[p->feature[f]] - frame->origin[f]) / frame->unit;
}

/* The finest unit in which 16 bits hold twice the training range. */
static int choose_exponent(const slm_program *p)
{
    double reach = 1;
    for (size_t f = 0; f < slm_number_count(p); f++) {
        const slm_input *input = slm_input_of(p, SLM_PLAIN_NUMBERS, f);
        reach = fmax(reach, fmax(fabs(slm_encode_number(input, input->min) - p->shift[f]),
                                 fabs(slm_encode_number(input, input->max) - p->shift[f])));
    }
    double exponent = floor(log2(INT16_MAX * p->model->guard->radius / (2 * reach)));
    return (int)fmin(fmax(exponent, LEAST_EXPONENT), MOST_EXPONENT);
}

/* Shrinking is linear, so the shift of the integer features can be taken from the centres. */
slimelm_status slm_find_guard_frame(slm_program *p, slm_guard_frame *frame, slm_ctx *ctx)
{
    size_t features = p->layer.features;
    double *shift, *z;
    frame->exponent = p->predict_q ? choose_exponent(p) : 0;
    frame->unit = p->predict_q ? ldexp(p->model->guard->radius, -frame->exponent) : 1;
    SLM_NEW(ctx, &p->memory, frame->origin, features);
    SLM_NEW(ctx, &p->memory, shift, features);
    SLM_NEW(ctx, &p->memory, z, features);
    for (size_t f = 0; p->predict_q && f < features; f++)
        shift[p->feature[f]] = p->shift[f];
    slm_guard_place(p->model->guard, shift, z);
    for (size_t f = 0; f < features; f++)
        frame->origin[f] = z[p->feature[f]];
    return SLIMELM_OK;
}

static slimelm_status add_scales(slm_program *p, double unit, slm_array **out, int *shift,
                                 slm_ctx *ctx)
{
    double largest = 0;
    SLM_TRY(slm_constants(p, "guard_scale", "brings each feature to one unit", SLM_C_INT16,
                          p->layer.features, out, ctx));
    for (size_t f = 0; f < p->layer.features; f++)
        largest = fmax(largest, 1 / fabs(p->gain[f] * unit));
    *shift = (int)fmin(fmax(floor(log2(INT16_MAX / largest)), 1), 30);
    for (size_t f = 0; f < p->layer.features; f++)
        (*out)->values[f] = slm_within(round(ldexp(1, *shift) / (p->gain[f] * unit)), INT16_MAX);
    return SLIMELM_OK;
}

static slimelm_status add_place(slm_program *p, const slm_guard_frame *frame, slm_routine *place,
                                slm_ctx *ctx)
{
    const struct slm_guard *g = p->model->guard;
    bool integer = p->predict_q;
    size_t features = g->features, count = g->direction_count;
    slm_array *directions, *shrinks, *scales;
    SLM_TRY(slm_constants(p, "guard_direction", "along which normal rows vary most",
                          integer ? SLM_C_INT8 : slm_real_type(p), count * features, &directions,
                          ctx));
    SLM_TRY(slm_constants(p, "guard_shrink", "how much of that is taken away",
                          integer ? SLM_C_UINT8 : slm_real_type(p), count, &shrinks, ctx));
    for (size_t j = 0; j < count; j++) {
        shrinks->values[j] = integer ? fmin(round(256 * g->shrinks[j]), 255) : g->shrinks[j];
        for (size_t f = 0; f < features; f++) {
            double u = g->directions[j * features + p->feature[f]];
            directions->values[j * features + f] = integer ? slm_within(round(128 * u), 127) : u;
        }
    }
    const slm_array *z = place->parameters[1];
    slm_call_routine(p, place, p->front);
    /* The guard needs no nodes, so of `hidden` it takes the calls that come before them. */
    for (size_t s = 0; s < p->hidden->call_count && !slm_call_names_nodes(p, &p->hidden->calls[s]);
         s++)
        place->calls[place->call_count++] = p->hidden->calls[s];
    int shift;
    if (!integer) {
        SLM_CALL(p, place, "guard_place", p->x, directions, shrinks, count, features, z);
        return SLIMELM_OK;
    }
    SLM_TRY(add_scales(p, frame->unit, &scales, &shift, ctx));
    SLM_CALL(p, place, "guard_place_q", p->x, scales, shift, directions, shrinks, count, features,
             z);
    return SLIMELM_OK;
}

/* The least step at which weights up to `most` hold some values. */
static double size_for(const double *values, size_t count, double most)
{
    double size = 1;
    for (size_t k = 0; k < count; k++)
        size = fmax(size, ceil(fmin(fabs(values[k]), INT16_MAX) / most));
    return fmin(size, UINT8_MAX);
}

/* Centres share one size if rounding then moves them by under a twentieth of the radius. Otherwise
 * each has its own, so that a far one leaves the near ones their detail. */
static slimelm_status round_centres(slm_program *p, slm_array *centres, double radius,
                                    slm_array **sizes, double *common, slm_ctx *ctx)
{
    size_t features = p->layer.features, count = centres->count / features;
    double most = p->precision == SLM_INT8 ? INT8_MAX : INT16_MAX;
    *common = size_for(centres->values, centres->count, most);
    bool shared = *common == 1 || *common * sqrt((double)features / 12) < 0.05 * radius;
    SLM_TRY(slm_constants(p, "guard_size", "multiplies each", SLM_C_UINT8, shared ? 0 : count,
                          sizes, ctx));
    for (size_t j = 0; j < count; j++) {
        double *centre = centres->values + j * features, size = *common;
        if (*sizes)
            size = (*sizes)->values[j] = size_for(centre, features, most);
        for (size_t f = 0; f < features; f++)
            centre[f] = slm_within(round(centre[f] / size), most);
    }
    return SLIMELM_OK;
}

static slimelm_status add_distance(slm_program *p, const slm_guard_frame *frame,
                                   const slm_routine *place, slm_routine *routine, slm_ctx *ctx)
{
    const struct slm_guard *g = p->model->guard;
    size_t features = g->features, count = g->centre_count;
    slm_array *centres, *reaches, *sizes = NULL, *radius = NULL;
    double common = 1, least = 1;
    SLM_TRY(slm_constants(p, "guard_centre", "the centres of normal rows", slm_weight_type(p),
                          count * features, &centres, ctx));
    SLM_TRY(slm_constants(p, "guard_reach", "each one's share of the radius",
                          p->predict_q ? SLM_C_UINT8 : slm_real_type(p), g->reaches ? count : 0,
                          &reaches, ctx));
    for (size_t j = 0; j < count; j++)
        slm_to_guard_frame(p, frame, g->centres + j * features, centres->values + j * features);
    for (size_t j = 0; g->reaches && j < count; j++) {
        reaches->values[j] = p->predict_q ? floor(256 * g->reaches[j]) : g->reaches[j];
        least = fmin(least, g->reaches[j]);
    }
    SLM_TRY(p->predict_q
                ? round_centres(p, centres, ldexp(least, frame->exponent), &sizes, &common, ctx)
                : slm_constants_from(p, "guard_radius", "beyond which a row is unfamiliar",
                                     slm_real_type(p), &g->radius, 1, &radius, ctx));
    const slm_array *z = place->parameters[1], *score = routine->parameters[1];
    slm_call_routine(p, routine, place);
    if (p->predict_q)
        SLM_CALL(p, routine, score ? "guard_q" : "guard_beyond_q", z, centres, sizes, common,
                 frame->exponent, count, features, score ? score : reaches);
    else
        SLM_CALL(p, routine, "guard", z, centres, reaches, radius, count, features, score);
    return SLIMELM_OK;
}

static slm_routine *add_unfamiliar(slm_program *p, const slm_array *in)
{
    return slm_routine_add(
        p, (slm_routine){.name = in == p->in_q ? "unfamiliar_q" : "unfamiliar",
                         .doc = "Returns 1 if the inputs are unlike the training rows, so that the "
                                "prediction is not to be trusted.",
                         .parameters = {in}});
}

slimelm_status slm_lower_guard(slm_program *p, slm_ctx *ctx)
{
    bool integer = p->predict_q, alone = p->head.kind == SLM_HEAD_SCORE;
    if (integer && p->layer.features > MOST_FEATURES)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "in integers, a guard can read at most %d features; use --precision float",
                        MOST_FEATURES);
    slm_guard_frame frame;
    slm_array *z = slm_buffer(p, "z", p->x->type, p->layer.features);
    slm_routine *place = slm_routine_add(p, (slm_routine){"place", .parameters = {p->source, z}});
    SLM_TRY(slm_find_guard_frame(p, &frame, ctx));
    SLM_TRY(add_place(p, &frame, place, ctx));
    slm_routine *own = !alone ? add_unfamiliar(p, p->source) : integer ? p->predict_q : p->predict;
    SLM_TRY(add_distance(p, &frame, place, own, ctx));
    if (integer && !alone) {
        slm_routine *outer = add_unfamiliar(p, p->in);
        slm_call_routine(p, outer, p->to_fixed);
        slm_call_routine(p, outer, own);
    } else if (integer) {
        slm_call_routine(p, p->predict, own);
        SLM_CALL(p, p->predict, "probabilities_to_float", p->out_q, 1, p->out);
    }
    return SLIMELM_OK;
}
