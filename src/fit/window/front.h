/* What the searches of fronts over a window have in common. */
#ifndef SLM_FIT_WINDOW_FRONT_H
#define SLM_FIT_WINDOW_FRONT_H

#include "fit/examples.h"

/* The front for the problem's windows, with every channel that --like allows. */
slimelm_status slm_open_front(const slm_problem *problem, slm_arena *arena, slm_front *out,
                              slm_ctx *ctx);

/* Whether the search's own head may be the model's. Options that change how a network is made ask
 * for one. */
bool slm_front_may_fit_head(const slm_problem *problem);

#endif
