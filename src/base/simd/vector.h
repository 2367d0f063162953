/* Vectors of doubles at the width of the instruction set being compiled. For *.isa.c files only. */
#ifndef SLM_BASE_SIMD_VECTOR_H
#define SLM_BASE_SIMD_VECTOR_H

#include "base/simd/isa.h"

#include <sleef.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#if SLM_VECTOR_BYTES > 16
#include <immintrin.h>
#endif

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

/* a b + c. The compiler may fuse that expression in one place and not in another; these two always
 * round alike. */
static inline double multiply_add(double a, double b, double c)
{
#if defined(__FMA__) || defined(__aarch64__)
    return __builtin_fma(a, b, c);
#else
    return a * b + c;
#endif
}

static inline vd vd_multiply_add(vd a, vd b, vd c)
{
#if SLM_VECTOR_BYTES == 64
    return _mm512_fmadd_pd(a, b, c);
#elif SLM_VECTOR_BYTES == 32
    return _mm256_fmadd_pd(a, b, c);
#else
    return (vd){multiply_add(a[0], b[0], c[0]), multiply_add(a[1], b[1], c[1])};
#endif
}

/* The first two columns of a matrix that has a row for each lane, and `stride` between rows. */
static inline void vd_load_columns(const double *from, size_t stride, vd *first, vd *second)
{
#if SLM_VECTOR_BYTES > 16
#define TWO_ROWS(row) _mm256_loadu2_m128d(from + ((row) + 2) * stride, from + (row)*stride)
#endif
#if SLM_VECTOR_BYTES == 64
    vd even = _mm512_insertf64x4(_mm512_castpd256_pd512(TWO_ROWS(0)), TWO_ROWS(4), 1);
    vd odd = _mm512_insertf64x4(_mm512_castpd256_pd512(TWO_ROWS(1)), TWO_ROWS(5), 1);
    *first = _mm512_unpacklo_pd(even, odd);
    *second = _mm512_unpackhi_pd(even, odd);
#elif SLM_VECTOR_BYTES == 32
    *first = _mm256_unpacklo_pd(TWO_ROWS(0), TWO_ROWS(1));
    *second = _mm256_unpackhi_pd(TWO_ROWS(0), TWO_ROWS(1));
#else
    *first = (vd){from[0], from[stride]};
    *second = (vd){from[1], from[stride + 1]};
#endif
#undef TWO_ROWS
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
