/* exp(-b |x - w|^2) */
#include "base/simd/kernels.h"
#include "stage/nodes/kind.h"

static void activate(double *values, size_t count)
{
    slm_kernels()->exp(values, count);
}

const slm_node_type slm_node_gaussian = {
    .name = "gaussian",
    .form = SLM_FORM_RADIAL,
    .activate = activate,
};
