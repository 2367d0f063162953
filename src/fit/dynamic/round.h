/* A circuit in the integers of a device, and what can only be measured there. */
#ifndef SLM_FIT_DYNAMIC_ROUND_H
#define SLM_FIT_DYNAMIC_ROUND_H

#include "fit/dynamic/circuit.h"
#include "stage/dynamic/dynamic.h"

/* Zero is empty. The front has all the series' channels, and borrows them. */
typedef struct {
    slm_dynamic dynamic;
    size_t outputs;
    double
        *weights; /* outputs x features: what each integer adds to one of the circuit's outputs */
    double *bias;
} slm_rounded;

/* The features are what the outputs read. The tape shows what range each value needs. */
slimelm_status slm_round_circuit(const slm_circuit *circuit, const slm_front *front,
                                 const slm_tape *tape, slm_rounded *out, slm_ctx *ctx);

static inline void slm_rounded_free(slm_rounded *rounded)
{
    slm_dynamic_free(&rounded->dynamic);
}

/* One of the outputs, from a stream's values. */
double slm_rounded_output(const slm_rounded *rounded, const int16_t *stream, size_t output);

/* Pushes the sample of a step, after a reset if it starts a run. */
void slm_rounded_play(const slm_rounded *rounded, const slm_tape *tape, const slm_tick *step,
                      int16_t *stream);

#define SLM_NEVER_SETTLES SIZE_MAX

/* The samples after which a model that was started anywhere answers, in the root mean square,
 * within `tolerance` of one that was running already. It never settles if that takes more than
 * `most`, or if it does not come back from the states that wild inputs leave it in. */
slimelm_status slm_measure_settling(const slm_rounded *rounded, const slm_tape *tape,
                                    double tolerance, size_t most, size_t *out, slm_ctx *ctx);

#endif
