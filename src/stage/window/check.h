/* --check and --self-test for a model with a window. */
#ifndef SLM_STAGE_WINDOW_CHECK_H
#define SLM_STAGE_WINDOW_CHECK_H

#include "compile/program.h"

/* The features (rows x inputs) that the program itself computes from a table's raw windows. */
slimelm_status slm_program_features(const slm_program *program, const slimelm_table *table,
                                    double *features, slm_ctx *ctx);

/* Adds PREFIX_self_test, which pushes a signal that it makes itself, and so stores no window. */
slimelm_status slm_lower_stream_test(slm_program *program, slm_ctx *ctx);

#endif
