#include "compile/program.h"

#include "compile/quantise/quantise.h"
#include "compile/stages.h"
#include "compile/stream.h"
#include "model/budget.h"
#include "model/like.h"

#include <float.h>

/* PREFIX_predict takes floats at every precision but double. */
static slimelm_status check_model(const slimelm_model *model, int precision, slm_ctx *ctx)
{
    if (model->head.scores == 0 && model->encoder.task == SLM_TASK_CLASSIFICATION)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the model has seen one class only; update it with others, then export it");
    for (size_t i = 0; i < model->encoder.input_count && precision != SLM_DOUBLE; i++) {
        const slm_input *input = &model->encoder.inputs[i];
        double size = fmax(fabs(input->min), fabs(input->max));
        if (input->kind == SLM_INPUT_NUMBER && size >= FLT_MAX)
            return slm_fail(ctx, SLIMELM_ELIMIT,
                            "'%s' reaches %g, which a float cannot hold; use --precision double",
                            input->name, size);
    }
    return SLIMELM_OK;
}

/* C has no empty arrays, so a model that reads no input still has a place for one. */
static void add_inputs(slm_program *p)
{
    p->source = p->in =
        slm_port(p, "in", "Takes raw units; a category is its index, and NAN is missing.",
                 slm_real_type(p), slm_max(p->port_count, 1));
    if (slm_is_integer(p->precision))
        p->source = p->in_q = slm_port(
            p, "in_q",
            "With no floating point. A number is (raw - OFFSET) * SCALE, and saturates far outside "
            "its\n   training range. A category is its index, and SLM_PUBLIC_MISSING is missing.",
            SLM_C_INT32, p->in->count);
    p->inputs = p->source;
}

static slimelm_status add_ports(slm_program *p, slm_ctx *ctx)
{
    p->ports = slm_model_ports(p->model, &p->port_count);
    p->out = slm_port(p, "out", NULL, slm_real_type(p), p->outputs);
    if (slm_is_integer(p->precision))
        p->out_q = slm_port(p, "out_q", NULL, SLM_C_INT32, p->outputs);
    SLM_FOR_STAGES(stage, p->model)
        if (stage->lower_front) {
            SLM_TRY(slm_start_stream(p, ctx));
            return stage->lower_front(p, ctx);
        }
    add_inputs(p);
    return SLIMELM_OK;
}

/* A linear model's head can read the features where they lie. At int8 they may be damped there, so
 * nothing else may need them. */
static bool nodes_are_features(const slm_program *p)
{
    bool same = (p->precision != SLM_INT8 || !p->features_shared) &&
                p->nodes_of[SLM_NODE_INPUT].count == p->layer.nodes;
    for (size_t j = 0; same && j < p->layer.nodes; j++)
        same = slm_node_feature(&p->layer, j) == j;
    return same;
}

static void add_buffers(slm_program *p)
{
    slm_c_type type = slm_is_integer(p->precision) ? SLM_C_INT16 : slm_real_type(p);
    SLM_FOR_STAGES(stage, p->model)
        p->features_shared |= stage->reads_features;
    if (p->layer.nodes > 0 || p->features_shared)
        p->x = slm_buffer(p, "x", type, p->layer.features);
    if (p->in_q && !p->x && !p->to_fixed) /* nothing reads the inputs, so nothing fills it */
        p->in_q->zeroed = true;
    if (p->layer.nodes > 0)
        p->h = nodes_are_features(p) ? p->x : slm_buffer(p, "h", type, p->layer.nodes);
    p->hidden = slm_routine_add(
        p, (slm_routine){.name = "hidden",
                         .parameters = {p->inputs, p->x, p->h == p->x ? NULL : p->h}});
}

static slimelm_status lower_integers(slm_program *p, slm_ctx *ctx)
{
    slm_quantiser q = {p, .targets = p->kept_scales ? p->kept_scales + p->port_count : NULL};
    SLM_NEW(ctx, &p->memory, q.reach, p->layer.features);
    SLM_NEW(ctx, &p->memory, q.spread, p->layer.features);
    SLM_NEW(ctx, &p->memory, p->shift, p->layer.features);
    SLM_NEW(ctx, &p->memory, p->gain, p->layer.features);
    SLM_NEW(ctx, &p->memory, p->node_gain, p->layer.nodes);
    if (p->x) {
        SLM_TRY(slm_quantise_inputs(&q, ctx));
        SLM_TRY(slm_quantise_nodes(&q, ctx));
    }
    return p->head.scores > 0 ? slm_quantise_head(&q, ctx) : SLIMELM_OK;
}

static slimelm_status lower_real(slm_program *p, slm_ctx *ctx)
{
    if (p->x) {
        SLM_TRY(slm_lower_error_codes(p, ctx));
        SLM_TRY(slm_lower_real_numbers(p, ctx));
        SLM_TRY(slm_lower_categories(p, ctx));
        SLM_TRY(slm_lower_real_nodes(p, ctx));
    }
    return p->head.scores > 0 ? slm_lower_real_scores(p, ctx) : SLIMELM_OK;
}

static slimelm_status finish(slm_program *p, slm_ctx *ctx)
{
    for (slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        for (size_t k = 0; a->values && a->type == SLM_C_FLOAT && k < a->count; k++) {
            if (isinf((float)a->values[k]))
                return slm_fail(ctx, SLIMELM_ELIMIT,
                                "the model holds %g, which a float cannot; use --precision double",
                                a->values[k]);
            a->values[k] = (float)a->values[k];
        }
    return p->fault ? slm_fail(ctx, SLIMELM_ELIMIT, "the exporter has no place for %s", p->fault)
                    : SLIMELM_OK;
}

/* Straight code takes about 8 bytes a weight, so past this many it would fill a small chip. Rules
 * are not counted: they take less, and gain far more. */
enum { MOST_STRAIGHT_WEIGHTS = 2048 };

static void choose_layout(slm_program *p, const slimelm_options *options)
{
    const struct slm_budget *budget = p->model->budget;
    size_t weights = 0;
    for (size_t k = 0; k < p->node_sums.rows * p->layer.features; k++)
        weights += p->layer.weights[k] != 0;
    for (size_t k = 0; k < p->head.scores * p->layer.nodes; k++)
        weights += p->head.weights[k] != 0 && p->layer.kind[k % p->layer.nodes] != SLM_NODE_RULE;
    p->board = budget && !SLM_GIVEN(options, board) ? budget->board : (slm_board)options->board;
    p->speed = budget && !SLM_GIVEN(options, optimise) ? budget->speed : options->optimise;
    p->straight = p->speed && p->layer.nodes > 0 && weights <= MOST_STRAIGHT_WEIGHTS;
}

static slimelm_status start(const slimelm_model *model, int precision,
                            const slimelm_options *options, slm_program *p, slm_ctx *ctx)
{
    *p = (slm_program){.model = model,
                       .options = options,
                       .precision = precision,
                       .outputs = slm_encoder_outputs(&model->encoder)};
    if (model->like)
        SLM_TRY(slm_model_as_like(model, &p->memory, &p->model, ctx));
    if (model->like && slm_is_integer(precision))
        p->port_scales = p->kept_scales = model->like->scales[precision - SLM_INT16];
    SLM_TRY(slm_program_start(p, ctx));
    SLM_TRY(slm_arrange(p, ctx));
    choose_layout(p, options);
    SLM_TRY(add_ports(p, ctx));
    add_buffers(p);
    return SLIMELM_OK;
}

/* The front comes last, since it may wrap the routines of the others. */
static slimelm_status lower_stages(slm_program *p, slm_ctx *ctx)
{
    for (int fronts = 0; fronts <= 1; fronts++)
        SLM_FOR_STAGES(stage, p->model)
            if (stage->lower && (stage->lower_front != NULL) == fronts)
                SLM_TRY(stage->lower(p, ctx));
    return SLIMELM_OK;
}

slimelm_status slm_lower(const slimelm_model *model, int precision, const slimelm_options *options,
                         slm_program *p, slm_ctx *ctx)
{
    SLM_TRY(check_model(model, precision, ctx));
    SLM_TRY(start(model, precision, options, p, ctx));
    if (slm_is_integer(precision))
        SLM_TRY(lower_integers(p, ctx));
    else
        SLM_TRY(lower_real(p, ctx));
    SLM_TRY(slm_lower_head(p, ctx));
    p->stream.answer = p->predict_q ? p->predict_q : p->predict;
    if (p->stream.push)
        slm_call_on(p, p->stream.push, p->stream.answer, p->stream.source);
    if (SLM_GIVEN(options, export_interval))
        SLM_TRY(slm_lower_interval(p, options->export_interval, ctx));
    SLM_TRY(lower_stages(p, ctx));
    SLM_TRY(slm_lower_faults(p, ctx));
    slm_set_work_apart(p);
    if (options->learn && !slm_routine_named(p, "learn"))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--learn needs a model from --method auto with --updatable");
    if (options->self_test)
        SLM_TRY(slm_lower_self_test(p, ctx));
    return finish(p, ctx);
}
