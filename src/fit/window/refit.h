/* Better heads than least squares, for classes that are many or that no plane separates. */
#ifndef SLM_FIT_WINDOW_REFIT_H
#define SLM_FIT_WINDOW_REFIT_H

#include "fit/window/search.h"

/* Replaces the nodes and head that slm_fit_linear gave a model, if held-out windows clearly favour
 * others. */
slimelm_status slm_refit_classes(const slm_window_search *search, const slm_problem *problem,
                                 slimelm_model *model, slm_ctx *ctx);

#endif
