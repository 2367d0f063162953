#include "base/simd/kernels.h"

#include "base/simd/vector.h"

#include <stdbool.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE void map(vd (*fn)(vd), double *values, size_t count)
{
    size_t i = 0;
    for (; i + VD_LANES <= count; i += VD_LANES)
        vd_store(values + i, fn(vd_load(values + i)));
    if (i < count)
        vd_store_part(values + i, fn(vd_load_part(values + i, count - i)), count - i);
}

static inline vd bounded_exp(vd z)
{
    return vd_exp(vd_min(vd_max(z, vd_all(-300)), vd_all(300)));
}

/* Sigmoids are most of what least squares does besides H'H, and a call to SLEEF for each vector
 * costs more than the arithmetic. So here e^x = 2^n e^r is inline, with |r| <= ln(2) / 2 and
 * Taylor's series to the 12th power, which leaves 2e-16. The bounds on x leave no special case. */
ALWAYS_INLINE vd logistic(vd z)
{
    const double round = 0x1.8p52; /* adding it leaves the nearest integer in the lowest bits */
    const double ln2_high = 0x1.62e42fee00000p-1, ln2_low = 0x1.a39ef35793c76p-33;
    vd x = vd_min(vd_max(-z, vd_all(-300)), vd_all(300));
    vd shifted = x * 1.4426950408889634 + (round + 1023), n = shifted - (round + 1023);
    vd r = x - n * ln2_high - n * ln2_low, r2 = r * r;
    vd even = r2 * (1.0 / 479001600) + 1.0 / 3628800, odd = r2 * (1.0 / 39916800) + 1.0 / 362880;
    even = (((even * r2 + 1.0 / 40320) * r2 + 1.0 / 720) * r2 + 1.0 / 24) * r2 + 0.5;
    odd = (((odd * r2 + 1.0 / 5040) * r2 + 1.0 / 120) * r2 + 1.0 / 6) * r2 + 1;
    vd power = (vd)(((vd_mask)shifted & 0x7ff) << 52);
    return 1 / (1 + power * (1 + vd_multiply_add(even, r2, odd * r)));
}

/* Within 3e-16 absolutely, which is what sums of nodes need, and twice as fast as SLEEF's tanh. */
static inline vd tanh_by_exp(vd z)
{
    return 1 - 2 / (1 + bounded_exp(2 * z));
}

static inline vd positive_part(vd z)
{
    return vd_max(z, vd_all(0));
}

static void exp_all(double *values, size_t count)
{
    map(bounded_exp, values, count);
}

static void sigmoid_all(double *values, size_t count)
{
    map(logistic, values, count);
}

static void tanh_all(double *values, size_t count)
{
    map(tanh_by_exp, values, count);
}

static void relu_all(double *values, size_t count)
{
    map(positive_part, values, count);
}

static double dot(const double *a, const double *b, size_t count)
{
    vd sums[4] = {{0}};
    size_t i = 0;
    for (; i + 4 * VD_LANES <= count; i += 4 * VD_LANES)
        for (size_t k = 0; k < 4; k++)
            sums[k] += vd_load(a + i + k * VD_LANES) * vd_load(b + i + k * VD_LANES);
    for (; i + VD_LANES <= count; i += VD_LANES)
        sums[0] += vd_load(a + i) * vd_load(b + i);
    double sum = vd_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void axpy(double scale, const double *x, double *y, size_t count)
{
    size_t i = 0;
    for (; i + VD_LANES <= count; i += VD_LANES)
        vd_store(y + i, vd_load(y + i) + scale * vd_load(x + i));
    for (; i < count; i++)
        y[i] += scale * x[i];
}

static void rotate(double *x, double *y, double cosine, double sine, size_t count)
{
    size_t i = 0;
    for (; i + VD_LANES <= count; i += VD_LANES) {
        vd a = vd_load(x + i), b = vd_load(y + i);
        vd_store(x + i, cosine * a - sine * b);
        vd_store(y + i, sine * a + cosine * b);
    }
    for (; i < count; i++) {
        double a = x[i], b = y[i];
        x[i] = cosine * a - sine * b;
        y[i] = sine * a + cosine * b;
    }
}

ALWAYS_INLINE vd add_term(vd sum, vd w, vd x, bool radial)
{
    return radial ? vd_multiply_add(x - w, x - w, sum) : vd_multiply_add(w, x, sum);
}

ALWAYS_INLINE double add_one_term(double sum, double w, double x, bool radial)
{
    return radial ? multiply_add(x - w, x - w, sum) : multiply_add(w, x, sum);
}

/* `units` (1 or 4) units by two vectors of rows, held in registers. */
ALWAYS_INLINE void tile(const double *w, const double *bias, size_t units, size_t inputs,
                        const double *x, size_t rows, double *out, bool radial)
{
    vd sums[4][2] = {{{0}}};
    for (size_t k = 0; k < inputs; k++)
        for (size_t j = 0; j < units; j++)
            for (size_t v = 0; v < 2; v++)
                sums[j][v] = add_term(sums[j][v], vd_all(w[j * inputs + k]),
                                      vd_load(x + k * rows + v * VD_LANES), radial);
    for (size_t j = 0; j < units; j++)
        for (size_t v = 0; v < 2; v++)
            vd_store(out + j * rows + v * VD_LANES,
                     radial ? -bias[j] * sums[j][v] : bias[j] + sums[j][v]);
}

/* `units` (8 or 16) units of one row, with a lane for each. */
ALWAYS_INLINE void lanes_of_units(const double *w, const double *bias, size_t units, size_t inputs,
                                  const double *x, size_t rows, double *out, bool radial)
{
    vd sums[16 / VD_LANES] = {{0}};
    for (size_t k = 0; k + 2 <= inputs; k += 2)
        for (size_t v = 0; v < units / VD_LANES; v++) {
            vd first, second;
            vd_load_columns(w + v * VD_LANES * inputs + k, inputs, &first, &second);
            sums[v] = add_term(sums[v], first, vd_all(x[k * rows]), radial);
            sums[v] = add_term(sums[v], second, vd_all(x[(k + 1) * rows]), radial);
        }
    for (size_t j = 0; j < units; j++) {
        double sum = sums[j / VD_LANES][j % VD_LANES];
        if (inputs % 2)
            sum = add_one_term(sum, w[(j + 1) * inputs - 1], x[(inputs - 1) * rows], radial);
        out[j * rows] = radial ? -bias[j] * sum : bias[j] + sum;
    }
}

/* `units` (up to 4) units of one row. */
ALWAYS_INLINE void few_units(const double *w, const double *bias, size_t units, size_t inputs,
                             const double *x, size_t rows, double *out, bool radial)
{
    double sums[4] = {0};
    for (size_t k = 0; k < inputs; k++)
        for (size_t j = 0; j < units; j++)
            sums[j] = add_one_term(sums[j], w[j * inputs + k], x[k * rows], radial);
    for (size_t j = 0; j < units; j++)
        out[j * rows] = radial ? -bias[j] * sums[j] : bias[j] + sums[j];
}

/* Each sum takes its terms in the order that a tile does, so that it has the same bits. The speed
 * comes from running several sums side by side. */
ALWAYS_INLINE void project_row(const double *w, const double *bias, size_t units, size_t inputs,
                               const double *x, size_t rows, double *out, bool radial)
{
    size_t j = 0;
    for (; j + 16 <= units; j += 16)
        lanes_of_units(w + j * inputs, bias + j, 16, inputs, x, rows, out + j * rows, radial);
    for (; j + 8 <= units; j += 8)
        lanes_of_units(w + j * inputs, bias + j, 8, inputs, x, rows, out + j * rows, radial);
    for (; j + 4 <= units; j += 4)
        few_units(w + j * inputs, bias + j, 4, inputs, x, rows, out + j * rows, radial);
    for (; j < units; j++)
        few_units(w + j * inputs, bias + j, 1, inputs, x, rows, out + j * rows, radial);
}

ALWAYS_INLINE void project(const double *w, const double *bias, size_t units, size_t inputs,
                           const double *x, size_t rows, double *out, bool radial)
{
    const size_t width = 2 * VD_LANES;
    if (rows < width) {
        for (size_t i = 0; i < rows; i++)
            project_row(w, bias, units, inputs, x + i, rows, out + i, radial);
        return;
    }
    for (size_t j = 0; j < units;) {
        bool four = j + 4 <= units;
        for (size_t start = 0; start < rows; start += width) {
            size_t i = start + width <= rows ? start : rows - width; /* the last tile overlaps */
            if (four)
                tile(w + j * inputs, bias + j, 4, inputs, x + i, rows, out + j * rows + i, radial);
            else
                tile(w + j * inputs, bias + j, 1, inputs, x + i, rows, out + j * rows + i, radial);
        }
        j += four ? 4 : 1;
    }
}

static void affine(const double *w, const double *bias, size_t units, size_t inputs,
                   const double *x, size_t rows, double *out)
{
    project(w, bias, units, inputs, x, rows, out, false);
}

static void radial(const double *w, const double *gamma, size_t units, size_t inputs,
                   const double *x, size_t rows, double *out)
{
    project(w, gamma, units, inputs, x, rows, out, true);
}

const slm_kernel_table SLM_PER_ISA(slm_kernels) = {exp_all, sigmoid_all, tanh_all, relu_all, dot,
                                                   axpy,    rotate,      affine,   radial};
