/* w.x + b */
#include "stage/nodes/kind.h"

const slm_node_type slm_node_linear = {
    .name = "linear",
    .form = SLM_FORM_AFFINE,
};
