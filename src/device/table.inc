/* Turns ops.def into the table SLM_OPS, for the precision SLM_RT_BITS. It follows the kernels. */
#include "device/table.h"

#define SLM_C_REAL (SLM_RT_BITS == 64 ? SLM_C_DOUBLE : SLM_C_FLOAT)
#define SLM_C_WEIGHT (SLM_RT_BITS == 8 ? SLM_C_INT8 : SLM_C_INT16)
#define SLM_C_BIAS (SLM_RT_BITS == 8 ? SLM_C_INT16 : SLM_C_INT32)
#define LISTED 0

/* Each operand becomes (access, optional, type, name, length, field of its argument). */
#define NUMBER(name) (NUMBER, false, INT32, name, 0, number)
#define TABLE(type, name, length) (TABLE, false, type, name, length, pointer)
#define TABLE_OR_NULL(type, name, length) (TABLE, true, type, name, length, pointer)
#define READ(type, name, length) (READ, false, type, name, length, pointer)
#define WRITE(type, name, length) (WRITE, false, type, name, length, pointer)
#define WRITE_OR_NULL(type, name, length) (WRITE, true, type, name, length, pointer)

/* EACH(DO, operands...) is DO(position, operand's parts...) for each, with commas between. */
#define PARTS(...) __VA_ARGS__
#define APPLY(DO, ...) DO(__VA_ARGS__)
#define EACH_1(DO, k, operand) APPLY(DO, k, PARTS operand)
#define EACH_2(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_1(DO, k + 1, __VA_ARGS__)
#define EACH_3(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_2(DO, k + 1, __VA_ARGS__)
#define EACH_4(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_3(DO, k + 1, __VA_ARGS__)
#define EACH_5(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_4(DO, k + 1, __VA_ARGS__)
#define EACH_6(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_5(DO, k + 1, __VA_ARGS__)
#define EACH_7(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_6(DO, k + 1, __VA_ARGS__)
#define EACH_8(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_7(DO, k + 1, __VA_ARGS__)
#define EACH_9(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_8(DO, k + 1, __VA_ARGS__)
#define EACH_10(DO, k, operand, ...) EACH_1(DO, k, operand), EACH_9(DO, k + 1, __VA_ARGS__)
#define ELEVENTH(a, b, c, d, e, f, g, h, i, j, count, ...) count
#define COUNT(...) ELEVENTH(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define JOIN(a, b) a##b
#define EACH_OF(count) JOIN(EACH_, count)
#define EACH(DO, ...) EACH_OF(COUNT(__VA_ARGS__))(DO, 0, __VA_ARGS__)

#define PASS(k, access, optional, type, name, length, field) arguments[k].field
#define NAME(k, access, optional, type, name, length, field) name = arguments[k].number
#define MEASURE(k, access, optional, type, name, length, field) (void)name, lengths[k] = (length)
#define DESCRIBE(k, access, optional, type, ...) {SLM_OPERAND_##access, optional, SLM_C_##type}
#define RESULT_INT(call) call
#define RESULT_VOID(call) (call, 0)
#define RETURNS_INT true
#define RETURNS_VOID false

#define OP(number, name, result, ...)                                                              \
    static int run_##name(const slm_rt_argument *arguments)                                        \
    {                                                                                              \
        return RESULT_##result(slm_rt_##name(EACH(PASS, __VA_ARGS__)));                            \
    }                                                                                              \
    static void measure_##name(const slm_rt_argument *arguments, int64_t *lengths)                 \
    {                                                                                              \
        const int64_t EACH(NAME, __VA_ARGS__);                                                     \
        EACH(MEASURE, __VA_ARGS__);                                                                \
    }
#include "device/ops.def"
#undef OP

#define OP(number, name, result, ...)                                                              \
    {number, #name, RETURNS_##result, COUNT(__VA_ARGS__), {EACH(DESCRIBE, __VA_ARGS__)},           \
     run_##name, measure_##name},
const slm_operation SLM_OPS[] = {
#include "device/ops.def"
    {0}};
