/* The runtime as the library holds it: its text, and the operations of ops.def compiled for each
 * precision. cmake/export.cmake makes both from the files of this folder. */
#ifndef SLM_RUNTIME_TABLE_H
#define SLM_RUNTIME_TABLE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SLM_C_DOUBLE,
    SLM_C_FLOAT,
    SLM_C_INT32,
    SLM_C_UINT32,
    SLM_C_INT16,
    SLM_C_UINT16,
    SLM_C_INT8,
    SLM_C_UINT8,
    SLM_C_SCALE, /* a byte that slm_rt_rescale_q reads */
    SLM_C_INDEX, /* slm_rt_index */
    SLM_C_TYPES
} slm_c_type;

enum { SLM_MAX_OPERANDS = 10 };

/* SLM_EACH(DO, operands...) is DO(position, operand) for each, with commas between. */
#define SLM_EACH_1(DO, k, operand) DO(k, operand)
#define SLM_EACH_2(DO, k, operand, ...) DO(k, operand), SLM_EACH_1(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_3(DO, k, operand, ...) DO(k, operand), SLM_EACH_2(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_4(DO, k, operand, ...) DO(k, operand), SLM_EACH_3(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_5(DO, k, operand, ...) DO(k, operand), SLM_EACH_4(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_6(DO, k, operand, ...) DO(k, operand), SLM_EACH_5(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_7(DO, k, operand, ...) DO(k, operand), SLM_EACH_6(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_8(DO, k, operand, ...) DO(k, operand), SLM_EACH_7(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_9(DO, k, operand, ...) DO(k, operand), SLM_EACH_8(DO, k + 1, __VA_ARGS__)
#define SLM_EACH_10(DO, k, operand, ...) DO(k, operand), SLM_EACH_9(DO, k + 1, __VA_ARGS__)
#define SLM_ELEVENTH(a, b, c, d, e, f, g, h, i, j, count, ...) count
#define SLM_COUNT(...) SLM_ELEVENTH(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define SLM_JOIN(a, b) a##b
#define SLM_EACH_OF(count) SLM_JOIN(SLM_EACH_, count)
#define SLM_EACH(DO, ...) SLM_EACH_OF(SLM_COUNT(__VA_ARGS__))(DO, 0, __VA_ARGS__)

typedef struct {
    enum { SLM_OPERAND_NUMBER, SLM_OPERAND_TABLE, SLM_OPERAND_READ, SLM_OPERAND_WRITE } access;
    bool optional;
    slm_c_type type;           /* of a NUMBER, SLM_C_INT16; of a LONG, SLM_C_INT32 */
    const char *name, *length; /* as ops.def spells them */
} slm_operand;

typedef struct {
    void *pointer;
    int32_t number;
} slm_rt_argument;

/* How often a call's loops turn, and the elements that each operand needs. LISTED ones are 0. */
typedef struct {
    int64_t items, terms, lengths[SLM_MAX_OPERANDS];
} slm_extent;

typedef struct {
    int number;
    const char *name; /* NULL ends a table */
    bool returns;
    int operand_count;
    slm_operand operands[SLM_MAX_OPERANDS];
    int (*run)(const slm_rt_argument *arguments);
    slm_extent (*measure)(const int64_t *values); /* of the operands, as ops.def counts them */
} slm_operation;

extern const slm_operation slm_ops_64[], slm_ops_32[], slm_ops_16[], slm_ops_8[];

/* A SAFE or WALKED row of ops.def. */
typedef struct {
    const char *name; /* NULL ends the table */
    const char *conditions;
    bool walked;
} slm_safety;

extern const slm_safety slm_safeties[];

/* The kernels, and the files of device/image. */
extern const unsigned char slm_rt_text[], slm_rt_image_text[];

#endif
