/* 1 / (1 + exp(-(w.x + b))) */
#include "base/simd/kernels.h"
#include "stage/nodes/kind.h"

static void activate(double *values, size_t count)
{
    slm_kernels()->sigmoid(values, count);
}

const slm_node_type slm_node_sigmoid = {
    .name = "sigmoid",
    .form = SLM_FORM_AFFINE,
    .activate = activate,
    .bend = 2,
};
