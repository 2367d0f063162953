/* Instruction sets, chosen at run time.
 *
 * A file named *.isa.c is written once over base/simd/vector.h and compiled once for each set. It
 * ends with a table of its functions, `const TYPE SLM_PER_ISA(name) = {...}`. Its header says
 * `SLM_DECLARE_PER_ISA(TYPE, name)`, which gives `name()`, the table for this processor, and
 * `name_for(isa)`, which lets tests run every path. On AArch64 the portable set is NEON. */
#ifndef SLM_BASE_SIMD_ISA_H
#define SLM_BASE_SIMD_ISA_H

typedef enum { SLM_ISA_PORTABLE, SLM_ISA_AVX2, SLM_ISA_AVX512 } slm_isa;

/* The widest set to use; this processor also runs those before it. SLIMELM_SIMD=portable or avx2 in
 * the environment lowers it, which gives the rounding of an older processor. */
slm_isa slm_best_isa(void);

#ifdef __x86_64__
#define SLM_TABLE_FOR(name, isa)                                                                   \
    ((isa) == SLM_ISA_AVX512 ? &name##_avx512                                                      \
     : (isa) == SLM_ISA_AVX2 ? &name##_avx2                                                        \
                             : &name##_portable)
#else
#define SLM_TABLE_FOR(name, isa) ((void)(isa), &name##_portable)
#endif

#define SLM_DECLARE_PER_ISA(type, name)                                                            \
    extern const type name##_portable, name##_avx2, name##_avx512;                                 \
    static inline const type *name##_for(slm_isa isa)                                              \
    {                                                                                              \
        return SLM_TABLE_FOR(name, isa);                                                           \
    }                                                                                              \
    static inline const type *name(void)                                                           \
    {                                                                                              \
        return name##_for(slm_best_isa());                                                         \
    }                                                                                              \
    extern const type name##_portable

#define SLM_JOIN_(name, isa) name##_##isa
#define SLM_JOIN(name, isa) SLM_JOIN_(name, isa)
#define SLM_PER_ISA(name) SLM_JOIN(name, SLM_ISA)

#endif
