/* `auto` for --task anomaly: a guard, and no nodes. */
#include "base/sort.h"
#include "fit/auto/inputs.h"
#include "fit/examples.h"
#include "fit/guard/states.h"
#include "fit/learner/learner.h"
#include "fit/methods/method.h"

/* On public tables, each doubling of the centres beyond this adds about 0.003 to the AUC. */
enum { FEWEST_ROWS = 10, VECTORS = 37 };

/* With --effort high, an int8 export takes up to this many bytes: one for each number of a vector
 * and one more, and the rest for each feature and each logarithm. */
enum { THOROUGH_BYTES = 2040, BYTES_FOR_A_FEATURE = 12, BYTES_FOR_A_LOGARITHM = 7 };

static bool works_hard(const slimelm_options *options)
{
    return options->effort > slm_default_options.effort;
}

/* Each state of a signal spreads in several ways as its sensor turns, which takes many centres. */
static slm_guard_kind kind_for(const slm_problem *problem)
{
    if (problem->examples->front)
        return SLM_GUARD_OF_SIGNAL;
    return works_hard(problem->options) ? SLM_GUARD_THOROUGH : SLM_GUARD_FRUGAL;
}

static size_t choose_vectors(const slm_problem *problem, size_t logs)
{
    size_t d = problem->data->features;
    size_t fixed = BYTES_FOR_A_FEATURE * d + BYTES_FOR_A_LOGARITHM * logs;
    if (problem->keep != SLM_ANY_SIZE)
        return slm_max(problem->keep, 1);
    if (works_hard(problem->options))
        return slm_max((THOROUGH_BYTES - slm_min(fixed, THOROUGH_BYTES)) / (d + 1), VECTORS);
    /* So many centres would learn a short, narrow table by heart. */
    return slm_min(VECTORS, slm_max(6 * d, problem->data->rows / 25));
}

/* An input that never varied has no spread to be measured in, so it is given a hundredth of its
 * value, or a tenth if that is 0. Any real change then stands out. */
static void scale_constants(slm_encoder *encoder)
{
    for (slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++)
        if (in->kind == SLM_INPUT_NUMBER && in->scale == 0)
            in->scale = fabs(in->offset) > 1e-30 ? 100 / fabs(in->offset) : 10;
}

/* The rows to learn from, and their states. Zero is empty. */
typedef struct {
    slm_data data;
    size_t *index; /* of each row among the examples */
    int32_t *state;
    size_t states;
} healthy;

static void free_healthy(healthy *h)
{
    slm_data_free(&h->data);
}

static void note_strays(const slm_examples *e, size_t count, size_t first, slm_ctx *ctx)
{
    char where[256] = "";
    if (e->table)
        slm_table_where(e->table, slm_row(e->rows, first), where);
    slm_note(ctx,
             "left out %zu %s that stand far apart from all the others, as faults would%s%s; if "
             "they are healthy, record more of that state, or give --use with any input",
             count, e->front ? "windows" : "rows", e->table ? ", from " : "", where);
}

static slimelm_status find_healthy(const slm_problem *problem, healthy *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_data *data = problem->data;
    slm_points points = {data->x, data->rows, data->features};
    size_t strays = 0, count = 0, first = 0, *index;
    int32_t *state;
    bool *stray;
    SLM_NEW(ctx, &scratch, state, data->rows);
    SLM_NEW(ctx, &scratch, stray, data->rows);
    SLM_NEW(ctx, &scratch, index, data->rows);
    size_t most = problem->examples->front ? SLM_MOST_STATES_OF_WINDOWS : SLM_MOST_STATES_OF_ROWS;
    SLM_TRY(slm_find_states(points, most, state, &out->states, ctx));
    size_t harmless = (size_t)(problem->options->false_alarms / 2 * (double)data->rows);
    if (!problem->options->use && !problem->options->dynamic) /* there, a step leaves a few */
        SLM_TRY(slm_find_strays(points, state, harmless, stray, &strays, ctx));
    for (size_t i = 0; i < data->rows; i++) {
        first += first == i && !stray[i];
        state[count] = state[i];
        index[count] = i;
        count += !stray[i];
    }
    if (strays)
        note_strays(problem->examples, strays, first, ctx);
    SLM_TRY(slm_data_subset(data, (slm_rows){index, 0, count}, &out->data, ctx));
    SLM_COPY(ctx, &out->data.memory, out->state, state, count);
    SLM_COPY(ctx, &out->data.memory, out->index, index, count);
    /* Holding out the only run of a state would make the threshold span the gap between states. */
    if (out->states > 1 && problem->examples->front && data->layout.kind == SLM_SPLIT_GROUPS)
        out->data.layout.kind = SLM_SPLIT_RECORDINGS;
    return SLIMELM_OK;
}

/* The standard deviation of a feature about the means of its states. */
static double deviation_in_states(const healthy *h, size_t feature, double *sums, double *counts)
{
    const slm_data *data = &h->data;
    const double *x = data->x + feature;
    double squares = 0;
    for (size_t s = 0; s < h->states; s++)
        sums[s] = counts[s] = 0;
    for (size_t i = 0; i < data->rows; i++) {
        sums[h->state[i]] += x[i * data->features];
        counts[h->state[i]]++;
    }
    for (size_t i = 0; i < data->rows; i++)
        squares += pow(x[i * data->features] - sums[h->state[i]] / counts[h->state[i]], 2);
    return sqrt(squares / (double)data->rows);
}

static void rescale(slm_data *data, slm_input *in, double factor)
{
    *(in->log ? &in->log_scale : &in->scale) *= factor;
    for (size_t i = 0; i < data->rows; i++)
        data->x[i * data->features + in->feature] *= factor;
}

/* Faults lie mostly beyond the long tail, which a detector must therefore squeeze less than a
 * classifier may. This moves the bend of an input's logarithm outwards, and standardises it again.
 */
static void soften_log(slm_data *data, slm_input *in)
{
    static const double SOFTER = 3;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < data->rows; i++) {
        double *v = &data->x[i * data->features + in->feature];
        double logged = *v / in->log_scale + in->log_offset;
        *v = copysign(log1p(expm1(fabs(logged)) / SOFTER), logged);
        mean += *v / (double)data->rows;
        squares += *v * *v / (double)data->rows;
    }
    in->scale /= SOFTER;
    in->log_offset = mean;
    in->log_scale = 1 / sqrt(squares - mean * mean);
    for (size_t k = in->feature; k < data->rows * data->features; k += data->features)
        data->x[k] = (data->x[k] - mean) * in->log_scale;
}

/* An input that mostly has one value, such as a count of rare events, has no bulk for a logarithm
 * to spread out. It would only lose its tail. `work` has room for the rows. */
static bool mostly_one_value(const slm_data *data, size_t feature, double *work)
{
    static const double MOSTLY = 0.4;
    size_t span = (size_t)(MOSTLY * (double)data->rows);
    for (size_t i = 0; i < data->rows; i++)
        work[i] = data->x[i * data->features + feature];
    slm_sort(work, data->rows);
    for (size_t i = span; i < data->rows; i++)
        if (work[i] == work[i - span])
            return true;
    return false;
}

/* A fault is a step away from one state, so the gaps between states, and any strays, must not set
 * the unit in which it is measured. Bytes could not hold centres that lay still farther apart.
 *
 * A long tail would take up many centres, so --effort high takes its logarithm, and counts those in
 * `logs`. An input that tells the states apart only seems to have one, and a front takes its own.
 */
static slimelm_status scale_inputs(const slm_problem *problem, healthy *h, slm_encoder *encoder,
                                   size_t *logs, slm_ctx *ctx)
{
    static const double LEAST_DEVIATION = 1.0 / 30, ALIKE_IN_STATES = 0.7;
    SLM_ARENA(scratch);
    bool bends = kind_for(problem) == SLM_GUARD_THOROUGH;
    bool parted = h->states > 1 || h->data.rows < problem->data->rows;
    double *sums, *counts, *work;
    SLM_NEW(ctx, &scratch, work, h->data.rows);
    SLM_NEW(ctx, &scratch, sums, h->states);
    SLM_NEW(ctx, &scratch, counts, h->states);
    *logs = 0;
    for (slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++) {
        if (in->kind != SLM_INPUT_NUMBER || in->scale == 0)
            continue;
        double own =
            deviation_in_states(h, in->feature, sums, counts) / (in->deviation * in->scale);
        size_t taken = 0;
        if (bends && (h->states == 1 || own > ALIKE_IN_STATES) &&
            !mostly_one_value(&h->data, in->feature, work))
            SLM_TRY(slm_take_logs(&h->data, &(slm_encoder){.inputs = in, .input_count = 1}, &taken,
                                  ctx));
        if (taken)
            soften_log(&h->data, in);
        else if (parted && own > 1e-9)
            rescale(&h->data, in, 1 / fmax(own, LEAST_DEVIATION));
        *logs += taken;
    }
    return SLIMELM_OK;
}

/* An input that varies little among neighbouring rows says most about a row that has none. Its unit
 * goes halfway, in logarithms, to that local spread. */
static slimelm_status weigh_inputs(const slimelm_options *options, slm_data *data,
                                   slm_encoder *encoder, slm_ctx *ctx)
{
    static const double LEAST_VARIANCE = 0.05;
    SLM_ARENA(scratch);
    double *variances;
    SLM_NEW(ctx, &scratch, variances, data->features);
    SLM_TRY(slm_local_variances(data, options->seed, variances, ctx));
    for (slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++)
        if (in->kind == SLM_INPUT_NUMBER && in->scale != 0)
            rescale(data, in, pow(variances[in->feature] + LEAST_VARIANCE, -0.25));
    return SLIMELM_OK;
}

/* Lengthens the healthy rows' features by those of the examples' further rounds. */
static slimelm_status add_rounds(const slm_examples *e, const slimelm_model *model, healthy *h,
                                 slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t rows = h->data.rows, count = rows * (1 + e->more_rounds), *index;
    double *raw;
    SLM_NEW(ctx, &scratch, index, count);
    SLM_NEW(ctx, &scratch, raw, count * model->encoder.input_count);
    for (size_t i = 0; i < count; i++)
        index[i] = i / rows * e->rows.count + h->index[i % rows];
    SLM_TRY(slm_example_inputs(e, model, (slm_rows){index, 0, count}, raw, ctx));
    return slm_encode_inputs(model, raw, count, &h->data.memory, &h->data.x, ctx);
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    const slimelm_options *options = problem->options;
    slm_layer none = {.features = problem->data->features};
    const slm_examples *e = problem->examples;
    slm_distances seen;
    size_t logs;
    SLM_SCOPED(healthy, h, free_healthy);
    SLM_TRY(find_healthy(problem, &h, ctx));
    SLM_TRY(scale_inputs(problem, &h, &model->encoder, &logs, ctx));
    if (kind_for(problem) == SLM_GUARD_THOROUGH && h.data.features > 1)
        SLM_TRY(weigh_inputs(options, &h.data, &model->encoder, ctx));
    slm_model_set_detail(model, "states", (double)h.states);
    scale_constants(&model->encoder);
    if (e->more_rounds)
        SLM_TRY(add_rounds(e, model, &h, ctx));
    SLM_TRY(slm_model_set_nodes(model, &none, NULL, 0, SLM_HEAD_SCORE, ctx));
    slm_guard_shape shape = {.kind = kind_for(problem),
                             .vectors = choose_vectors(problem, logs),
                             .states = h.states > 1 ? h.state : NULL,
                             .more_rounds = e->more_rounds};
    SLM_TRY(slm_fit_guard(&h.data, options, shape, model, &seen, ctx));
    return options->updatable ? slm_add_normal_learner(seen, options, model, ctx) : SLIMELM_OK;
}

static slimelm_status check(const slimelm_options *options, size_t rows, slm_ctx *ctx)
{
    if (options->keep > SLM_MAX_CENTRES)
        return slm_fail(ctx, SLIMELM_ELIMIT, "for --task anomaly, --keep can be at most %d",
                        SLM_MAX_CENTRES);
    if (rows < FEWEST_ROWS)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "learning what is normal takes at least %d rows, and there are %zu",
                        FEWEST_ROWS, rows);
    return SLIMELM_OK;
}

const slm_method slm_method_anomaly = {
    .name = "auto",
    .tasks = SLM_DETECTS,
    .options = {SLM_OPT(keep), SLM_OPT(effort), SLM_OPT(updatable), SLM_OPT(forget),
                SLM_OPT(factory_rows)},
    .own_pool = true,
    .own_recipe = true,
    .defaults = {.scale = SLM_SCALE_STANDARD},
    .check = check,
    .fit = fit,
};
