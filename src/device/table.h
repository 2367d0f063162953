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

typedef struct {
    enum { SLM_OPERAND_NUMBER, SLM_OPERAND_TABLE, SLM_OPERAND_READ, SLM_OPERAND_WRITE } access;
    bool optional;
    slm_c_type type;
} slm_operand;

typedef struct {
    void *pointer;
    int32_t number;
} slm_rt_argument;

typedef struct {
    int number;
    const char *name; /* NULL ends a table */
    bool returns;
    int operand_count;
    slm_operand operands[SLM_MAX_OPERANDS];
    int (*run)(const slm_rt_argument *arguments);
    /* Gives the elements that each operand needs, or 0. It reads only the numbers. */
    void (*measure)(const slm_rt_argument *arguments, int64_t *lengths);
} slm_operation;

extern const slm_operation slm_ops_64[], slm_ops_32[], slm_ops_16[], slm_ops_8[];

extern const unsigned char slm_rt_text[];

#endif
