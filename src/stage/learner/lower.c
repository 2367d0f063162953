#include "stage/learner/lower.h"

#include "base/random.h"
#include "device/learn_normal.h"
#include "emit/c/interface.h"
#include "stage/decision/decision.h"
#include "stage/encode/lower_error_codes.h"
#include "stage/learner/learner.h"

/* What differs between a head's learner and an anomaly model's, as C. */
typedef struct {
    slm_text learn, predict, refusals;
    size_t numbers; /* on the stack */
} bodies;

static void free_bodies(bodies *b)
{
    slm_text_free(&b->learn);
    slm_text_free(&b->predict);
    slm_text_free(&b->refusals);
}

static const char *data_or_null(const slm_array *array, const char *text)
{
    return array ? text : "NULL";
}

/* C that declares `row`, and fills it from `in` by a private routine. With a window, a routine in
 * floating point reads its samples as whole numbers. */
static void write_row(const slm_program *p, const char *routine, size_t length, slm_text *text)
{
    bool converts = p->front && !p->predict_q;
    slm_text_printf(text, "        slm_rt_real row[%zu];\n", length);
    if (converts)
        slm_text_printf(text, "        int16_t window[%zu];\n        slm_rt_convert(in, window);\n",
                        p->in->count);
    slm_text_printf(text, "        slm_rt_%s(%s, row);\n", routine, converts ? "window" : "in");
}

/* One of the learner's lines, for the program's own features and nodes. Returns its bias. */
static double arrange_line(const slm_program *p, size_t line, double *w)
{
    const struct slm_learner *l = p->model->learner;
    size_t features = p->layer.features;
    const double *from = l->weights + line * (features + l->nodes);
    double bias = l->bias[line];
    for (size_t f = 0; f < features; f++)
        w[f] = from[p->feature[f]];
    for (size_t j = 0; j < p->layer.nodes; j++) {
        double weight = p->node[j] < l->nodes ? from[features + p->node[j]] : 0;
        if (p->layer.kind[j] != p->model->layer.kind[p->node[j]]) /* a sigmoid, as a tanh */
            bias += weight /= 2;
        if (p->layer.kind[j] == SLM_NODE_INPUT)
            w[slm_node_feature(&p->layer, j)] += weight;
        else
            w[features + j] = p->predict_q ? weight / p->node_gain[j] : weight;
    }
    for (size_t f = 0; p->predict_q && f < features; f++) {
        bias += w[f] * p->shift[f];
        w[f] /= p->gain[f];
    }
    return bias;
}

/* Rounds a line to 16 bits, or to fewer if its sum could overflow. Returns the sum's scale. */
static double round_line(double *w, size_t width)
{
    double largest = 1e-30, most = fmin(INT16_MAX, floor(0x1p23 / (double)width));
    for (size_t k = 0; k < width; k++)
        largest = fmax(largest, fabs(w[k]));
    for (size_t k = 0; k < width; k++)
        w[k] = round(w[k] / largest * most);
    return 256 * largest / most;
}

/* The routine `row`, which fills all of a row but its constants. */
static slimelm_status add_row(slm_program *p, slm_ctx *ctx)
{
    bool integer = p->predict_q;
    size_t lines = slm_learner_lines(p->model), width = p->layer.features + p->layer.nodes;
    slm_array *weights, *bias;
    SLM_TRY(slm_constants(p, "learn_weight", "from features and nodes to what is learnt from",
                          integer ? SLM_C_INT16 : slm_real_type(p), lines * width, &weights, ctx));
    SLM_TRY(slm_constants(p, "learn_bias", integer ? "each line's bias and scale" : "each's bias",
                          slm_real_type(p), lines * (1 + integer), &bias, ctx));
    for (size_t j = 0; j < lines; j++) {
        bias->values[j * (1 + integer)] = arrange_line(p, j, weights->values + j * width);
        if (integer)
            bias->values[2 * j + 1] = round_line(weights->values + j * width, width);
    }
    slm_array *row =
        slm_buffer(p, "row", slm_real_type(p), p->outputs + p->model->learner->columns);
    slm_routine *r = slm_routine_add(p, (slm_routine){.name = "row", .parameters = {p->in, row}});
    slm_call_routine(p, r, p->to_fixed);
    slm_call_routine(p, r, p->front);
    slm_call_routine(p, r, p->hidden);
    slm_loops(SLM_CALL(p, r, slm_twin(p, "project"), SLM_ALL(p->x), SLM_ALL(p->h ? p->h : p->x),
                       SLM_ALL(weights), SLM_ALL(bias), SLM_INT(lines), SLM_INT(p->layer.features),
                       SLM_INT(p->layer.nodes), SLM_AT(row, p->outputs - p->head.scores)),
              lines, lines * width);
    return SLIMELM_OK;
}

static slimelm_status add_targets(slm_program *p, slm_ctx *ctx)
{
    slm_array *offset, *scale;
    SLM_TRY(slm_constants(p, "learn_offset", "added to each target", slm_real_type(p), p->outputs,
                          &offset, ctx));
    SLM_TRY(slm_constants(p, "learn_scale", "multiplies its score first", slm_real_type(p),
                          p->outputs, &scale, ctx));
    for (size_t t = 0; t < p->outputs; t++) {
        offset->values[t] = p->model->encoder.targets[t].offset;
        scale->values[t] = p->model->encoder.targets[t].scale;
    }
    return SLIMELM_OK;
}

static void write_head(const slm_program *p, const slm_array *decision, bodies *b)
{
    const struct slm_learner *l = p->model->learner;
    size_t length = p->outputs + l->columns;
    const char *start = l->start ? "slm_rt_data.learn_start" : "NULL";
    slm_text *both[] = {&b->learn, &b->predict};
    for (size_t k = 0; k < 2; k++) {
        write_row(p, "row", length, both[k]);
        slm_text_printf(both[k], "        row[%zu] = SLM_RT_REAL(1.0);\n%s", length - 1,
                        l->start ? "        row[0] = SLM_RT_REAL(0.0);\n" : "");
    }
    slm_text_printf(&b->learn, "        slm_rt_real line[%zu];\n", length);
    if (!l->start)
        slm_text_printf(&b->learn,
                        "        slm_rt_real scaled[%zu];\n        slm_rt_scale_truth(truth, "
                        "slm_rt_data.learn_offset, slm_rt_data.learn_scale, %zu, scaled);\n",
                        p->outputs, p->outputs);
    slm_text_printf(
        &b->learn,
        "        status = slm_rt_learn_head(learner->state, slm_rt_data.learn_settings, "
        "%s, %zu, %zu, row, %s, line);\n",
        start, l->columns, p->outputs, l->start ? "truth" : "scaled");
    slm_text_printf(&b->predict,
                    "        slm_rt_learner_scores(learner->state, slm_rt_data.learn_settings, %s, "
                    "%zu, %zu, row, out);\n",
                    start, l->columns, p->outputs);
    if (l->start)
        slm_text_printf(&b->predict,
                        "        slm_rt_learner_softmax(out, %zu);\n"
                        "        result = slm_rt_decide(out, %s, %zu);\n",
                        p->outputs, data_or_null(decision, "slm_rt_data.learn_decision"),
                        p->outputs);
    else
        slm_text_printf(&b->predict,
                        "        slm_rt_targets(slm_rt_data.learn_offset, slm_rt_data.learn_scale, "
                        "%zu, out);\n        result = 0;\n",
                        p->outputs);
    b->numbers = 2 * length + p->outputs;
}

static slimelm_status add_head(slm_program *p, bodies *b, slm_ctx *ctx)
{
    const struct slm_learner *l = p->model->learner;
    const double *factors = slm_decision_factors(p->model);
    slm_array *start, *decision;
    SLM_TRY(add_row(p, ctx));
    SLM_TRY(slm_constants_from(p, "learn_start", "the head that learning starts from",
                               slm_real_type(p), l->start, l->start ? p->outputs * l->columns : 0,
                               &start, ctx));
    SLM_TRY(slm_constants_from(p, "learn_decision", "favours some classes over others",
                               slm_real_type(p), factors, factors ? p->outputs : 0, &decision,
                               ctx));
    write_head(p, decision, b);
    return l->start ? SLIMELM_OK : add_targets(p, ctx);
}

static void add_normal(slm_program *p, const slm_guard_frame *frame, double *state, bodies *b)
{
    const struct slm_learner *l = p->model->learner;
    size_t features = p->layer.features;
    state[1] /= frame->unit;
    state[2] /= frame->unit * frame->unit;
    state[4] /= frame->unit;
    for (size_t j = 0, at = SLM_RT_NORMAL_HEADER + 2; j < l->centres; j++, at += 2 + features)
        slm_to_guard_frame(p, frame, l->state + at, state + at);
    if (p->predict_q) {
        slm_array *row = slm_buffer(p, "row", slm_real_type(p), features);
        slm_routine *r =
            slm_routine_add(p, (slm_routine){.name = "row", .parameters = {p->in, row}});
        slm_call_routine(p, r, p->to_fixed);
        slm_call_routine(p, r, frame->place);
        slm_loops(SLM_CALL(p, r, "widen", SLM_ALL(frame->z), SLM_INT(features), SLM_ALL(row)),
                  features, 0);
    }
    write_row(p, p->predict_q ? "row" : "place", features, &b->learn);
    write_row(p, p->predict_q ? "row" : "place", features, &b->predict);
    slm_text_printf(&b->learn,
                    "        (void)truth;\n        status = slm_rt_learn_normal(learner->state, "
                    "slm_rt_data.learn_settings, %zu, %zu, row);\n",
                    l->centres, features);
    slm_text_printf(&b->predict,
                    "        result = slm_rt_normal_score(learner->state, %zu, %zu, row, out);\n",
                    l->centres, features);
    b->numbers = features;
}

/* It stands for every constant, so that state from any other model or precision is refused. */
static unsigned long identity_of(const slm_program *p)
{
    uint64_t hash = slm_c_interface_hash(p) + (uint64_t)p->precision;
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        for (size_t k = 0; a->values && k < a->count; k++)
            hash = slm_mix(hash + slm_rt_bits((float)fmin(fmax(a->values[k], -3e38), 3e38)));
    return (unsigned long)(hash >> 32);
}

#define RESET "SLM_LINKAGE void slm_public_learner_reset(slm_public_learner *learner)"
#define LEARN                                                                                      \
    "SLM_LINKAGE int slm_public_learn(slm_public_learner *learner, const slm_rt_real in[], "       \
    "const slm_rt_real truth[])"
#define PREDICT                                                                                    \
    "SLM_LINKAGE int slm_public_learner_predict(const slm_public_learner *learner, "               \
    "const slm_rt_real in[], slm_rt_real out[])"

static void declare(slm_program *p, size_t count)
{
    slm_task task = p->model->encoder.task;
    slm_text_printf(
        &p->own.declarations,
        "/* What has been learnt. It holds no pointer, so its bytes can be saved and read back. "
        "*/\n"
        "typedef struct {\n    uint32_t identity;\n    uint32_t checksum;\n"
        "    slm_rt_real state[%zu];\n} slm_public_learner;\n\n"
        "#define SLM_PUBLIC_BAD_STATE (%d) /* damaged, never reset, or another export's */\n"
        "#define SLM_PUBLIC_BAD_INPUT (%d) /* missing, infinite or absurdly far out */\n"
        "#define SLM_PUBLIC_BAD_TRUTH (%d)\n\n"
        "/* Makes the learner predict as the exported model does. */\n" RESET ";\n\n"
        "/* Learns from one row. %s\n"
        "   Returns 0; or one of the reasons above, and then nothing has changed. */\n" LEARN
        ";\n\n/* As slm_public_predict, with what has been learnt; or returns "
        "SLM_PUBLIC_BAD_STATE. "
        "*/\n" PREDICT ";\n\n",
        count, SLM_RT_BAD_STATE, SLM_RT_BAD_INPUT, SLM_RT_BAD_TRUTH,
        task == SLM_TASK_ANOMALY      ? "It is taken to be normal, and `truth` may be NULL."
        : task == SLM_TASK_REGRESSION ? "`truth` holds the targets, in raw units."
                                      : "`truth` is 1 for its class, and 0 for each other.");
}

/* A branch that refuses a row in which `values` has an error code. */
static void refuse_codes(slm_code_table codes, const char *values, const char *status, bodies *b)
{
    if (codes.count)
        slm_text_printf(&b->refusals,
                        "    } else if (slm_rt_has_code(%s, slm_rt_data.%s, slm_rt_data.%s, %zu) "
                        "!= 0) {\n        status = SLM_PUBLIC_%s;\n",
                        values, codes.place->name, codes.bounds->name, codes.count, status);
}

static void define(slm_program *p, size_t count, const slm_array *saved, const bodies *b)
{
    slm_text *code = &p->own.definitions;
    unsigned long identity = identity_of(p);
    slm_text_printf(
        code,
        "static inline uint32_t slm_public_seal_(const slm_public_learner *learner)\n{\n"
        "    return slm_rt_checksum(learner->state, %zu, learner->identity);\n}\n\n"
        "static inline int slm_public_is_sound_(const slm_public_learner *learner)\n{\n"
        "    return ((learner->identity == 0x%08lxu) && (learner->checksum == "
        "slm_public_seal_(learner))) ? 1 : 0;\n}\n\n",
        count, identity);
    slm_text_printf(code,
                    RESET "\n{\n    slm_rt_restore(%s, %zu, learner->state);\n"
                          "    learner->identity = 0x%08lxu;\n"
                          "    learner->checksum = slm_public_seal_(learner);\n}\n\n",
                    data_or_null(saved, "slm_rt_data.learn_state"), count, identity);
    slm_text_printf(code,
                    LEARN "\n{\n    int status;\n    if (slm_public_is_sound_(learner) == 0) {\n"
                          "        status = SLM_PUBLIC_BAD_STATE;\n"
                          "    } else if (slm_rt_are_finite(in, %zu) == 0) {\n"
                          "        status = SLM_PUBLIC_BAD_INPUT;\n%s    } else {\n%s"
                          "        learner->checksum = slm_public_seal_(learner);\n    }\n"
                          "    return status;\n}\n\n",
                    p->in->count, b->refusals.length ? b->refusals.data : "", b->learn.data);
    slm_text_printf(code,
                    PREDICT "\n{\n    int result = SLM_PUBLIC_BAD_STATE;\n"
                            "    if (slm_public_is_sound_(learner) != 0) {\n%s    }\n"
                            "    return result;\n}\n\n",
                    b->predict.data);
}

slimelm_status slm_lower_learner(slm_program *p, const slm_guard_frame *frame, slm_ctx *ctx)
{
    const struct slm_learner *l = p->model->learner;
    if (!l)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--learn needs a model from --method auto with --updatable");
    if (p->layer.features == 0)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model reads no input, so it cannot --learn");
    SLM_SCOPED(bodies, b, free_bodies);
    size_t count = slm_learner_state_count(p->model), zeros = 0;
    while (zeros < count && l->state[zeros] == 0)
        zeros++;
    double values[SLM_LEARNER_SETTINGS];
    slm_array *settings, *saved;
    slm_learner_settings(p->model, values);
    SLM_TRY(slm_constants_from(p, "learn_settings", "how fast it learns and forgets",
                               slm_real_type(p), values, SLM_LEARNER_SETTINGS, &settings, ctx));
    SLM_TRY(slm_constants_from(p, "learn_state", "what a reset learner holds", slm_real_type(p),
                               l->state, zeros < count ? count : 0, &saved, ctx));
    if (p->head.kind == SLM_HEAD_SCORE)
        add_normal(p, frame, saved->values, &b);
    else
        SLM_TRY(add_head(p, &b, ctx));
    slm_code_table codes = {0};
    if (!p->front) /* a missing sample repeats the one before */
        SLM_TRY(slm_input_code_table(p, &codes, ctx));
    refuse_codes(codes, "in", "BAD_INPUT", &b);
    SLM_TRY(slm_target_code_table(p, &codes, ctx));
    refuse_codes(codes, "truth", "BAD_TRUTH", &b);
    if (b.learn.failed || b.predict.failed || b.refusals.failed)
        return slm_no_memory(ctx);
    size_t size = slm_type_bytes(p, slm_real_type(p));
    declare(p, count);
    define(p, count, saved, &b);
    /* A classifier's code, as bench/learning.py finds it on a Cortex-M4F and a Cortex-M0. The other
     * boards also do floating point in software. */
    p->own.cost.flash += p->board == SLM_CORTEX_M4F ? 3000 : 6900;
    p->own.state += 2 * sizeof(uint32_t) + count * size;
    p->own.stack += b.numbers * size + 192; /* three frames */
    return SLIMELM_OK;
}
