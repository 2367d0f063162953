#include "compile/stages.h"
#include "stage/interval/predict.h"

#include <float.h>
#include <string.h>

/* From weights on the model's [h 1] to those on the program's, with `stride` between neighbours. */
static void arrange_weights(const slm_program *p, const double *from, double *to, size_t stride)
{
    size_t nodes = p->layer.nodes;
    double bias = from[p->model->layer.nodes * stride];
    for (size_t j = 0; j < nodes; j++) {
        double weight = from[p->node[j] * stride];
        if (p->layer.kind[j] != p->model->layer.kind[p->node[j]]) /* a sigmoid, as a tanh */
            bias += weight /= 2;
        if (p->predict_q && p->layer.kind[j] == SLM_NODE_INPUT)
            bias += weight * p->shift[slm_node_feature(&p->layer, j)];
        to[j * stride] = p->predict_q ? weight / p->node_gain[j] : weight;
    }
    to[nodes * stride] = bias;
}

/* Cholesky's factor, row by row. A pivot that rounding has used up gives a row of zeros. */
static slimelm_status fill_root(const slm_program *p, const double *covariance, double *out,
                                slm_ctx *ctx)
{
    SLM_ARENA(arena);
    size_t n = p->layer.nodes + 1, own = p->model->layer.nodes + 1;
    double *half, *a, *diagonal;
    SLM_NEW(ctx, &arena, half, own * own);
    SLM_NEW(ctx, &arena, a, own * own);
    SLM_NEW(ctx, &arena, diagonal, n);
    for (size_t k = 0; k < own; k++)
        arrange_weights(p, covariance + k, half + k, own);
    for (size_t j = 0; j < n; j++) {
        arrange_weights(p, half + j * own, a + j * own, 1);
        diagonal[j] = a[j * own + j];
    }
    for (size_t j = 0; j < n; out += n - j++) {
        double pivot = a[j * own + j];
        for (size_t k = j; k < n && pivot > 1e-14 * diagonal[j]; k++)
            out[k - j] = a[j * own + k] / sqrt(pivot);
        for (size_t i = j + 1; i < n; i++)
            for (size_t k = i; k < n; k++)
                a[i * own + k] -= out[i - j] * out[k - j];
    }
    return SLIMELM_OK;
}

/* Adds the calls from the encoder's inputs to the nodes' outputs in floating point. */
static const slm_array *add_nodes(slm_program *p, slm_routine *routine)
{
    slm_call_routine(p, routine, p->hidden);
    if (!p->predict_q || !p->h)
        return p->h;
    slm_array *h = slm_buffer(p, "real_h", SLM_C_FLOAT, p->layer.nodes);
    SLM_CALL(p, routine, "shorts_to_real", p->h, h->count, h);
    return h;
}

static slimelm_status add_widening(slm_program *p, slm_routine *routine,
                                   const slm_interval_formula *formulas, slm_ctx *ctx)
{
    size_t nodes = p->layer.nodes,
           each = formulas->gain ? nodes + 3 : 1 + (nodes + 1) * (nodes + 2) / 2;
    slm_array *array;
    SLM_TRY(slm_constants(p, "widening", "how the width follows the nodes", slm_real_type(p),
                          each * p->outputs, &array, ctx));
    for (size_t t = 0; t < p->outputs; t++) {
        double *to = array->values + t * each;
        if (formulas->gain) {
            arrange_weights(p, formulas[t].gain, to, 1);
            to[nodes + 1] = SLM_LEAST_GAIN;
            to[nodes + 2] = SLM_MOST_GAIN;
        } else {
            to[0] = formulas[t].noise;
            SLM_TRY(fill_root(p, formulas[t].covariance, to + 1, ctx));
        }
    }
    const slm_array *h = add_nodes(p, routine);
    SLM_CALL(p, routine, formulas->gain ? "widen_by_gain" : "widen_by_posterior", array, h, nodes,
             p->outputs, routine->parameters[2]);
    return SLIMELM_OK;
}

static slimelm_status add_extra_error(slm_program *p, slm_routine *routine,
                                      const slm_interval_formula *formulas, slm_ctx *ctx)
{
    size_t inputs = p->model->encoder.input_count;
    double most = p->precision == SLM_DOUBLE ? DBL_MAX : FLT_MAX;
    slm_array *ramps, *per_error;
    slm_code_table codes = {0};
    SLM_TRY(slm_constants(p, "ramps",
                          "each input's range, and its extra error outside it or if missing",
                          slm_real_type(p), 4 * inputs, &ramps, ctx));
    SLM_TRY(slm_constants(p, "per_error", "what extra error adds to each half width",
                          slm_real_type(p), p->outputs, &per_error, ctx));
    if (!p->front)
        SLM_TRY(slm_code_table_of(p, SLM_PORT_CODES, &codes, ctx));
    for (size_t k = 0; k < inputs; k++) {
        slm_error_ramp ramp = slm_error_ramp_of(&p->model->encoder.inputs[k]);
        const double own[] = {ramp.low, ramp.high, fmin(ramp.slope, most), ramp.missing};
        memcpy(ramps->values + 4 * k, own, sizeof own);
    }
    for (size_t t = 0; t < p->outputs; t++)
        per_error->values[t] = formulas[t].per_error;
    const slm_array *in = p->front ? p->inputs : p->in;
    if (p->front && p->predict_q) {
        in = slm_buffer(p, "real_features", SLM_C_FLOAT, inputs);
        SLM_CALL(p, routine, "features_to_real", p->inputs, inputs, in);
    }
    SLM_CALL(p, routine, "widen_by_inputs", in, ramps, inputs, codes.place, codes.bounds,
             codes.count, per_error, p->outputs, routine->parameters[2]);
    return SLIMELM_OK;
}

slimelm_status slm_lower_interval(slm_program *p, double level, slm_ctx *ctx)
{
    size_t targets = p->outputs, knots = 1;
    slm_interval_formula *formulas;
    SLM_NEW(ctx, &p->memory, formulas, targets);
    for (size_t t = 0; t < targets; t++) {
        SLM_TRY(slm_interval_formula_at(p->model, level, t, &formulas[t], ctx));
        knots = slm_max(knots, formulas[t].knots);
    }
    slm_c_type real = slm_real_type(p);
    slm_array *at, *half, *least;
    SLM_TRY(slm_constants(p, "knot", "some predictions", real, targets * knots, &at, ctx));
    SLM_TRY(
        slm_constants(p, "half_width", "the interval's there", real, targets * knots, &half, ctx));
    SLM_TRY(slm_constants(p, "least", "no bound is lower", real, targets, &least, ctx));
    for (size_t k = 0; k < targets * knots; k++) {
        const slm_interval_formula *formula = &formulas[k / knots];
        at->values[k] = formula->at[slm_min(k % knots, formula->knots - 1)];
        half->values[k] = formula->half[slm_min(k % knots, formula->knots - 1)];
        least->values[k / knots] = fmax(formula->floor, real == SLM_C_FLOAT ? -3e38 : -DBL_MAX);
    }
    SLM_TEXT(doc);
    slm_text_printf(
        &doc, "Bounds that should hold each target for %.6g%% of rows like those of training.",
        100 * level);
    slm_array *lower = slm_port(p, "lower", NULL, real, targets),
              *upper = slm_port(p, "upper", NULL, real, targets);
    slm_routine *r = slm_routine_add(
        p, (slm_routine){.name = "interval",
                         .doc = doc.failed ? NULL : slm_strdup(&p->memory, doc.data),
                         .parameters = {p->predict->parameters[0], lower, upper},
                         .returns_nothing = true});
    if (!r->doc)
        return slm_no_memory(ctx);
    const slm_stage *front = p->front ? slm_front_stage(p->model) : NULL;
    bool follows_age = front && front->lower_widening;
    if (follows_age) {
        r->parameters[0] = p->stream.record;
        r->calls[r->call_count++] = p->stream.summary->calls[0]; /* with no mark for faults */
        slm_call_routine(p, r, p->predict_q ? NULL : p->to_fixed);
    }
    /* slm_lower_faults looks at a window where it is converted, so this routine must do that. */
    bool sees_window = p->model->faults && !p->stream.summary;
    if (sees_window && !p->predict_q) {
        r->parameters[0] = p->in;
        slm_call_routine(p, r, p->to_fixed);
    }
    slm_call_routine(p, r, p->predict);
    SLM_CALL(p, r, "half_widths", p->out, at, half, knots, targets, upper);
    bool follows_nodes = formulas->gain || formulas->covariance, follows_inputs = false;
    for (size_t k = 0; k < p->model->encoder.input_count; k++)
        follows_inputs |= p->model->encoder.inputs[k].missing_error > 0;
    if (follows_nodes || (follows_inputs && p->front)) {
        slm_call_routine(p, r, p->predict_q ? p->to_fixed : NULL);
        slm_call_routine(p, r, p->front);
    } else if (sees_window && p->predict_q) {
        slm_call_routine(p, r, p->to_fixed);
    }
    if (follows_nodes)
        SLM_TRY(add_widening(p, r, formulas, ctx));
    if (follows_age)
        SLM_TRY(front->lower_widening(p, r, upper, ctx));
    if (follows_inputs)
        SLM_TRY(add_extra_error(p, r, formulas, ctx));
    SLM_CALL(p, r, "bounds", p->out, least, targets, lower, upper);
    SLM_TRY(slm_lower_bounds(p, r, lower, ctx));
    return slm_lower_bounds(p, r, upper, ctx);
}
