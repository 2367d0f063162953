/* A run from rest may gather any error for good, and a few such runs can be fitted closely by a
 * circuit that any disturbance throws off. The folds' circuits are then thrown off in different
 * ways, so their discord on disturbed runs shows what held-out rows cannot. */
#ifndef SLM_FIT_DYNAMIC_DISCORD_H
#define SLM_FIT_DYNAMIC_DISCORD_H

#include "fit/dynamic/refine.h"

/* The tape's runs, with pulses added that sum to nothing. It borrows the steps. */
slimelm_status slm_disturb_tape(const slm_tape *tape, uint64_t seed, slm_tape *out, slm_ctx *ctx);

/* The variance among the trainees' answers, as a mean over the scored steps. */
slimelm_status slm_measure_discord(const slm_trainee *trainees, size_t count, const slm_tape *tape,
                                   double *out, slm_ctx *ctx);

#endif
