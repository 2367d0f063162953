/* Training a circuit by the error of its free run: it never sees a target, so it cannot lean on one
 * that a device will lack. */
#ifndef SLM_FIT_DYNAMIC_REFINE_H
#define SLM_FIT_DYNAMIC_REFINE_H

#include "fit/dynamic/errors.h"

/* Zero is empty. */
typedef struct {
    slm_circuit circuit;
    size_t frozen;      /* its first units are not trained, and a tape holds their values */
    int firmness;       /* the priors count four times more for each */
    double persistence; /* the share of an error that is taken to last to the next sample */
    double damping;     /* carried from call to call */
    double work;        /* multiplications spent, roughly */
} slm_trainee;

static inline void slm_trainee_free(slm_trainee *trainee)
{
    slm_circuit_free(&trainee->circuit);
}

/* Takes up to `steps` of Levenberg and Marquardt's method, on the tape's examples of these uses. */
slimelm_status slm_refine_circuit(slm_trainee *trainee, const slm_tape *tape, slm_uses uses,
                                  size_t steps, slm_ctx *ctx);

/* Gives this share of the trained weights the value NAN, for slm_circuit_copy to drop. They are
 * those that the others can best make up for, and the others move to do so. */
slimelm_status slm_prune_circuit(slm_trainee *trainee, const slm_tape *tape, slm_uses uses,
                                 double share, slm_ctx *ctx);

#endif
