/* From a linear fit of fixed filters to circuits that can be trained. */
#ifndef SLM_FIT_DYNAMIC_GROW_H
#define SLM_FIT_DYNAMIC_GROW_H

#include "base/random.h"
#include "fit/dynamic/circuit.h"

/* Lets the outputs' weights be trained, and has the outputs read the channels in `reads` too. The
 * tape's inputs are all the values that they read. */
slimelm_status slm_open_outputs(slm_circuit *circuit, size_t frozen, const slm_tape *tape,
                                const bool *reads, slm_ctx *ctx);

/* For a circuit of states alone. They all become of this kind, and each reads the channels in
 * `reads`, and if `coupled` every other state. The outputs read them all. Every weight can then be
 * trained. */
slimelm_status slm_open_states(slm_circuit *circuit, int kind, bool coupled, const slm_tape *tape,
                               const bool *reads, slm_ctx *ctx);

/* For a linear fit of channels alone. Adds a moving average at each pace, of each channel in
 * `reads`, or if that is NULL, of the fit itself. The outputs read them, by weights of 0. */
void slm_add_averages(slm_circuit *circuit, const int *paces, size_t count, const bool *reads);

/* Adds curves of what the outputs read, with random weights. The outputs read them, and with
 * `feedback` so do the states, by weights that are 0 at first. */
slimelm_status slm_add_curves(slm_circuit *circuit, size_t frozen, size_t count, bool feedback,
                              const slm_tape *tape, slm_random *random, slm_ctx *ctx);

#endif
