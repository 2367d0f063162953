/* What the parts of a model cost on a board, as GCC builds them with -Os. */
#ifndef SLM_COST_COST_H
#define SLM_COST_COST_H

#include <stddef.h>

/* In the order of --board. */
typedef enum { SLM_CORTEX_M0, SLM_CORTEX_M4F, SLM_AVR, SLM_RISCV32, SLM_BOARDS } slm_board;

extern const char *const slm_board_names[SLM_BOARDS];
extern const char *const slm_layout_names[2]; /* of --optimise */

typedef struct {
    double flash;        /* bytes of code and constants */
    double instructions; /* for one prediction */
} slm_cost;

#endif
