#include "compile/stages.h"

#include <float.h>

static const slm_error_codes *codes_of(const slm_program *p, bool targets, size_t k)
{
    return targets ? &p->model->encoder.targets[k].codes : &p->ports[k].codes;
}

/* In steps of `scale`, rounded outwards. A code that saturates is the number that it saturates to.
 */
static double fixed_bound(const slm_program *p, double raw, slm_scale scale, bool high)
{
    double steps = ldexp(raw - scale.offset, scale.exponent);
    double most = p->stream.push ? INT16_MAX : INT32_MAX;
    return fmin(fmax(high ? ceil(steps) : floor(steps), -most), most);
}

slimelm_status slm_code_table_of(slm_program *p, slm_code_set set, slm_code_table *out,
                                 slm_ctx *ctx)
{
    bool targets = set == SLM_TARGET_CODES;
    const slm_scale *scales = set == SLM_FIXED_CODES ? p->port_scales : NULL;
    const char *const names[] = {targets ? "error_target" : "error_input", targets
                                                                               ? "target_error_code"
                                                                           : scales ? "error_code_q"
                                                                                    : "error_code"};
    size_t columns = targets ? p->model->encoder.target_count : p->port_count;
    *out = (slm_code_table){slm_array_named(p, names[0]), slm_array_named(p, names[1]), 0};
    for (size_t k = 0; k < columns; k++)
        out->count += codes_of(p, targets, k)->count;
    if (out->count == 0 || out->bounds)
        return SLIMELM_OK;
    slm_array *place, *bounds;
    double most = p->precision == SLM_DOUBLE ? DBL_MAX : FLT_MAX;
    SLM_TRY(slm_constants(p, names[0], "the position that has each error code", SLM_C_INDEX,
                          out->place ? 0 : out->count, &place, ctx));
    SLM_TRY(slm_constants(p, names[1], "the least and the most that count as it",
                          scales ? SLM_C_INT32 : slm_real_type(p), 2 * out->count, &bounds, ctx));
    for (size_t k = 0, at = 0; k < columns; k++)
        for (size_t c = 0; c < codes_of(p, targets, k)->count; c++, at++) {
            double code = codes_of(p, targets, k)->value[c], room = SLM_CODE_TOLERANCE * fabs(code);
            if (place)
                place->values[at] = (double)k;
            for (size_t high = 0; high < 2; high++) {
                double raw = fmin(fmax(high ? code + room : code - room, -most), most);
                bounds->values[2 * at + high] = scales ? fixed_bound(p, raw, scales[k], high) : raw;
            }
        }
    out->place = place ? place : out->place;
    out->bounds = bounds;
    return SLIMELM_OK;
}

slimelm_status slm_lower_error_codes(slm_program *p, slm_ctx *ctx)
{
    bool integer = slm_is_integer(p->precision);
    slm_code_table codes;
    if (p->stream.push) /* its codes are in the samples */
        return SLIMELM_OK;
    SLM_TRY(slm_code_table_of(p, integer ? SLM_FIXED_CODES : SLM_PORT_CODES, &codes, ctx));
    if (codes.count == 0)
        return SLIMELM_OK;
    const slm_array *in = p->inputs;
    slm_array *fill;
    SLM_TRY(slm_constants(p, "error_fill", "stands in for it", slm_real_type(p),
                          integer ? 0 : codes.count, &fill, ctx));
    for (size_t c = 0; fill && c < codes.count; c++)
        fill->values[c] = slm_input_fill(&p->model->encoder.inputs[(size_t)codes.place->values[c]]);
    p->inputs = slm_buffer(p, "readings", in->type, in->count);
    if (integer)
        SLM_CALL(p, p->hidden, "blank_codes_q", in, codes.place, codes.bounds, codes.count,
                 in->count, p->inputs);
    else
        SLM_CALL(p, p->hidden, "blank_codes", in, codes.place, codes.bounds, fill, codes.count,
                 in->count, p->inputs);
    return SLIMELM_OK;
}
