/* What code costs on a board, as GCC builds it with -Os. Every price is a row of prices.def. */
#ifndef SLM_COMPILE_COST_H
#define SLM_COMPILE_COST_H

#include <stdbool.h>
#include <stddef.h>

/* In the order of --board. */
typedef enum { SLM_CORTEX_M0, SLM_CORTEX_M4F, SLM_AVR, SLM_RISCV32, SLM_BOARDS } slm_board;

extern const char *const slm_board_names[SLM_BOARDS];
extern const char *const slm_layout_names[2]; /* of --optimise */

typedef struct {
    double flash;        /* bytes of code and constants */
    double instructions; /* for one answer */
} slm_cost;

enum { SLM_NAME_BYTES = 32 };

/* The use of one row of prices: how often its code stands in the export, how often it is called
 * for one answer, and how often its outer and inner loops then turn in all. */
typedef struct {
    char name[SLM_NAME_BYTES];
    double written, calls, items, terms;
} slm_work;

/* Without the code that it shares with other rows. A name that has no row costs nothing. */
slm_cost slm_work_cost(slm_work work, slm_board board);

enum { SLM_MAX_WORK = 160 };

/* The work of some code, with each name once. Zero is empty. */
typedef struct {
    size_t count;
    slm_work work[SLM_MAX_WORK];
} slm_workload;

/* Both also add the shared code that the row names. A function's code is there once, however often
 * it is added. */
void slm_add_work(slm_workload *load, slm_work work);
void slm_add_function(slm_workload *load, slm_work work);

/* With `doubles`, the rows that need "floats" cost more by one factor. */
slm_cost slm_workload_cost(const slm_workload *load, slm_board board, bool doubles);

#endif
