/* The functions of SLEEF that the kernels call, made of the C library's, a lane at a time. There is
 * no package of SLEEF for MinGW, whose GCC also misplaces wide vectors that it passes to a call. */
#ifndef SLM_BASE_PLATFORM_WINDOWS_SLEEF_H
#define SLM_BASE_PLATFORM_WINDOWS_SLEEF_H

#include <math.h>

typedef double slm_doubles __attribute__((vector_size(SLM_VECTOR_BYTES)));
typedef float slm_floats __attribute__((vector_size(SLM_VECTOR_BYTES)));

#define SLM_BY_LANE(name, type, function)                                                          \
    static inline __attribute__((always_inline)) type name(type v)                                 \
    {                                                                                              \
        for (unsigned i = 0; i < sizeof v / sizeof v[0]; i++)                                      \
            v[i] = function(v[i]);                                                                 \
        return v;                                                                                  \
    }

#define SLM_SLEEF(doubles, floats, isa)                                                            \
    SLM_BY_LANE(Sleef_expd##doubles##_u10##isa, slm_doubles, exp)                                  \
    SLM_BY_LANE(Sleef_logd##doubles##_u10##isa, slm_doubles, log)                                  \
    SLM_BY_LANE(Sleef_logf##floats##_u35##isa, slm_floats, logf)

#if SLM_VECTOR_BYTES == 64
SLM_SLEEF(8, 16, avx512f)
#elif SLM_VECTOR_BYTES == 32
SLM_SLEEF(4, 8, avx2)
#else
SLM_SLEEF(2, 4, sse2)
#endif

#endif
