/* tanh(w.x + b) */
#include "base/simd/kernels.h"
#include "stage/nodes/kind.h"

static void activate(double *values, size_t count)
{
    slm_kernels()->tanh(values, count);
}

const slm_node_type slm_node_tanh = {
    .name = "tanh",
    .form = SLM_FORM_AFFINE,
    .activate = activate,
    .bend = 1,
};
