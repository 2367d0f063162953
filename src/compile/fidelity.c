#include "compile/fidelity.h"

#include "base/random.h"
#include "compile/machine.h"
#include "compile/quantise/quantise.h"
#include "model/predict.h"
#include "stage/encode/promises.h"
#include "stage/encode/transform.h"

#include <float.h>

enum { SAMPLE_ROWS = 256, FEWEST_STEPS = 256, FEWEST_ROWS_TO_JUDGE = 30 };

typedef enum { HELD, CROWDED, COARSE, LOST } holding;

/* How well the worst input is held, and a sentence that says so. */
typedef struct {
    holding state;
    slm_text why;
} weakness;

static void free_weakness(weakness *w)
{
    slm_text_free(&w->why);
}

static bool is_worse(weakness *w, holding state)
{
    if (state <= w->state)
        return false;
    slm_text_free(&w->why);
    *w = (weakness){.state = state};
    return true;
}

/* PREFIX_predict takes floats at every precision but double. */
static void inspect_float(const slm_input *input, double deviation, weakness *w)
{
    float size = (float)fmax(fabs(input->min), fabs(input->max));
    double gap = fmaxf(nextafterf(size, INFINITY) - size, FLT_MIN);
    if (is_worse(w, gap > deviation / 10 ? LOST : gap > deviation / 1000 ? COARSE : HELD))
        slm_text_printf(&w->why,
                        "a float cannot hold '%.80s': it runs from %.10g to %.10g, where floats "
                        "are %.3g apart",
                        input->name, input->min, input->max, gap);
}

/* Integers hold an input if its range fits, and the part that matters most spans many steps. */
static void inspect_scale(const slm_input *input, slm_scale s, weakness *w)
{
    double detail = input->log ? 1 / fabs(input->scale) : 16 * input->deviation;
    double size = fmax(fabs(input->min - s.offset), fabs(input->max - s.offset));
    if (is_worse(w, ldexp(size, s.exponent) > 0x1p31           ? LOST
                    : ldexp(detail, s.exponent) < FEWEST_STEPS ? COARSE
                                                               : HELD))
        slm_text_printf(&w->why,
                        "32-bit integers cannot hold '%.80s': it runs from %.3g to %.3g, and the "
                        "export counts it in steps of %.3g",
                        input->name, input->min, input->max, ldexp(1, -s.exponent));
}

static slm_test last_test(const slm_program *p, size_t rule)
{
    const slm_rule *own = &p->layer.rule[p->nodes_of[SLM_NODE_RULE].first + rule];
    return own->test[own->count - 1];
}

/* The next threshold up on the same feature, or INFINITY. */
static double next_threshold(const slm_program *p, slm_test test)
{
    double next = INFINITY;
    for (size_t j = 0; j < p->nodes_of[SLM_NODE_RULE].count; j++) {
        slm_test other = last_test(p, j);
        if (other.feature == test.feature && other.threshold > test.threshold)
            next = fmin(next, other.threshold);
    }
    return next;
}

static void inspect_rules(const slm_program *p, weakness *w)
{
    for (size_t j = 0; p->gain && j < p->nodes_of[SLM_NODE_RULE].count; j++) {
        slm_test test = last_test(p, j);
        if (test.feature < slm_number_count(p) &&
            (next_threshold(p, test) - test.threshold) * fabs(p->gain[test.feature]) < 1 &&
            is_worse(w, CROWDED))
            slm_text_printf(&w->why,
                            "%s cannot hold '%.80s': the model's rules divide it more finely than "
                            "the export counts it",
                            slm_precision_names[p->precision],
                            slm_input_of(p, SLM_PLAIN_NUMBERS, test.feature)->name);
    }
}

static void inspect_inputs(const slm_program *p, weakness *w)
{
    for (size_t i = 0; i < p->port_count && p->precision != SLM_DOUBLE; i++) {
        const slm_input *input = &p->ports[i];
        if (input->kind != SLM_INPUT_NUMBER || input->max == input->min)
            continue;
        if (p->stream.push) { /* a channel's range is taken for six deviations */
            if (slm_channel_needs_double(input))
                inspect_float(input, (input->max - input->min) / 6, w);
        } else if (input->width > 0) {
            inspect_float(input, input->deviation, w);
            if (p->input_scales)
                inspect_scale(input, p->input_scales[i], w);
        }
    }
    inspect_rules(p, w);
}

/* The model shows where training rows were denser than a bell curve: some lay between any two
 * thresholds, and a quarter lay within a logarithm's unit of its origin. */
static void visit_crowded_places(const slm_program *p, double *raw)
{
    const slm_encoder *encoder = &p->model->encoder;
    size_t rules = p->nodes_of[SLM_NODE_RULE].count;
    slm_random random = slm_random_start(1, "crowded places", 0);
    for (size_t r = 0; r < SAMPLE_ROWS; r++, raw += encoder->input_count) {
        for (size_t k = 0; k < p->inputs_of[SLM_LOGARITHMS].count; k++) {
            const slm_input *input = slm_input_of(p, SLM_LOGARITHMS, k);
            double step = exp2(slm_random_uniform(&random, -8, 0)) / fabs(input->scale);
            double value = input->offset + (input->offset + step <= input->max ? step : -step);
            bool whole = input->min == round(input->min) && input->max == round(input->max);
            if (slm_random_below(&random, 4) == 0)
                raw[input - encoder->inputs] = whole ? round(value) : value;
        }
        if (rules == 0 || r % 2)
            continue;
        slm_test test = last_test(p, slm_random_below(&random, rules));
        double next = next_threshold(p, test);
        if (test.feature < slm_number_count(p) && isfinite(next)) {
            size_t i = p->input[test.feature];
            double value = slm_decode_number(&encoder->inputs[i], (test.threshold + next) / 2);
            raw[i] = p->front ? round(value) : value;
        }
    }
}

static double difference(const slimelm_model *model, double exact, double other)
{
    double top = model->head.kind == SLM_HEAD_SCORE ? 2 : INFINITY; /* plainly an anomaly */
    return isnan(other) ? 0 : fmin(fabs(fmin(exact, top) - fmin(other, top)), 1e150);
}

double slm_answers_apart(const slimelm_model *model, const double *exact, const double *other,
                         size_t rows)
{
    size_t outputs = slm_encoder_outputs(&model->encoder);
    double worst = 0;
    for (size_t k = 0; k < outputs; k++) {
        double squares = 0, spread = 0, unit = 1;
        for (size_t at = k; at < rows * outputs; at += outputs) {
            squares += pow(difference(model, exact[at], other[at]), 2) / (double)rows;
            spread += pow(exact[at] - exact[k], 2) / (double)rows;
        }
        if (model->head.kind == SLM_HEAD_LINEAR) {
            const slm_target *target = &model->encoder.targets[k];
            unit = target->scale == 1 && spread > 0 ? sqrt(spread) : fabs(target->scale);
        }
        worst = fmax(worst, sqrt(squares) / unit);
    }
    return worst;
}

/* A row in some hundreds lies within rounding of a rule's threshold, so the worst few are forgiven.
 */
static void forgive_worst_rows(const slm_program *p, const double *exact, double *exported)
{
    for (size_t turn = 0; turn < SAMPLE_ROWS / 50; turn++) {
        size_t worst = 0;
        for (size_t at = 0; at < SAMPLE_ROWS * p->outputs; at++)
            if (difference(p->model, exact[at], exported[at]) >
                difference(p->model, exact[worst], exported[worst]))
                worst = at;
        for (size_t k = 0; k < p->outputs; k++)
            exported[worst - worst % p->outputs + k] = NAN;
    }
}

static double most_rmse_ratio(const slm_program *p, holding state)
{
    return state >= COARSE || slm_routine_named(p, "interval") ? SLM_STRICT_RMSE_RATIO
                                                               : SLM_MOST_RMSE_RATIO;
}

/* The RMSE that a regression expects on new rows, in standard deviations; or NAN. */
static double own_error(const slimelm_model *model)
{
    const size_t one_deviation = SLM_QUANTILES * 68 / 100;
    const slm_intervals *in = &model->intervals;
    double squares = 0, targets = (double)model->encoder.target_count;
    if (model->head.kind != SLM_HEAD_LINEAR)
        return NAN;
    if (model->validated)
        return model->validation.loss;
    if (!slm_has_intervals(in) || in->knots > 0)
        return NAN;
    for (size_t t = 0; t < model->encoder.target_count; t++)
        squares +=
            in->noise ? in->noise[t] : pow(in->quantiles[t * SLM_QUANTILES + one_deviation], 2);
    return sqrt(squares / targets);
}

/* A regression bears rounding in proportion to its own error. */
static double tolerable_error(const slm_program *p, holding state)
{
    static const double usual[] = {SLM_NEGLIGIBLE_ERROR, 0.002, 0.02, 0.06};
    double own = own_error(p->model), ratio = most_rmse_ratio(p, state);
    /* A coarse input is as coarse in floating point as in integers. */
    double limit = usual[state == COARSE && p->precision == SLM_FLOAT ? SLM_INT16 : p->precision];
    if (isnan(own))
        return limit;
    double most = fmax(limit, p->precision == SLM_INT8 ? own / 4 : 0);
    return fmax(fmin(own * sqrt(ratio * ratio - 1), most), SLM_NEGLIGIBLE_ERROR);
}

static slimelm_status try_rows(const slm_program *p, double *error, const char **fault,
                               slm_ctx *ctx)
{
    SLM_ARENA(arena);
    double *raw, *exact, *exported;
    SLM_NEW(ctx, &arena, exact, SAMPLE_ROWS * p->outputs);
    SLM_NEW(ctx, &arena, exported, SAMPLE_ROWS * p->outputs);
    SLM_TRY(slm_sample_rows(p->model, "trial", SAMPLE_ROWS, &arena, &raw, ctx));
    visit_crowded_places(p, raw);
    SLM_TRY(slm_predict_raw(p->model, raw, SAMPLE_ROWS, exact, ctx));
    SLM_TRY(slm_program_run(p, raw, SAMPLE_ROWS, exported, ctx));
    for (size_t k = 0; k < SAMPLE_ROWS * p->outputs; k++)
        exported[k] = isnan(exported[k]) ? INFINITY : exported[k];
    if (p->nodes_of[SLM_NODE_RULE].count > 0)
        forgive_worst_rows(p, exact, exported);
    *error = slm_answers_apart(p->model, exact, exported, SAMPLE_ROWS);
    SLM_FOR_STAGES(stage, p->model)
        if (stage->try_rows)
            SLM_TRY(stage->try_rows(p, raw, SAMPLE_ROWS, fault, ctx));
    return SLIMELM_OK;
}

/* Starts `why` with the input that is to blame, if there is one. */
static void blame(const slm_program *p, const weakness *w, slm_text *why)
{
    if (w->state != HELD && !w->why.failed)
        slm_text_printf(why, "%s", w->why.data);
    else
        slm_text_printf(why, "%s cannot hold this model", slm_precision_names[p->precision]);
}

slimelm_status slm_find_precision_fault(const slm_program *p, slm_text *why, slm_ctx *ctx)
{
    SLM_SCOPED(weakness, w, free_weakness);
    double error = 0;
    const char *fault = NULL;
    if (p->precision == SLM_DOUBLE) /* the model's own arithmetic */
        return SLIMELM_OK;
    if (slm_tolerance(&p->model->encoder) > 0) { /* training ran its precision and all wider ones */
        if (p->precision > p->model->precision)
            slm_text_printf(why, "the model meets its tolerance in %s, and was not trained for %s",
                            slm_precision_names[p->model->precision],
                            slm_precision_names[p->precision]);
        return why->failed ? slm_no_memory(ctx) : SLIMELM_OK;
    }
    inspect_inputs(p, &w);
    if (w.state != LOST)
        SLM_TRY(try_rows(p, &error, &fault, ctx));
    bool moves = error > tolerable_error(p, w.state);
    if (w.state == LOST || moves || fault)
        blame(p, &w, why);
    if (moves)
        slm_text_printf(why, ": its answers would typically move by %.2g%s", error,
                        p->head.kind == SLM_HEAD_LINEAR ? " standard deviations" : "");
    else if (fault)
        slm_text_printf(why, ": %s", fault);
    return why->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static slimelm_status refuse_precision(const slm_program *p, const char *why, slm_ctx *ctx)
{
    int precision = p->precision - 1;
    for (; precision > SLM_DOUBLE; precision--) {
        SLM_SCOPED(slm_program, wider, slm_program_free);
        SLM_TEXT(fault);
        slimelm_status status = slm_lower(p->model, precision, &slm_default_options, &wider, ctx);
        if (status == SLIMELM_ELIMIT)
            continue;
        SLM_TRY(status);
        SLM_TRY(slm_find_precision_fault(&wider, &fault, ctx));
        if (fault.length == 0)
            break;
    }
    return slm_fail(ctx, SLIMELM_ELIMIT, "%s; use --precision %s", why,
                    slm_precision_names[precision]);
}

slimelm_status slm_check_precision(const slm_program *p, slm_ctx *ctx)
{
    SLM_TEXT(why);
    SLM_TRY(slm_find_precision_fault(p, &why, ctx));
    return why.length > 0 ? refuse_precision(p, why.data, ctx) : SLIMELM_OK;
}

static bool can_be_judged(const slm_program *p, size_t rows)
{
    return p->precision != SLM_DOUBLE && !(slm_tolerance(&p->model->encoder) > 0) &&
           rows >= FEWEST_ROWS_TO_JUDGE;
}

static bool keeps_share(double model, double exported, size_t rows)
{
    enum { FLIPS_BY_CHANCE = 4 }; /* rows that lie on a border */
    return model - exported <= fmax(SLM_MOST_SHARE_LOST, FLIPS_BY_CHANCE / (double)rows);
}

static slimelm_status refuse_score(const slm_program *p, const char *score, double model,
                                   double exported, slm_ctx *ctx)
{
    SLM_SCOPED(weakness, w, free_weakness);
    SLM_TEXT(why);
    inspect_inputs(p, &w);
    blame(p, &w, &why);
    slm_text_printf(&why, ": on these rows it takes the %s from %.3g to %.3g", score, model,
                    exported);
    return why.failed ? slm_no_memory(ctx) : refuse_precision(p, why.data, ctx);
}

slimelm_status slm_require_score(const slm_program *p, double model, double exported, size_t rows,
                                 slm_ctx *ctx)
{
    SLM_SCOPED(weakness, w, free_weakness);
    if (!can_be_judged(p, rows))
        return SLIMELM_OK;
    inspect_inputs(p, &w);
    bool regresses = p->head.kind == SLM_HEAD_LINEAR;
    if (regresses ? exported <= most_rmse_ratio(p, w.state) * model +
                                    SLM_NEGLIGIBLE_ERROR * fabs(p->model->encoder.targets[0].scale)
                  : keeps_share(model, exported, rows))
        return SLIMELM_OK;
    return refuse_score(p, regresses ? "RMSE" : "accuracy", model, exported, ctx);
}

slimelm_status slm_require_coverage(const slm_program *p, double level, double model,
                                    double exported, size_t targets, slm_ctx *ctx)
{
    if (!can_be_judged(p, targets) || keeps_share(fmin(model, level), exported, targets))
        return SLIMELM_OK;
    return refuse_score(p, "share that the intervals hold", model, exported, ctx);
}
