/* Vectors of doubles at the width of the instruction set being compiled. For *.isa.c files only. */
#ifndef SLM_SIMD_VECTOR_H
#define SLM_SIMD_VECTOR_H

#include "simd/isa.h"

#include <sleef.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef double vd __attribute__((vector_size(SLM_VECTOR_BYTES)));
typedef int64_t vd_mask __attribute__((vector_size(SLM_VECTOR_BYTES)));
#define VD_LANES ((size_t)SLM_VECTOR_BYTES / sizeof(double))

/* SLEEF's functions, good to one unit in the last place. */
#if SLM_VECTOR_BYTES == 64
#define VD_SLEEF(name) Sleef_##name##d8_u10avx512f
#elif SLM_VECTOR_BYTES == 32
#define VD_SLEEF(name) Sleef_##name##d4_u10avx2
#elif defined(__x86_64__)
#define VD_SLEEF(name) Sleef_##name##d2_u10sse2
#else
#define VD_SLEEF(name) Sleef_##name##d2_u10
#endif

static inline vd vd_all(double value)
{
    return value - (vd){0};
}

static inline vd vd_load(const double *from)
{
    vd v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline void vd_store(double *to, vd v)
{
    memcpy(to, &v, sizeof v);
}

/* The first `count` lanes; the rest load as zero. */
static inline vd vd_load_part(const double *from, size_t count)
{
    vd v = {0};
    for (size_t i = 0; i < VD_LANES; i++)
        v[i] = i < count ? from[i] : 0;
    return v;
}

static inline void vd_store_part(double *to, vd v, size_t count)
{
    for (size_t i = 0; i < VD_LANES; i++)
        if (i < count)
            to[i] = v[i];
}

static inline vd vd_select(vd_mask condition, vd yes, vd no)
{
    return (vd)((condition & (vd_mask)yes) | (~condition & (vd_mask)no));
}

static inline vd vd_max(vd a, vd b)
{
    return vd_select((vd_mask)(a > b), a, b);
}

static inline vd vd_min(vd a, vd b)
{
    return vd_select((vd_mask)(a < b), a, b);
}

static inline double vd_sum(vd v)
{
    double sum = 0;
    for (size_t i = 0; i < VD_LANES; i++)
        sum += v[i];
    return sum;
}

static inline vd vd_exp(vd v)
{
    return VD_SLEEF(exp)(v);
}

static inline vd vd_log(vd v)
{
    return VD_SLEEF(log)(v);
}

#endif
