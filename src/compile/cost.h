/* What the parts of a model cost on a board, as GCC builds them with -Os. */
#ifndef SLM_COMPILE_COST_H
#define SLM_COMPILE_COST_H

#include <stddef.h>

/* In the order of --board. */
typedef enum { SLM_CORTEX_M0, SLM_CORTEX_M4F, SLM_AVR, SLM_RISCV32, SLM_BOARDS } slm_board;

extern const char *const slm_board_names[SLM_BOARDS];
extern const char *const slm_layout_names[2]; /* of --optimise */

typedef struct {
    double flash;        /* bytes of code and constants */
    double instructions; /* for one prediction */
} slm_cost;

enum { SLM_MAX_PRICED = 160 };

/* The parts of some code, by their names in prices.def. Zero is empty. */
typedef struct {
    size_t count;
    struct slm_priced {
        char name[48];
        double written, run; /* how often it stands in the code, and runs in one call */
    } parts[SLM_MAX_PRICED];
} slm_bill;

/* The part's name is `stem` and then `ending`. */
void slm_bill_add(slm_bill *bill, const char *stem, const char *ending, double written, double run);

/* A part that has no price costs nothing. */
slm_cost slm_price(const char *name, slm_board board);
slm_cost slm_bill_cost(const slm_bill *bill, slm_board board);

#endif
