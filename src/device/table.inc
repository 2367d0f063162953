/* Turns ops.def into the table SLM_OPS, for the precision SLM_RT_BITS. It follows the kernels. */
#include "device/table.h"

#define SLM_C_REAL (SLM_RT_BITS == 64 ? SLM_C_DOUBLE : SLM_C_FLOAT)
#define SLM_C_WEIGHT (SLM_RT_BITS == 8 ? SLM_C_INT8 : SLM_C_INT16)
#define SLM_C_BIAS (SLM_RT_BITS == 8 ? SLM_C_INT16 : SLM_C_INT32)
#define SAFE(...)
#define WALKED(...)

/* Lengths that depend on the values in a table are not measured here. */
#define LISTED 0
#define PLACES(table) 0
#define TOTAL(table) 0
#define ONES(table) 0

/* Each operand becomes (access, optional, type, name, length, field of its argument). */
#define NUMBER(name) (NUMBER, false, INT16, name, 0, number)
#define LONG(name) (NUMBER, false, INT32, name, 0, number)
#define TABLE(type, name, length) (TABLE, false, type, name, length, pointer)
#define TABLE_OR_NULL(type, name, length) (TABLE, true, type, name, length, pointer)
#define READ(type, name, length) (READ, false, type, name, length, pointer)
#define WRITE(type, name, length) (WRITE, false, type, name, length, pointer)
#define WRITE_OR_NULL(type, name, length) (WRITE, true, type, name, length, pointer)
#define TURNS(items, terms) (items, terms)
#define PARTS(...) __VA_ARGS__
#define APPLY(DO, ...) DO(__VA_ARGS__)

#define PASS_(k, access, optional, type, name, length, field) arguments[k].field
#define NAME_(k, access, optional, type, name, length, field) name = given[k]
#define LENGTH_(k, access, optional, type, name, length, field) ((void)name, (length))
#define DESCRIBE_(k, access, optional, type, name, length, field)                                  \
    {SLM_OPERAND_##access, optional, SLM_C_##type, #name, #length}
#define PASS(k, operand) APPLY(PASS_, k, PARTS operand)
#define NAME(k, operand) APPLY(NAME_, k, PARTS operand)
#define LENGTH(k, operand) APPLY(LENGTH_, k, PARTS operand)
#define DESCRIBE(k, operand) APPLY(DESCRIBE_, k, PARTS operand)
#define RESULT_INT(call) call
#define RESULT_VOID(call) (call, 0)
#define RETURNS_INT true
#define RETURNS_VOID false

#define OP(number, name, result, turns, ...)                                                        \
    static int run_##name(const slm_rt_argument *arguments)                                        \
    {                                                                                              \
        return RESULT_##result(slm_rt_##name(SLM_EACH(PASS, __VA_ARGS__)));                            \
    }                                                                                              \
    static slm_extent measure_##name(const int64_t *given)                                         \
    {                                                                                              \
        const int64_t SLM_EACH(NAME, __VA_ARGS__);                                                 \
        return (slm_extent){PARTS turns, {SLM_EACH(LENGTH, __VA_ARGS__)}};                         \
    }
#include "device/ops.def"
#undef OP

/* From here on, they are words in the text of a length. */
#undef LISTED
#undef PLACES
#undef TOTAL
#undef ONES

#define OP(number, name, result, turns, ...)                                                        \
    {number, #name, RETURNS_##result, SLM_COUNT(__VA_ARGS__), {SLM_EACH(DESCRIBE, __VA_ARGS__)},           \
     run_##name, measure_##name},
const slm_operation SLM_OPS[] = {
#include "device/ops.def"
    {0}};

#if SLM_RT_BITS == 8
#undef OP
#undef SAFE
#undef WALKED
#define OP(...)
#define SPELT(...) #__VA_ARGS__
#define SAFE(name, ...) {#name, SPELT(__VA_ARGS__), false},
#define WALKED(name, ...) {#name, SPELT(__VA_ARGS__), true},
const slm_safety slm_safeties[] = {
#include "device/ops.def"
    {0}};
#endif
