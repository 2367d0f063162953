#include "export/fixed.h"

#define AT(id, index) ((int32_t)SLM_VALUES(p, id)[index])

static int32_t clamp(int32_t value, int32_t limit)
{
    return value > limit ? limit : value < -limit ? -limit : value;
}

static int32_t rescale(int32_t sum, int32_t step)
{
    int shift = step >> 3;
    sum = (sum >> 4) * (8 + (step & 7));
    for (; shift < SLM_STEP_POINT; shift++)
        sum = clamp(sum, 0x1fffffff) * 2;
    return sum >> (shift - SLM_STEP_POINT);
}

static int32_t ratio(int32_t part, int32_t whole)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a softmax's top class alone adds 65535 */
    return (int32_t)(((uint32_t)part << 15) / (uint32_t)whole);
}

int32_t slm_fixed_decay(int32_t power)
{
    if (power >= 16 * SLM_FIXED_OCTAVE)
        return 0;
    /* A quartic for 2^-f on [0, 1], within 2 of the truth. */
    uint32_t f = (uint32_t)(power & 4095) << 4;
    uint32_t y = 3501 - (f * 452 >> 16);
    y = 15703 - (f * y >> 16);
    y = 45422 - (f * y >> 16);
    y = 65535 - (f * y >> 16);
    return (int32_t)(y >> (power >> 12));
}

int32_t slm_fixed_tanh(int32_t power)
{
    int32_t e = slm_fixed_decay(power < 0 ? -power : power);
    int32_t size = ratio(65535 - e, 65536 + e);
    return power < 0 ? -size : size;
}

int32_t slm_fixed_log(uint32_t value)
{
    int32_t result = 15;
    for (; value > 0xffff; value >>= 1)
        result++;
    for (; value < 0x8000; value <<= 1)
        result--;
    for (int bit = 0; bit < 12; bit++) {
        value = value * value >> 15;
        uint32_t carry = value >> 16;
        result = 2 * result + (int32_t)carry;
        value >>= carry;
    }
    return result;
}

int slm_coupling_shift(size_t classes)
{
    int shift = 1;
    while (((size_t)1 << (shift - 1)) < classes)
        shift++;
    return shift;
}

/* The probability of class i against class j. */
static int32_t beats(const int32_t *r, size_t classes, size_t i, size_t j)
{
    size_t low = slm_min(i, j), high = slm_max(i, j);
    int32_t first = r[low * (2 * classes - low - 3) / 2 + high - 1];
    return i < j ? first : SLM_FIXED_ONE - first;
}

static void give(const int32_t *r, size_t classes, size_t i, int32_t amount, int32_t *gradient,
                 int32_t *p)
{
    int shift = slm_coupling_shift(classes);
    p[i] += amount;
    for (size_t k = 0; k < classes; k++)
        if (k != i) {
            int32_t loss = beats(r, classes, k, i), square = loss * loss >> 15;
            gradient[i] += square * amount >> shift;
            gradient[k] -= (loss - square) * amount >> shift;
        }
}

/* Minimises p'Qp (model/coupling.h) by moving probability from the class of steepest gradient to
 * that of the least, by an exact line search. The curvature along such a line is at least 1, so
 * this keeps its precision where dividing by Q's diagonal would not. */
void slm_fixed_couple(const int32_t *r, size_t classes, int32_t *work, int32_t *p)
{
    int32_t *gradient = work, *diagonal = work + classes;
    size_t to = 0;
    for (size_t i = 0; i < classes; i++) {
        p[i] = gradient[i] = diagonal[i] = 0;
        for (size_t k = 0; k < classes; k++) {
            int32_t loss = k == i ? 0 : beats(r, classes, k, i);
            diagonal[i] += loss * loss >> 15;
        }
        to = diagonal[i] < diagonal[to] ? i : to;
    }
    give(r, classes, to, SLM_FIXED_ONE, gradient, p);
    for (size_t round = 0; round < 16 * classes; round++) {
        size_t from = to;
        for (size_t i = 0; i < classes; i++) {
            from = p[i] > 0 && gradient[i] > gradient[from] ? i : from;
            to = gradient[i] < gradient[to] ? i : to;
        }
        if (from == to)
            break;
        int32_t win = beats(r, classes, from, to);
        int32_t curve = diagonal[from] + diagonal[to] + (win * (SLM_FIXED_ONE - win) >> 14);
        int32_t amount = (gradient[from] - gradient[to]) / (curve >> slm_coupling_shift(classes));
        amount = clamp(amount, p[from]);
        if (amount == 0)
            break;
        give(r, classes, from, -amount, gradient, p);
        give(r, classes, to, amount, gradient, p);
    }
}

static int32_t to_fixed(float value, int exponent)
{
    if (isnan(value))
        return SLM_FIXED_MISSING;
    double size = fabsf(value) < 0x1p-126f ? 0 : round(ldexp(fabsf(value), exponent));
    return (int32_t)copysign(fmin(size, 0x1p30), value);
}

void slm_fixed_inputs(const slm_program *p, const double *raw, int32_t *in)
{
    const slm_encoder *encoder = &p->model->encoder;
    for (size_t i = 0, k = 0; i < encoder->input_count; i++) {
        float value = (float)raw[i];
        if (encoder->inputs[i].kind == SLM_INPUT_CATEGORY || p->numbers == 0) {
            in[i] = to_fixed(value, 0);
            continue;
        }
        if (SLM_VALUES(p, OFFSET))
            value -= (float)SLM_VALUES(p, OFFSET)[k];
        in[i] = to_fixed(value, AT(EXPONENT, k++));
    }
}

static int32_t encode_number(const slm_program *p, size_t k, int32_t value)
{
    if (value == SLM_FIXED_MISSING)
        return SLM_VALUES(p, FILL) ? AT(FILL, k) : 0;
    value = clamp(value, 0x40000000) - AT(CENTRE, k);
    int32_t knee = SLM_VALUES(p, KNEE) ? AT(KNEE, k) : 0;
    if (knee) {
        int32_t size = slm_fixed_log((uint32_t)((value < 0 ? -value : value) + knee)) -
                       slm_fixed_log((uint32_t)knee);
        value = value < 0 ? -size : size;
    }
    return clamp((clamp(value, 65535) * AT(GAIN, k) + 16384) >> 15, 32767);
}

void slm_fixed_encode(const slm_program *p, const int32_t *in, int32_t *x)
{
    const double *slots = SLM_VALUES(p, SLOT);
    for (size_t i = 0, k = 0; i < p->numbers + p->categories; i++) {
        int32_t levels = slots ? AT(LEVELS, i) : 0;
        if (levels == 0) {
            *x++ = encode_number(p, k++, in[i]);
            continue;
        }
        int slot = slm_program_slot(slots, levels, in[i]);
        for (int f = 0; f < AT(WIDTH, i); f++)
            *x++ = f == slot ? p->category_unit : 0;
        slots += levels;
    }
}

static int32_t gaussian(const slm_program *p, size_t j, const int32_t *x)
{
    uint32_t sum = 0, width = (uint32_t)AT(BIAS, j);
    for (size_t f = 0; f < p->layer.features; f++) {
        uint32_t d = (uint32_t)(x[f] - AT(WEIGHT, j * p->layer.features + f) * p->centre_unit);
        sum += d * d >> p->distance_shift;
        sum = sum > SLM_SUM_LIMIT ? SLM_SUM_LIMIT : sum;
    }
    sum = (sum >> 15) * width + ((sum & 32767) * width >> 15);
    return slm_fixed_decay(rescale((int32_t)sum, AT(STEP, j))) >> 1;
}

static int32_t node(const slm_program *p, size_t j, const int32_t *x)
{
    slm_node_kind kind = p->layer.kind[j];
    if (kind == SLM_NODE_INPUT)
        return x[slm_program_pick(p, j)];
    if (kind == SLM_NODE_GAUSSIAN)
        return gaussian(p, j, x);
    int shift = slm_product_shift(p);
    int32_t sum = AT(BIAS, j) * slm_bias_unit(p, false);
    for (size_t f = 0; f < p->layer.features; f++)
        sum += AT(WEIGHT, j * p->layer.features + f) * x[f] >> shift;
    sum = rescale(sum, AT(STEP, j));
    if (kind == SLM_NODE_TANH)
        return slm_fixed_tanh(sum);
    return kind == SLM_NODE_RELU && sum < 0 ? 0 : clamp(sum, 32767);
}

void slm_fixed_nodes(const slm_program *p, const int32_t *x, int32_t *h)
{
    for (size_t j = 0; j < p->layer.nodes; j++)
        h[j] = node(p, j, x) >> (SLM_VALUES(p, DAMP) ? AT(DAMP, j) : 0);
}

static void score(const slm_program *p, const int32_t *h, int32_t *scores)
{
    bool sparse = SLM_VALUES(p, TERMS);
    int shift = slm_product_shift(p);
    for (size_t s = 0, at = 0; s < p->head.scores; s++) {
        int32_t sum = AT(HEAD_BIAS, s) * slm_bias_unit(p, true);
        size_t count = sparse ? (size_t)AT(TERMS, s) : p->layer.nodes;
        for (size_t k = 0; k < count; k++, at++)
            sum += AT(HEAD, at) * h[sparse ? (size_t)AT(SOURCE, at) : k] >> shift;
        scores[s] = rescale(sum, AT(HEAD_STEP, s));
    }
}

static void softmax(const int32_t *scores, size_t classes, int32_t *out)
{
    int32_t top = 0, total = 0, rest = SLM_FIXED_ONE;
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        top = scores[c - 1] > top ? scores[c - 1] : top;
    for (size_t c = 0; c < classes; c++)
        total += out[c] = slm_fixed_decay(top - (c ? scores[c - 1] : 0));
    for (size_t c = 0; c < classes; c++) {
        rest -= out[c] = ratio(out[c], total);
        best = out[c] > out[best] ? c : best;
    }
    out[best] += rest;
}

size_t slm_fixed_work(const slm_program *p)
{
    return p->layer.features + p->layer.nodes + p->head.scores + 2 * p->outputs;
}

void slm_fixed_predict(const slm_program *p, const int32_t *in, int32_t *work, int32_t *out)
{
    int32_t *h = work + p->layer.features, *scores = h + p->layer.nodes;
    slm_fixed_encode(p, in, work);
    slm_fixed_nodes(p, work, h);
    score(p, h, p->head.kind == SLM_HEAD_LINEAR ? out : scores);
    if (p->head.kind == SLM_HEAD_SOFTMAX)
        softmax(scores, p->outputs, out);
    if (p->head.kind == SLM_HEAD_PAIRWISE) {
        for (size_t s = 0; s < p->head.scores; s++)
            scores[s] = (SLM_FIXED_ONE + slm_fixed_tanh(scores[s])) >> 1;
        slm_fixed_couple(scores, p->outputs, scores + p->head.scores, out);
    }
}

slimelm_status slm_fixed_run(const slm_program *p, const double *raw, size_t rows, double *out,
                             slm_ctx *ctx)
{
    SLM_ARENA(arena);
    size_t inputs = p->model->encoder.input_count;
    const double *offset = SLM_VALUES(p, TARGET_OFFSET), *scale = SLM_VALUES(p, TARGET_SCALE);
    int32_t *in, *work, *fixed;
    SLM_NEW(ctx, &arena, in, inputs);
    SLM_NEW(ctx, &arena, work, slm_fixed_work(p));
    SLM_NEW(ctx, &arena, fixed, p->outputs);
    for (size_t r = 0; r < rows; r++) {
        SLM_TRY(slm_poll(ctx));
        slm_fixed_inputs(p, raw + r * inputs, in);
        slm_fixed_predict(p, in, work, fixed);
        for (size_t c = 0; c < p->outputs; c++)
            *out++ = offset ? (float)offset[c] + (float)scale[c] * (float)fixed[c]
                            : (float)fixed[c] / SLM_FIXED_ONE;
    }
    return SLIMELM_OK;
}
