#include "base/simd/isa.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static slm_isa choose(void)
{
#ifdef __x86_64__
    const char *limit = getenv("SLIMELM_SIMD");
    bool portable = limit && !strcmp(limit, "portable"), avx2 = limit && !strcmp(limit, "avx2");
    if (!portable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return !avx2 && __builtin_cpu_supports("avx512f") ? SLM_ISA_AVX512 : SLM_ISA_AVX2;
#endif
    return SLM_ISA_PORTABLE;
}

slm_isa slm_best_isa(void)
{
    enum { UNKNOWN = -1 };
    static atomic_int chosen = UNKNOWN;
    if (chosen == UNKNOWN)
        chosen = (int)choose();
    return (slm_isa)chosen;
}
