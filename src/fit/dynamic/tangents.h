/* Forward sensitivities: the derivative of each value of a circuit by each of its parameters,
 * carried along a run beside the values themselves (Williams and Zipser 1989). */
#ifndef SLM_FIT_DYNAMIC_TANGENTS_H
#define SLM_FIT_DYNAMIC_TANGENTS_H

#include "base/simd/isa.h"
#include "fit/dynamic/circuit.h"

enum { SLM_TANGENT_ALIGNMENT = 16 }; /* floats, which fill the widest vector */

#define SLM_NO_PARAMETER SIZE_MAX

typedef struct {
    size_t stride;           /* the parameters, rounded up to the alignment */
    const size_t *parameter; /* for each term, or SLM_NO_PARAMETER */
    float *of_units;         /* units x stride */
    /* Room for the most terms that a unit has, and one more. */
    const float **sources;
    float *factors;
} slm_tangents;

typedef struct {
    /* Updates the first `units` of a loaded player, which are linear units, curves and states. */
    void (*step)(slm_player *player, size_t units, const slm_tangents *tangents);
    /* The sum of a[k] b[k], for a count that is a multiple of the alignment. */
    double (*dot)(const float *a, const float *b, size_t count);
} slm_tangent_table;

SLM_DECLARE_PER_ISA(slm_tangent_table, slm_tangent_kernels);

#endif
