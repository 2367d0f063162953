/* What every file of the runtime starts from.
 *
 * These files are what runs on a device. The library compiles them once for each precision, and the
 * exporter pastes the definitions that a model needs, with slm_rt_x renamed to PREFIX_x_. So:
 *
 *   - Every name at file scope starts with slm_rt_ or SLM_RT_. A blank line ends a definition, so
 *     none has one inside. A file uses only base.h, real.h, fixed.h and the files sorted before it.
 *   - The code is C99 and C++11, and follows MISRA C:2012 but for the deviations in
 *     docs/firmware.md. An int may have 16 bits, and no product has 64.
 *   - Constants may lie in program memory, so they are read through SLM_RT_READ.
 *   - A function that a program calls has a row in ops.def. It takes pointers and whole numbers,
 *     and returns void or int. An array that may be absent is NULL, which compilers fold.
 *   - If that row is SAFE, the function stays within its arrays, ends, and does nothing undefined,
 *     whatever they hold. So it brings a value from RAM into range before it indexes, shifts or
 *     divides by it, and lets sums wrap through slm_rt_plus_q and its like.
 *
 * This file alone is not pasted: emit/c/paste.c writes these names for the device. */
#ifndef SLM_RUNTIME_BASE_H
#define SLM_RUNTIME_BASE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* The bits of a weight: 64 and 32 are floating point, 16 and 8 integers. */
#ifndef SLM_RT_BITS
#define SLM_RT_BITS 32
#endif

#if SLM_RT_BITS == 64
typedef double slm_rt_real;
#define SLM_RT_MATH(name) name
#define SLM_RT_REAL(literal) literal
#else
typedef float slm_rt_real;
#define SLM_RT_MATH(name) name##f
#define SLM_RT_REAL(literal) literal##f
#endif

/* An int16 weight is an int8 one with 8 more bits, which are dropped from each product. An int8
 * model's biases are short, so each counts for many units of its sum. */
#if SLM_RT_BITS == 8
typedef int8_t slm_rt_weight;
typedef int16_t slm_rt_bias;
#define SLM_RT_PRODUCT_SHIFT 0
#define SLM_RT_NODE_BIAS_UNIT 256
#define SLM_RT_SCORE_BIAS_UNIT 1024
#else
typedef int16_t slm_rt_weight;
typedef int32_t slm_rt_bias;
#define SLM_RT_PRODUCT_SHIFT 8
#define SLM_RT_NODE_BIAS_UNIT 1
#define SLM_RT_SCORE_BIAS_UNIT 1
#endif

/* A position or a count. A device gets the narrowest unsigned type that holds them all. */
typedef uint32_t slm_rt_index;

/* Whether any scale enlarges its sum. Few do, so an export can often leave that out. */
#define SLM_RT_ENLARGES 1

#define SLM_RT_READ(type, constant) (constant)
#define SLM_RT_READ_REAL(constant) (constant)

#endif
