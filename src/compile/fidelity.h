/* Whether a program's precision holds its model. One that does not is never exported. */
#ifndef SLM_COMPILE_FIDELITY_H
#define SLM_COMPILE_FIDELITY_H

#include "compile/program.h"

/* Rounding may add this much to a regression's RMSE. It may add less if the cause is an input that
 * the export does not resolve, since the error is then all in one part of its range; and less if
 * there are intervals, whose widths do not allow for it. */
#define SLM_MOST_RMSE_RATIO 1.25
#define SLM_STRICT_RMSE_RATIO 1.05

/* In standard deviations of a target. Less does no harm, however close the fit. */
#define SLM_NEGLIGIBLE_ERROR 1e-3

/* Of the rows that are labelled rightly, or that intervals hold. */
#define SLM_MOST_SHARE_LOST 0.03

/* The root mean square difference between two sets of answers (rows x outputs) in the worst output,
 * as a probability or in standard deviations. NAN counts as no difference. */
double slm_answers_apart(const slimelm_model *model, const double *exact, const double *other,
                         size_t rows);

/* Tries the program on made-up rows. If it cannot hold its model, `why` gets the reason. */
slimelm_status slm_find_precision_fault(const slm_program *program, slm_text *why, slm_ctx *ctx);

/* On such a fault it fails with SLIMELM_ELIMIT, and names the narrowest precision that holds the
 * model. */
slimelm_status slm_check_precision(const slm_program *program, slm_ctx *ctx);

/* Fails likewise if the export's score on real rows is much worse than the model's. The scores are
 * RMSEs for a regression, and otherwise accuracies. */
slimelm_status slm_require_score(const slm_program *program, double model, double exported,
                                 size_t rows, slm_ctx *ctx);

/* The same for the shares of so many targets that their intervals hold. An export that holds about
 * the `level` that it promises passes, however much more the model holds. */
slimelm_status slm_require_coverage(const slm_program *program, double level, double model,
                                    double exported, size_t targets, slm_ctx *ctx);

#endif
