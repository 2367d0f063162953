/* The Gram matrix, the Cholesky factor, its inverse and their product are all sums over k of
 * a[k][i] b[k][j], so one register tile serves them all. */
#include "fit/methods/bayes/dense.h"

#include "base/simd/vector.h"

#include <math.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { PANEL = 4, VECTORS = 3 }; /* a tile's rows, and its vectors of columns */
#define TILE (VECTORS * VD_LANES)

static size_t round_up(size_t n, size_t unit)
{
    return (n + unit - 1) / unit * unit;
}

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Whole panels and whole vectors. */
static size_t padded(size_t size)
{
    return round_up(size, VD_LANES > PANEL ? VD_LANES : PANEL);
}

ALWAYS_INLINE void tile_of(size_t vectors, const double *a, const double *b, size_t depth,
                           size_t ld, double sign, double *c)
{
    vd sums[PANEL][VECTORS] = {{{0}}};
    for (size_t k = 0; k < depth; k++, a += ld, b += ld)
        for (size_t i = 0; i < PANEL; i++)
            for (size_t v = 0; v < vectors; v++)
                sums[i][v] += vd_all(a[i]) * vd_load(b + v * VD_LANES);
    for (size_t i = 0; i < PANEL; i++)
        for (size_t v = 0; v < vectors; v++) {
            double *to = c + i * ld + v * VD_LANES;
            vd_store(to, vd_load(to) + sign * sums[i][v]);
        }
}

/* c[i][j] += sign a[k][i] b[k][j], for a panel of i, and j below `width` but within one tile. */
static void tile(size_t width, const double *a, const double *b, size_t depth, size_t ld,
                 double sign, double *c)
{
    if (width > 2 * VD_LANES)
        tile_of(3, a, b, depth, ld, sign, c);
    else if (width > VD_LANES)
        tile_of(2, a, b, depth, ld, sign, c);
    else
        tile_of(1, a, b, depth, ld, sign, c);
}

static const double *column(const slm_columns *h, size_t k)
{
    return h->h + h->index[least_of(k, h->count - 1)] * h->ld;
}

static void combine(const slm_columns *h, const double *w, double *out)
{
    const size_t rows = h->rows;
    memset(out, 0, rows * sizeof *out);
    for (size_t k = 0; k < h->count; k += PANEL) {
        const double *c[PANEL];
        double f[PANEL];
        for (size_t j = 0; j < PANEL; j++) {
            c[j] = column(h, k + j);
            f[j] = k + j < h->count ? w[k + j] : 0;
        }
        size_t i = 0;
        for (; i + VD_LANES <= rows; i += VD_LANES) {
            vd sum = vd_load(out + i);
            for (size_t j = 0; j < PANEL; j++)
                sum += f[j] * vd_load(c[j] + i);
            vd_store(out + i, sum);
        }
        for (; i < rows; i++)
            for (size_t j = 0; j < PANEL; j++)
                out[i] += f[j] * c[j][i];
    }
}

ALWAYS_INLINE void project(const slm_columns *h, const double *r, bool squared, double *out)
{
    const size_t rows = h->rows;
    for (size_t k = 0; k < h->count; k += PANEL) {
        const double *c[PANEL];
        for (size_t j = 0; j < PANEL; j++)
            c[j] = column(h, k + j);
        vd sums[PANEL][2] = {{{0}}};
        double rest[PANEL] = {0};
        size_t i = 0;
        for (; i + 2 * VD_LANES <= rows; i += 2 * VD_LANES)
            for (size_t j = 0; j < PANEL; j++)
                for (size_t v = 0; v < 2; v++) {
                    vd x = vd_load(c[j] + i + v * VD_LANES);
                    sums[j][v] += vd_load(r + i + v * VD_LANES) * (squared ? x * x : x);
                }
        for (; i < rows; i++)
            for (size_t j = 0; j < PANEL; j++)
                rest[j] += r[i] * (squared ? c[j][i] * c[j][i] : c[j][i]);
        for (size_t j = 0; j < PANEL; j++)
            if (k + j < h->count)
                out[k + j] += vd_sum(sums[j][0] + sums[j][1]) + rest[j];
    }
}

static void correlate(const slm_columns *h, const double *r, double *out)
{
    project(h, r, false, out);
}

static void energy(const slm_columns *h, const double *r, double *out)
{
    project(h, r, true, out);
}

/* Row r of `z` becomes row picked[r] of H, times scale[r]. */
static void pack(const slm_columns *h, const size_t *picked, const double *scale, size_t rows,
                 double *z)
{
    const size_t ld = slm_dense_stride(h->count);
    for (size_t k = 0; k < padded(h->count); k += VD_LANES) {
        const double *c[VD_LANES];
        for (size_t j = 0; j < VD_LANES; j++)
            c[j] = column(h, k + j);
        for (size_t r = 0; r < rows; r++) {
            vd v = {0};
            for (size_t j = 0; j < VD_LANES; j++)
                v[j] = c[j][picked[r]];
            vd_store(z + r * ld + k, scale[r] * v);
        }
    }
}

static void gram(const slm_columns *h, const double *b, const double *weight, double least,
                 double *scratch, double *g)
{
    const size_t size = h->count, ld = slm_dense_stride(size);
    for (size_t row = 0; size && row < h->rows;) {
        size_t picked[SLM_GRAM_ROWS] = {0}, rows = 0;
        double scale[SLM_GRAM_ROWS];
        for (; row < h->rows && rows < SLM_GRAM_ROWS; row++) {
            picked[rows] = row;
            rows += b[row] > least;
        }
        for (size_t r = 0; r < rows; r++)
            scale[r] = sqrt(weight ? weight[picked[r]] * b[picked[r]] : b[picked[r]]);
        pack(h, picked, scale, rows, scratch);
        for (size_t j = 0; j < size; j += TILE)
            for (size_t i = 0; i < least_of(j + TILE, size); i += PANEL) {
                size_t from = i > j ? i / VD_LANES * VD_LANES : j;
                tile(least_of(j + TILE, size) - from, scratch + i, scratch + from, rows, ld, 1,
                     g + i * ld + from);
            }
    }
}

ALWAYS_INLINE vd load(const double *from, size_t lanes)
{
    return lanes == VD_LANES ? vd_load(from) : vd_load_part(from, lanes);
}

ALWAYS_INLINE vd load_weight(const double *weight, size_t i, size_t lanes)
{
    static const double ones[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    return load(weight ? weight + i : ones, lanes);
}

/* Returns sigmoid(-margin), the probability of the other class, with no cancellation. */
ALWAYS_INLINE vd miss(vd margin, vd *b)
{
    vd e = vd_exp(vd_max(vd_min(margin, -margin), vd_all(-200))), likelier = 1 / (1 + e);
    *b = e * likelier * likelier;
    return vd_select((vd_mask)(margin > 0), e * likelier, likelier);
}

static double respond(const double *z, double sign, const double *weight, size_t rows,
                      double *residual, double *b)
{
    vd total = {0};
    for (size_t i = 0; i < rows; i += VD_LANES) {
        size_t lanes = least_of(VD_LANES, rows - i);
        vd bend, c = load_weight(weight, i, lanes);
        vd r = sign * c * miss(sign * load(z + i, lanes), &bend);
        total += c * bend;
        if (lanes == VD_LANES) {
            vd_store(residual + i, r);
            vd_store(b + i, bend);
        } else {
            vd_store_part(residual + i, r, lanes);
            vd_store_part(b + i, bend, lanes);
        }
    }
    return vd_sum(total);
}

static void slope(const double *z, const double *d, double length, double sign,
                  const double *weight, size_t rows, double out[2])
{
    vd first = {0}, second = {0};
    for (size_t i = 0; i < rows; i += VD_LANES) {
        size_t lanes = least_of(VD_LANES, rows - i);
        vd bend, along = load(d + i, lanes), c = load_weight(weight, i, lanes) * along;
        first += c * miss(sign * (load(z + i, lanes) + length * along), &bend);
        second += c * along * bend;
    }
    out[0] += sign * vd_sum(first);
    out[1] += vd_sum(second);
}

/* Factors a panel's diagonal block into `d`, with reciprocals on the diagonal. */
static bool factor_block(const double *block, size_t ld, double d[PANEL][PANEL])
{
    for (size_t i = 0; i < PANEL; i++)
        for (size_t j = i; j < PANEL; j++) {
            double sum = block[i * ld + j];
            for (size_t k = 0; k < i; k++)
                sum -= d[k][i] * d[k][j];
            if (j == i && !(sum > 0))
                return false;
            d[i][j] = j == i ? 1 / sqrt(sum) : sum * d[i][i];
        }
    return true;
}

/* Divides a panel's columns `from` to `to` by the transposed block. */
static void solve_panel(double d[PANEL][PANEL], size_t from, size_t to, size_t ld, double *panel)
{
    for (size_t j = from; j < to; j += VD_LANES) {
        vd rows[PANEL];
        for (size_t i = 0; i < PANEL; i++) {
            rows[i] = vd_load(panel + i * ld + j);
            for (size_t k = 0; k < i; k++)
                rows[i] -= d[k][i] * rows[k];
            rows[i] *= d[i][i];
            vd_store(panel + i * ld + j, rows[i]);
        }
    }
}

static bool inverse_root(size_t size, const double *g, double beta, const double *alpha, double *u,
                         double *x)
{
    const size_t ld = slm_dense_stride(size), width = padded(size);
    for (size_t i = 0; i < size; i += PANEL) {
        const size_t from = i / VD_LANES * VD_LANES;
        for (size_t r = i; r < i + PANEL; r++) { /* padded with the identity */
            size_t filled = r < size ? size : from;
            for (size_t j = from; j < filled; j++)
                u[r * ld + j] = beta * g[r * ld + j];
            for (size_t j = filled; j < width; j++)
                u[r * ld + j] = 0;
            u[r * ld + r] += r < size ? alpha[r] : 1;
            memset(x + r * ld, 0, least_of(width, i + 2 * TILE) * sizeof *x);
            x[r * ld + r] = 1;
        }
        for (size_t j = from; j < width; j += TILE)
            tile(width - j, u + i, u + j, i, ld, -1, u + i * ld + j);
        double d[PANEL][PANEL];
        if (!factor_block(u + i * ld + i, ld, d))
            return false;
        solve_panel(d, from, width, ld, u + i * ld);
        for (size_t j = 0; j < i; j += TILE)
            tile(i - j, u + j * ld + i, x + j * ld + j, i - j, ld, -1, x + i * ld + j);
        solve_panel(d, 0, i + PANEL, ld, x + i * ld);
    }
    return true;
}

static void moments(size_t size, const double *x, const double *b, double *mean, double *variance)
{
    const size_t ld = slm_dense_stride(size);
    memset(mean, 0, padded(size) * sizeof *mean);
    memset(variance, 0, padded(size) * sizeof *variance);
    for (size_t i = 0; i < size; i++, x += ld) {
        vd sum = {0};
        size_t j = 0;
        for (; j + VD_LANES <= i + 1; j += VD_LANES)
            sum += vd_load(x + j) * vd_load(b + j);
        double y = vd_sum(sum);
        for (; j <= i; j++)
            y += x[j] * b[j];
        for (j = 0; j <= i; j += VD_LANES) {
            vd row = vd_load(x + j);
            vd_store(mean + j, vd_load(mean + j) + y * row);
            vd_store(variance + j, vd_load(variance + j) + row * row);
        }
    }
}

static void square(size_t size, const double *x, double *s)
{
    const size_t ld = slm_dense_stride(size);
    memset(s, 0, padded(size) * ld * sizeof *s);
    for (size_t i = 0; i < size; i += PANEL)
        for (size_t j = 0; j < i + PANEL; j += TILE)
            tile(i + PANEL - j, x + i * ld + i, x + i * ld + j, size - i, ld, 1, s + i * ld + j);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            s[j * ld + i] = s[i * ld + j];
}

static void rank_one(size_t size, double scale, const double *v, double *s)
{
    const size_t ld = slm_dense_stride(size);
    for (size_t i = 0; i < size; i++, s += ld) {
        double factor = scale * v[i];
        for (size_t j = 0; j < size; j += VD_LANES)
            vd_store(s + j, vd_load(s + j) + factor * vd_load(v + j));
    }
}

const slm_dense_table SLM_PER_ISA(slm_dense) = {combine, correlate,    energy,  gram,   respond,
                                                slope,   inverse_root, moments, square, rank_one};
