/* max(w.x + b, 0) */
#include "base/simd/kernels.h"
#include "stage/nodes/kind.h"

static void activate(double *values, size_t count)
{
    slm_kernels()->relu(values, count);
}

const slm_node_type slm_node_relu = {
    .name = "relu",
    .form = SLM_FORM_AFFINE,
    .activate = activate,
};
