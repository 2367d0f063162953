#include "fit/spectrum/passes.h"

#include <string.h>

typedef float vf __attribute__((vector_size(SLM_VECTOR_BYTES)));
typedef int32_t vf_mask __attribute__((vector_size(SLM_VECTOR_BYTES)));

/* Vectors in a frame of one row, and how many of them are worked on together. */
enum {
    LANES = SLM_VECTOR_BYTES / sizeof(float),
    FRAME = SLM_CLIP_LANES / LANES,
    TILE = FRAME > 1 ? 2 : 1,
    BLOCK = SLM_UNIT_BLOCK
};

static float total(vf v)
{
    float sum = 0;
    for (size_t i = 0; i < LANES; i++)
        sum += v[i];
    return sum;
}

static vf where(vf_mask condition, vf v)
{
    return (vf)(condition & (vf_mask)v);
}

static vf larger(vf a, vf b)
{
    return (vf)(((a > b) & (vf_mask)a) | (~(a > b) & (vf_mask)b));
}

/* out = W x, for rows of `n` vectors. W(r, k) is w[r * down + k * along]. */
static void multiply(const float *w, size_t down, size_t along, size_t rows, size_t inner,
                     const vf *x, size_t n, vf *out)
{
    for (size_t i = 0; i < n; i += TILE)
        for (size_t r = 0; r < rows; r += BLOCK) {
            vf sum[BLOCK][TILE] = {{{0}}};
            for (size_t k = 0; k < inner; k++)
                for (size_t a = 0; a < BLOCK; a++)
                    for (size_t b = 0; b < TILE; b++)
                        sum[a][b] += w[(r + a) * down + k * along] * x[k * n + i + b];
            for (size_t a = 0; a < BLOCK; a++)
                for (size_t b = 0; b < TILE; b++)
                    out[(r + a) * n + i + b] = sum[a][b];
        }
}

/* The products of each row of `y` with each row of `x`. */
static void correlate(const vf *y, size_t rows, const vf *x, size_t columns, size_t n, float *out)
{
    for (size_t r = 0; r < rows; r += BLOCK)
        for (size_t c = 0; c < columns; c += 2) {
            vf sum[BLOCK][2] = {{{0}}};
            for (size_t i = 0; i < n; i++)
                for (size_t a = 0; a < BLOCK; a++)
                    for (size_t b = 0; b < 2; b++)
                        sum[a][b] += y[(r + a) * n + i] * x[(c + b) * n + i];
            for (size_t a = 0; a < BLOCK; a++)
                for (size_t b = 0; b < 2; b++)
                    out[(r + a) * columns + c + b] = total(sum[a][b]);
        }
}

static float dot(const vf *x, const vf *y, size_t n)
{
    vf sum[4] = {{0}};
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (size_t b = 0; b < 4; b++)
            sum[b] += x[i + b] * y[i + b];
    for (; i < n; i++)
        sum[0] += x[i] * y[i];
    return total(sum[0] + sum[1] + (sum[2] + sum[3]));
}

/* One row's filter, whose tap k is f[k * along]. */
static void filter(const float *f, ptrdiff_t along, size_t taps, const vf *x, size_t n, vf *out)
{
    enum { RUN = 8 };
    size_t i = 0;
    for (; i + RUN <= n; i += RUN) {
        vf sum[RUN] = {{0}};
        for (size_t k = 0; k < taps; k++)
            for (size_t b = 0; b < RUN; b++)
                sum[b] += f[(ptrdiff_t)k * along] * x[i + k * FRAME + b];
        for (size_t b = 0; b < RUN; b++)
            out[i + b] = sum[b];
    }
    for (; i < n; i++) {
        vf sum = {0};
        for (size_t k = 0; k < taps; k++)
            sum += f[(ptrdiff_t)k * along] * x[i + k * FRAME];
        out[i] = sum;
    }
}

static void normalise(const slm_patch_numbers *net, slm_patch_pass *pass, size_t k, size_t u,
                      size_t n)
{
    const vf *z = (vf *)pass->sums[k] + u * n;
    vf *y = (vf *)pass->values[k + 1] + u * n;
    vf sum[TILE] = {{0}}, squares[TILE] = {{0}}, peak[TILE] = {{0}};
    float origin = z[0][0], count = (float)(n * LANES);
    for (size_t i = 0; i < n; i += TILE)
        for (size_t b = 0; b < TILE; b++) {
            sum[b] += z[i + b] - origin;
            squares[b] += (z[i + b] - origin) * (z[i + b] - origin);
        }
    float mean = total(TILE > 1 ? sum[0] + sum[TILE - 1] : sum[0]) / count;
    float variance = total(TILE > 1 ? squares[0] + squares[TILE - 1] : squares[0]) / count;
    variance = fmaxf(variance - mean * mean, 0);
    float gain = net->layers[k].gain[u] / sqrtf(variance + SLM_LEAST_VARIANCE);
    float bias = net->layers[k].bias[u] - gain * (mean + origin), highest = 0;
    for (size_t i = 0; i < n; i += TILE)
        for (size_t b = 0; b < TILE; b++) {
            vf value = gain * z[i + b] + bias;
            y[i + b] = where(value > 0, value);
            peak[b] = larger(peak[b], value);
        }
    peak[0] = larger(peak[0], peak[TILE - 1]);
    for (size_t i = 0; i < LANES; i++)
        highest = peak[0][i] > highest ? peak[0][i] : highest;
    pass->gradient.layers[k].mean[u] = mean + origin;
    pass->gradient.layers[k].variance[u] = variance;
    pass->gradient.layers[k].peak[u] = highest;
}

static void pool(const vf *y, size_t units, size_t frames, vf *features)
{
    for (size_t u = 0; u < units; u++, y += frames * FRAME)
        for (size_t b = 0; b < FRAME; b++) {
            vf highest = y[b], sum = {0};
            for (size_t t = 0; t < frames; t++) {
                highest = larger(highest, y[t * FRAME + b]);
                sum += y[t * FRAME + b];
            }
            features[u * FRAME + b] = highest;
            features[(units + u) * FRAME + b] = sum / (float)frames;
        }
}

static void forward(const slm_patch_numbers *net, slm_patch_pass *pass)
{
    const slm_spectrum *s = pass->shape;
    size_t frames = s->frames, units = slm_pooled_units(s);
    for (size_t k = 0; k < s->layer_count; k++) {
        const slm_patch_layer *l = &s->layers[k];
        size_t before = frames * FRAME, n = (frames -= l->taps - 1) * FRAME;
        for (size_t c = 0; c < l->inputs; c++)
            filter(net->layers[k].filters + c * l->taps, 1, l->taps,
                   (vf *)pass->values[k] + c * before, n, (vf *)pass->filtered[k] + c * n);
        multiply(net->layers[k].weights, l->inputs, 1, l->units, l->inputs, (vf *)pass->filtered[k],
                 n, (vf *)pass->sums[k]);
        for (size_t u = 0; u < l->units; u++)
            normalise(net, pass, k, u, n);
    }
    vf *features = (vf *)pass->features, *scores = (vf *)pass->scores;
    pool((vf *)pass->values[s->layer_count], units, frames, features);
    for (size_t o = 0; o < pass->outputs; o++)
        for (size_t b = 0; b < FRAME; b++) {
            vf sum = net->head_bias[o] - (vf){0};
            for (size_t f = 0; f < 2 * units; f++)
                sum += net->head[o * 2 * units + f] * features[f * FRAME + b];
            scores[o * FRAME + b] = sum;
        }
}

/* Gives the head its gradient, and the features their slopes. */
static void back_through_head(const slm_patch_numbers *net, slm_patch_pass *pass, size_t count,
                              vf *slopes)
{
    const vf *features = (vf *)pass->features, *errors = (vf *)pass->scores;
    memset(slopes, 0, count * FRAME * sizeof *slopes);
    for (size_t o = 0; o < pass->outputs; o++, errors += FRAME) {
        pass->gradient.head_bias[o] = 0;
        for (size_t b = 0; b < FRAME; b++)
            pass->gradient.head_bias[o] += total(errors[b]);
        for (size_t f = 0; f < count; f++) {
            pass->gradient.head[o * count + f] = dot(errors, features + f * FRAME, FRAME);
            for (size_t b = 0; b < FRAME; b++)
                slopes[f * FRAME + b] += net->head[o * count + f] * errors[b];
        }
    }
}

/* Of frames that tie for the highest, the first takes the slope. */
static void back_through_pool(const vf *y, const vf *features, const vf *slopes, size_t units,
                              size_t frames, vf *out)
{
    for (size_t u = 0; u < units; u++, y += frames * FRAME, out += frames * FRAME)
        for (size_t b = 0; b < FRAME; b++) {
            vf of_highest = slopes[u * FRAME + b];
            vf of_mean = slopes[(units + u) * FRAME + b] / (float)frames;
            for (size_t t = 0; t < frames; t++) {
                vf_mask highest = y[t * FRAME + b] == features[u * FRAME + b];
                out[t * FRAME + b] = of_mean + where(highest, of_highest);
                of_highest = where(~highest, of_highest);
            }
        }
}

/* Turns the slopes of a unit's values into those of its sums, in place. */
static void back_through_unit(const slm_patch_numbers *net, slm_patch_pass *pass, size_t k,
                              size_t u, size_t n, vf *slopes)
{
    const vf *z = (vf *)pass->sums[k] + u * n, *y = (vf *)pass->values[k + 1] + u * n;
    float mean = pass->gradient.layers[k].mean[u], count = (float)(n * LANES);
    float inverse = 1 / sqrtf(pass->gradient.layers[k].variance[u] + SLM_LEAST_VARIANCE);
    vf sum[TILE] = {{0}}, product[TILE] = {{0}};
    for (size_t i = 0; i < n; i += TILE)
        for (size_t b = 0; b < TILE; b++) {
            sum[b] += slopes[i + b] = where(y[i + b] > 0, slopes[i + b]);
            product[b] += slopes[i + b] * (z[i + b] - mean);
        }
    float of_bias = total(TILE > 1 ? sum[0] + sum[TILE - 1] : sum[0]);
    float of_gain = total(TILE > 1 ? product[0] + product[TILE - 1] : product[0]) * inverse;
    pass->gradient.layers[k].bias[u] = of_bias;
    pass->gradient.layers[k].gain[u] = of_gain;
    float gain = net->layers[k].gain[u] * inverse, lean = gain * of_gain * inverse / count;
    float offset = lean * mean - gain * of_bias / count;
    for (size_t i = 0; i < n; i++)
        slopes[i] = gain * slopes[i] - lean * z[i] + offset;
}

/* `out` takes the slopes of the layer's inputs, unless it is the first. */
static void back_through_filters(const slm_patch_numbers *net, slm_patch_pass *pass, size_t k,
                                 size_t n, const vf *slopes, vf *out)
{
    const slm_patch_layer *l = &pass->shape->layers[k];
    size_t margin = (l->taps - 1) * FRAME;
    vf padded[(SLM_MAX_FRAMES + SLM_MAX_FILTER) * FRAME];
    memset(padded, 0, (n + 2 * margin) * sizeof *padded);
    for (size_t c = 0; c < l->inputs; c++, slopes += n) {
        const vf *x = (vf *)pass->values[k] + c * (n + margin);
        for (size_t tap = 0; tap < l->taps; tap++)
            pass->gradient.layers[k].filters[c * l->taps + tap] = dot(slopes, x + tap * FRAME, n);
        if (k == 0)
            continue;
        memcpy(padded + margin, slopes, n * sizeof *padded);
        filter(net->layers[k].filters + (c + 1) * l->taps - 1, -1, l->taps, padded, n + margin,
               out + c * (n + margin));
    }
}

static void backward(const slm_patch_numbers *net, slm_patch_pass *pass)
{
    const slm_spectrum *s = pass->shape;
    size_t frames = slm_pooled_frames(s), units = slm_pooled_units(s);
    vf *slopes = (vf *)pass->slopes[0], *other = (vf *)pass->slopes[1];
    back_through_head(net, pass, 2 * units, other);
    back_through_pool((vf *)pass->values[s->layer_count], (vf *)pass->features, other, units,
                      frames, slopes);
    for (size_t k = s->layer_count; k-- > 0; frames += s->layers[k].taps - 1) {
        const slm_patch_layer *l = &s->layers[k];
        size_t n = frames * FRAME;
        for (size_t u = 0; u < l->units; u++)
            back_through_unit(net, pass, k, u, n, slopes + u * n);
        correlate(slopes, l->units, (vf *)pass->filtered[k], l->inputs, n,
                  pass->gradient.layers[k].weights);
        multiply(net->layers[k].weights, 1, l->inputs, l->inputs, l->units, slopes, n, other);
        back_through_filters(net, pass, k, n, other, slopes);
    }
}

/* The Newton-Schulz iteration of Muon (Jordan and others 2024): X becomes (aI + bA + cA^2) X, with
 * A = XX'. Rows are padded with zeros to a whole number of frames. */
static void orthogonalise(float *matrix, size_t rows, size_t columns, float *work)
{
    enum { TURNS = 4 };
    static const float a = 3.4445F, b = -4.775F, c = 2.0315F;
    size_t width = (slm_max(rows, columns) + SLM_CLIP_LANES - 1) / SLM_CLIP_LANES * SLM_CLIP_LANES;
    size_t n = width / LANES, area = width * width;
    float *x = work, *next = x + area, *turned = next + area, *square = turned + area;
    float *fourth = square + area;
    memset(work, 0, 3 * area * sizeof *work);
    for (size_t r = 0; r < rows; r++)
        memcpy(x + r * width, matrix + r * columns, columns * sizeof *x);
    float scale = 1 / (sqrtf(dot((vf *)x, (vf *)x, rows * n)) + 1e-12F);
    for (size_t k = 0; k < rows * width; k++)
        x[k] *= scale;
    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t r = 0; r < rows; r++)
            for (size_t k = 0; k < columns; k++)
                turned[k * width + r] = x[r * width + k];
        multiply(x, width, 1, rows, columns, (vf *)turned, n, (vf *)square);
        multiply(square, width, 1, rows, rows, (vf *)square, n, (vf *)fourth);
        for (size_t k = 0; k < rows * width; k++)
            fourth[k] = b * square[k] + c * fourth[k];
        for (size_t r = 0; r < rows; r++)
            fourth[r * width + r] += a;
        multiply(fourth, width, 1, rows, rows, (vf *)x, n, (vf *)next);
        float *before = x;
        x = next;
        next = before;
    }
    for (size_t r = 0; r < rows; r++)
        memcpy(matrix + r * columns, x + r * width, columns * sizeof *x);
}

const slm_patch_kernel_table SLM_PER_ISA(slm_patch_kernels) = {forward, backward, orthogonalise};
