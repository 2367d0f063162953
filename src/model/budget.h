/* What a model was trained to fit, so that an export can say when it does not. The file has
 * "bytes", "flash", "instructions", "ram", "board" and "optimise". */
#ifndef SLM_MODEL_BUDGET_H
#define SLM_MODEL_BUDGET_H

#include "compile/cost.h"
#include "model/model.h"

/* A limit of 0 is none. */
struct slm_budget {
    size_t bytes, flash, instructions, ram;
    slm_board board;
    bool speed; /* the layout that met them */
};

slimelm_status slm_model_set_budget(slimelm_model *model, struct slm_budget budget, slm_ctx *ctx);

#endif
