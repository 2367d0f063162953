/* c (3 - c^2) / 2, with c = w.x + b held within -1 and 1. It is shaped like tanh, and takes a
 * device two products. */
#include "stage/nodes/kind.h"

static void activate(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double c = values[i] < -1 ? -1 : values[i] > 1 ? 1 : values[i];
        values[i] = c * (3 - c * c) / 2;
    }
}

const slm_node_type slm_node_softclip = {
    .name = "softclip",
    .form = SLM_FORM_AFFINE,
    .activate = activate,
    .bend = 2.0 / 3,
};
