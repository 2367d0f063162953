/* The tables of fronts and side stages. */
#ifndef SLM_FIT_FITTERS_H
#define SLM_FIT_FITTERS_H

#include "fit/fitter.h"

/* The front that the table or the options ask for, or NULL. */
const slm_front_fitter *slm_find_front(const slimelm_table *table, const slimelm_options *options);

/* The side stages that the problem wants, in the order of their fitting: NULL past the last. */
const slm_side_fitter *slm_side_stage(const slm_problem *problem, size_t index);

/* Gives a model of the problem's examples their front, and the interface that --like keeps. */
slimelm_status slm_attach_ports(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);

#endif
