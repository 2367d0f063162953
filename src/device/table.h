/* The runtime as the library holds it: its text, and its functions compiled for each precision.
 * cmake/export.cmake makes both from the files of this folder. */
#ifndef SLM_RUNTIME_TABLE_H
#define SLM_RUNTIME_TABLE_H

#include <stdbool.h>
#include <stdint.h>

enum { SLM_RT_MAX_ARGUMENTS = 16 };

typedef struct {
    void *pointer;
    int32_t number;
} slm_rt_argument;

typedef struct {
    const char *name;       /* after slm_rt_; NULL ends a table */
    const char *parameters; /* 'p' for each pointer, and 'n' for each number */
    bool returns;
    int (*call)(const slm_rt_argument *arguments);
} slm_rt_function;

extern const slm_rt_function slm_rt_functions_64[], slm_rt_functions_32[], slm_rt_functions_16[],
    slm_rt_functions_8[];

extern const unsigned char slm_rt_text[];

#endif
