/* max(w.x + b, 0) */
#include "nodes/kind.h"
#include "simd/kernels.h"

static void activate(double *values, size_t count)
{
    slm_kernels()->relu(values, count);
}

const slm_node_type slm_node_relu = {
    .name = "relu",
    .form = SLM_FORM_AFFINE,
    .activate = activate,
};
