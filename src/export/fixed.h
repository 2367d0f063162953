/* The integer arithmetic, which templates/fixed.in repeats step for step. Everything fits 32 bits,
 * whatever the inputs, so it needs no 64-bit product and gives the same bits on every target.
 *
 *   number    (raw - offset) 2^exponent, in 32 bits. Less its centre and times its gain, it is a
 *   feature   in 16 bits, which saturates at twice the training range or more.
 *   sum       bias + sum of weight x feature. An int16 weight is an int8 one with 8 more bits,
 *             dropped from each product. Weights are scaled so that |sum| <= 2^30.
 *   step      one byte for each node and score, which holds the sum's scale: see slm_step_value.
 *   power     a scaled sum, in 4096ths of a doubling: what slm_fixed_decay takes.
 *   node      16 bits; tanh and Gaussians give 32767 for 1. Probabilities add up to 32768. */
#ifndef SLM_EXPORT_FIXED_H
#define SLM_EXPORT_FIXED_H

#include "export/program.h"

enum {
    SLM_FIXED_MISSING = INT32_MIN,
    SLM_FIXED_ONE = 32768,
    SLM_FIXED_OCTAVE = 4096,
    SLM_SUM_LIMIT = 1 << 30,
    SLM_STEP_POINT = 8, /* steps that shift by less than this enlarge the sum */
};

static inline double slm_step_value(int code)
{
    return ldexp(8 + (code & 7), SLM_STEP_POINT - 4 - (code >> 3));
}

/* The bits dropped from each product, and the worth of one unit of bias in the sum. */
static inline int slm_product_shift(const slm_program *p)
{
    return p->precision == SLM_INT16 ? 8 : 0;
}

static inline int32_t slm_bias_unit(const slm_program *p, bool head)
{
    return p->precision == SLM_INT16 ? 1 : head ? 1024 : 256;
}

/* The bits that coupling drops from its gradient, which grows with the number of classes. */
int slm_coupling_shift(size_t classes);

/* 65535 x 2^(-power / 4096), for power >= 0. */
int32_t slm_fixed_decay(int32_t power);
/* 32768 (1 - e) / (1 + e), with e = 2^(-power / 4096). */
int32_t slm_fixed_tanh(int32_t power);
/* 4096 log2(value), for value >= 1. */
int32_t slm_fixed_log(uint32_t value);
/* Probabilities from r[pair]; `work` holds 2 x classes values. */
void slm_fixed_couple(const int32_t *r, size_t classes, int32_t *work, int32_t *p);

/* The stages of a prediction. `work` holds slm_fixed_work() values. */
void slm_fixed_inputs(const slm_program *p, const double *raw, int32_t *in);
void slm_fixed_encode(const slm_program *p, const int32_t *in, int32_t *x);
void slm_fixed_nodes(const slm_program *p, const int32_t *x, int32_t *h);
size_t slm_fixed_work(const slm_program *p);
void slm_fixed_predict(const slm_program *p, const int32_t *in, int32_t *work, int32_t *out);

slimelm_status slm_fixed_run(const slm_program *program, const double *raw, size_t rows,
                             double *out, slm_ctx *ctx);

#endif
