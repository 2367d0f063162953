/* One feature, passed on as it is. It has no weights to store. */
#include "stage/nodes/kind.h"

const slm_node_type slm_node_input = {
    .name = "input",
    .form = SLM_FORM_PICK,
};
