/* exp(-b |x - w|^2) */
#include "nodes/kind.h"
#include "simd/kernels.h"

static void activate(double *values, size_t count)
{
    slm_kernels()->exp(values, count);
}

const slm_node_type slm_node_gaussian = {
    .name = "gaussian",
    .form = SLM_FORM_RADIAL,
    .activate = activate,
};
