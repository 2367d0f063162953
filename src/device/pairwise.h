/* Probabilities from a score for each pair of classes (0,1), (0,2), ..., by the coupling of Wu, Lin
 * and Weng (2004). stage/head/coupling.h has the mathematics. */
#ifndef SLM_RUNTIME_PAIRWISE_H
#define SLM_RUNTIME_PAIRWISE_H

#include "device/fixed.h"

/* The place of row i and column j <= i in a packed symmetric matrix. */
static inline int slm_rt_packed(int i, int j)
{
    return ((i * (i + 1)) / 2) + j;
}

/* Fills the packed matrix `a`, solves a p = 1, and normalises p. */
static inline void slm_rt_couple(const slm_rt_real *scores, int classes, slm_rt_real *a,
                                 slm_rt_real *p)
{
    const slm_rt_real one = SLM_RT_REAL(1.0);
    const slm_rt_real least = SLM_RT_REAL(1e-7);
    slm_rt_real total = SLM_RT_REAL(0.0);
    int pair = 0;
    for (int k = 0; k < slm_rt_packed(classes, 0); k++) {
        a[k] = one;
    }
    for (int i = 0; i < classes; i++) {
        p[i] = one;
        for (int j = i + 1; j < classes; j++) {
            slm_rt_real r = slm_rt_within(slm_rt_sigmoid(scores[pair]), least, one - least);
            a[slm_rt_packed(i, i)] += (one - r) * (one - r);
            a[slm_rt_packed(j, j)] += r * r;
            a[slm_rt_packed(j, i)] -= r * (one - r);
            pair++;
        }
    }
    for (int k = 0; k < classes; k++) {
        for (int i = k + 1; i < classes; i++) {
            slm_rt_real share = a[slm_rt_packed(i, k)] / a[slm_rt_packed(k, k)];
            p[i] -= share * p[k];
            for (int j = k + 1; j <= i; j++) {
                a[slm_rt_packed(i, j)] -= share * a[slm_rt_packed(j, k)];
            }
        }
    }
    for (int k = classes - 1; k >= 0; k--) {
        for (int i = k + 1; i < classes; i++) {
            p[k] -= a[slm_rt_packed(i, k)] * p[i];
        }
        p[k] /= a[slm_rt_packed(k, k)];
    }
    for (int i = 0; i < classes; i++) {
        p[i] = (p[i] > SLM_RT_REAL(0.0)) ? p[i] : SLM_RT_REAL(0.0);
        total += p[i];
    }
    for (int i = 0; i < classes; i++) {
        p[i] /= total;
    }
}

/* The probability of class i against class j. */
static inline int32_t slm_rt_beats_q(const int32_t *r, int classes, int i, int j)
{
    int low = (i < j) ? i : j;
    int high = (i < j) ? j : i;
    int32_t first = r[((low * ((2 * classes) - low - 3)) / 2) + high - 1];
    return (i < j) ? first : (SLM_RT_ONE - first);
}

static inline void slm_rt_give_q(const int32_t *r, int classes, int shift, int i, int32_t amount,
                                 int32_t *gradient, int32_t *p)
{
    p[i] += amount;
    for (int k = 0; k < classes; k++) {
        if (k != i) {
            int32_t loss = slm_rt_beats_q(r, classes, k, i);
            int32_t square = (loss * loss) >> 15;
            gradient[i] += (square * amount) >> shift;
            gradient[k] -= ((loss - square) * amount) >> shift;
        }
    }
}

/* Turns the scores in `r` into each pair's probability. It then moves probability from the class
   where it costs most to the one where it costs least, until nothing moves. The gradient grows with
   the number of classes, so `shift` bits are dropped from it. */
static inline void slm_rt_couple_q(int32_t *r, int classes, int shift, int32_t *gradient,
                                   int32_t *diagonal, int32_t *p)
{
    int to = 0;
    int turns = 16 * classes;
    for (int pair = 0; pair < ((classes * (classes - 1)) / 2); pair++) {
        r[pair] = (SLM_RT_ONE + slm_rt_tanh_q(r[pair])) >> 1;
    }
    for (int i = 0; i < classes; i++) {
        p[i] = 0;
        gradient[i] = 0;
        diagonal[i] = 0;
        for (int k = 0; k < classes; k++) {
            int32_t loss = (k == i) ? 0 : slm_rt_beats_q(r, classes, k, i);
            diagonal[i] += (loss * loss) >> 15;
        }
        to = (diagonal[i] < diagonal[to]) ? i : to;
    }
    slm_rt_give_q(r, classes, shift, to, SLM_RT_ONE, gradient, p);
    while (turns > 0) {
        int from = to;
        int32_t amount = 0;
        for (int i = 0; i < classes; i++) {
            from = ((p[i] > 0) && (gradient[i] > gradient[from])) ? i : from;
            to = (gradient[i] < gradient[to]) ? i : to;
        }
        if (from != to) {
            int32_t win = slm_rt_beats_q(r, classes, from, to);
            int32_t curve = diagonal[from] + diagonal[to] + ((win * (SLM_RT_ONE - win)) >> 14);
            amount = slm_rt_clamp((gradient[from] - gradient[to]) / (curve >> shift), p[from]);
            slm_rt_give_q(r, classes, shift, from, -amount, gradient, p);
            slm_rt_give_q(r, classes, shift, to, amount, gradient, p);
        }
        turns = (amount == 0) ? 0 : (turns - 1);
    }
}

#endif
