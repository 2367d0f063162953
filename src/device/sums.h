/* Weighted sums, for nodes and for scores: `rows` of them, each of `columns` values. A matrix is
 * stored in whichever way is smallest: whole; without its zeros, beside a bit for each cell; or
 * without them, beside each weight's column and each row's number of terms. */
#ifndef SLM_RUNTIME_SUMS_H
#define SLM_RUNTIME_SUMS_H

#include "device/fixed.h"

static inline void slm_rt_dense(const slm_rt_real *weights, const slm_rt_real *bias,
                                const slm_rt_real *x, int columns, int rows, slm_rt_real *sums)
{
    const slm_rt_real *w = weights;
    for (int j = 0; j < rows; j++) {
        sums[j] = slm_rt_dot(SLM_RT_READ_REAL(bias[j]), w, x, columns);
        w = &w[columns];
    }
}

static inline void slm_rt_masked(const uint8_t *mask, const slm_rt_real *weights,
                                 const slm_rt_real *bias, const slm_rt_real *x, int columns,
                                 int rows, slm_rt_real *sums)
{
    const uint8_t *next = mask;
    const slm_rt_real *w = weights;
    unsigned bits = 1u; /* the highest 1 marks where a byte's bits end */
    for (int j = 0; j < rows; j++) {
        slm_rt_real sum = SLM_RT_READ_REAL(bias[j]);
        for (int k = 0; k < columns; k++) {
            if (bits == 1u) {
                bits = 256u | SLM_RT_READ(uint8_t, *next);
                next++;
            }
            if ((bits & 1u) != 0u) {
                sum += SLM_RT_READ_REAL(*w) * x[k];
                w++;
            }
            bits >>= 1;
        }
        sums[j] = sum;
    }
}

static inline void slm_rt_sparse(const slm_rt_index *terms, const slm_rt_index *column,
                                 const slm_rt_real *weights, const slm_rt_real *bias,
                                 const slm_rt_real *x, int rows, slm_rt_real *sums)
{
    int term = 0;
    for (int j = 0; j < rows; j++) {
        int end = term + (int)SLM_RT_READ(slm_rt_index, terms[j]);
        slm_rt_real sum = SLM_RT_READ_REAL(bias[j]);
        while (term != end) {
            sum += SLM_RT_READ_REAL(weights[term]) * x[SLM_RT_READ(slm_rt_index, column[term])];
            term++;
        }
        sums[j] = sum;
    }
}

/* Adds row j's bias and scales its sum, for the nodes or for the scores: one of those is NULL. */
static inline void slm_rt_store_q(int32_t sum, const slm_rt_bias *bias, const uint8_t *step, int j,
                                  int16_t *nodes, int32_t *scores)
{
    int32_t unit = SLM_RT_SCORE_BIAS_UNIT;
    if (nodes != NULL) {
        unit = SLM_RT_NODE_BIAS_UNIT;
    }
    int32_t total = slm_rt_plus_q(sum, SLM_RT_READ(slm_rt_bias, bias[j]) * unit);
    total = slm_rt_rescale_q(total, SLM_RT_READ(uint8_t, step[j]));
    if (nodes != NULL) {
        nodes[j] = slm_rt_narrow_q(total);
    } else {
        scores[j] = total;
    }
}

/* The usual form has a function for each use, so that compilers fold its arguments. */
static inline void slm_rt_dense_nodes_q(const slm_rt_weight *weights, const slm_rt_bias *bias,
                                        const uint8_t *step, const int16_t *x, int columns,
                                        int rows, int16_t *nodes)
{
    for (int j = 0; j < rows; j++) {
        int32_t sum = (int32_t)SLM_RT_READ(slm_rt_bias, bias[j]) * SLM_RT_NODE_BIAS_UNIT;
        sum = slm_rt_dot_q(sum, &weights[j * columns], x, columns);
        nodes[j] = slm_rt_narrow_q(slm_rt_rescale_q(sum, SLM_RT_READ(uint8_t, step[j])));
    }
}

static inline void slm_rt_dense_scores_q(const slm_rt_weight *weights, const slm_rt_bias *bias,
                                         const uint8_t *step, const int16_t *h, int columns,
                                         int rows, int32_t *scores)
{
    for (int j = 0; j < rows; j++) {
        int32_t sum = (int32_t)SLM_RT_READ(slm_rt_bias, bias[j]) * SLM_RT_SCORE_BIAS_UNIT;
        sum = slm_rt_dot_q(sum, &weights[j * columns], h, columns);
        scores[j] = slm_rt_rescale_q(sum, SLM_RT_READ(uint8_t, step[j]));
    }
}

/* One or more eights of terms, whose weights lie in the order 0, 2, 1, 3, 4, 6, 5, 7. A Cortex-M4
   can then unpack two at a time, and multiply and add them in one instruction. Clang claims
   those instructions for Thumb-1 too, which lacks them. */
#if defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_UNALIGNED) && defined(__GNUC__) &&      \
    (defined(__thumb2__) || !defined(__thumb__)) && !defined(__ARM_BIG_ENDIAN) &&                  \
    (SLM_RT_BITS == 8)
static inline int32_t slm_rt_eights_q(const slm_rt_weight *weights, const int16_t *values,
                                      const int16_t *end)
{
    const slm_rt_weight *w = weights;
    const int16_t *x = values;
    int32_t sum = 0;
    uint32_t four;
    uint32_t pair;
    uint32_t two;
    __asm__("1: ldr %3, [%1], #4\n"
            "ldr %5, [%2], #4\n sxtb16 %4, %3\n smlad %0, %4, %5, %0\n"
            "ldr %5, [%2], #4\n sxtb16 %4, %3, ror #8\n smlad %0, %4, %5, %0\n"
            "ldr %3, [%1], #4\n"
            "ldr %5, [%2], #4\n sxtb16 %4, %3\n smlad %0, %4, %5, %0\n"
            "ldr %5, [%2], #4\n sxtb16 %4, %3, ror #8\n smlad %0, %4, %5, %0\n"
            "cmp %2, %6\n bne 1b"
            : "+&r"(sum), "+&r"(w), "+&r"(x), "=&r"(four), "=&r"(pair), "=&r"(two)
            : "r"(end)
            : "cc", "memory");
    return sum;
}
#else
static inline int32_t slm_rt_eights_q(const slm_rt_weight *weights, const int16_t *values,
                                      const int16_t *end)
{
    const slm_rt_weight *w = weights;
    const int16_t *x = values;
    int32_t sum = 0;
    do {
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[0]) * x[0]) >> SLM_RT_PRODUCT_SHIFT;
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[1]) * x[2]) >> SLM_RT_PRODUCT_SHIFT;
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[2]) * x[1]) >> SLM_RT_PRODUCT_SHIFT;
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[3]) * x[3]) >> SLM_RT_PRODUCT_SHIFT;
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[4]) * x[4]) >> SLM_RT_PRODUCT_SHIFT;
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[5]) * x[6]) >> SLM_RT_PRODUCT_SHIFT;
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[6]) * x[5]) >> SLM_RT_PRODUCT_SHIFT;
        sum += ((int32_t)SLM_RT_READ(slm_rt_weight, w[7]) * x[7]) >> SLM_RT_PRODUCT_SHIFT;
        w = &w[8];
        x = &x[8];
    } while (x != end);
    return sum;
}
#endif

/* A whole matrix, for speed: each row is in whole eights as far as it can be. */
static inline void slm_rt_unrolled_q(const slm_rt_weight *weights, const slm_rt_bias *bias,
                                     const uint8_t *step, const int16_t *x, int columns, int rows,
                                     int16_t *nodes, int32_t *scores)
{
    const slm_rt_weight *w = weights;
    int left = columns % 8;
    int whole = columns - left;
    for (int j = 0; j < rows; j++) {
        int32_t sum = slm_rt_eights_q(w, x, &x[whole]);
        if (left != 0) {
            sum = slm_rt_dot_q(sum, &w[whole], &x[whole], left);
        }
        w = &w[columns];
        slm_rt_store_q(sum, bias, step, j, nodes, scores);
    }
}

static inline void slm_rt_masked_q(const uint8_t *mask, const slm_rt_weight *weights,
                                   const slm_rt_bias *bias, const uint8_t *step, const int16_t *x,
                                   int columns, int rows, int16_t *nodes, int32_t *scores)
{
    const uint8_t *next = mask;
    const slm_rt_weight *w = weights;
    unsigned bits = 1u; /* the highest 1 marks where a byte's bits end */
    for (int j = 0; j < rows; j++) {
        int32_t sum = 0;
        for (int k = 0; k < columns; k++) {
            if (bits == 1u) {
                bits = 256u | SLM_RT_READ(uint8_t, *next);
                next++;
            }
            if ((bits & 1u) != 0u) {
                int32_t product = (int32_t)SLM_RT_READ(slm_rt_weight, *w) * x[k];
                sum = slm_rt_plus_q(sum, product >> SLM_RT_PRODUCT_SHIFT);
                w++;
            }
            bits >>= 1;
        }
        slm_rt_store_q(sum, bias, step, j, nodes, scores);
    }
}

static inline void slm_rt_sparse_q(const slm_rt_index *terms, const slm_rt_index *column,
                                   const slm_rt_weight *weights, const slm_rt_bias *bias,
                                   const uint8_t *step, const int16_t *x, int rows, int16_t *nodes,
                                   int32_t *scores)
{
    int term = 0;
    for (int j = 0; j < rows; j++) {
        int end = term + (int)SLM_RT_READ(slm_rt_index, terms[j]);
        int32_t sum = 0;
        while (term != end) {
            int32_t value = x[SLM_RT_READ(slm_rt_index, column[term])];
            int32_t product = SLM_RT_READ(slm_rt_weight, weights[term]) * value;
            sum = slm_rt_plus_q(sum, product >> SLM_RT_PRODUCT_SHIFT);
            term++;
        }
        slm_rt_store_q(sum, bias, step, j, nodes, scores);
    }
}

/* Drops bits from each node, to make room for its small weights. */
static inline void slm_rt_damp_q(const uint8_t *bits, int count, int16_t *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = (int16_t)(h[j] >> SLM_RT_READ(uint8_t, bits[j]));
    }
}

/* The scores of a model that has no nodes. */
static inline void slm_rt_biases(const slm_rt_real *bias, int rows, slm_rt_real *scores)
{
    for (int j = 0; j < rows; j++) {
        scores[j] = SLM_RT_READ_REAL(bias[j]);
    }
}

static inline void slm_rt_biases_q(const slm_rt_bias *bias, const uint8_t *step, int rows,
                                   int32_t *scores)
{
    for (int j = 0; j < rows; j++) {
        slm_rt_store_q(0, bias, step, j, NULL, scores);
    }
}

#endif
