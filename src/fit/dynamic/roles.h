/* From a table of samples to one that has a row for each, and the roles of its columns. */
#ifndef SLM_FIT_DYNAMIC_ROLES_H
#define SLM_FIT_DYNAMIC_ROLES_H

#include "data/recordings/forecast.h"
#include "data/roles/assignment.h"

/* The fitter's `assign_roles`. A forecast's targets are the columns that slm_add_forecast adds. */
slimelm_status slm_assign_dynamic_roles(const slimelm_table **table, const slimelm_options *options,
                                        slm_roles *out, slm_ctx *ctx);

/* Reads --horizon, which may be NULL. `rate` may be 0. */
slimelm_status slm_read_horizons(const char *text, double rate, slm_forecast *out, slm_ctx *ctx);

#endif
