#include "stage/nodes/kind.h"

#include <string.h>

const slm_node_type *const slm_node_types[SLM_NODE_KINDS] = {
#define KIND(id, name) &slm_node_##name,
#include "stage/nodes/kinds.def"
#undef KIND
};

slm_node_kind slm_node_kind_named(const char *name)
{
    slm_node_kind kind = 0;
    while (kind < SLM_NODE_KINDS && !(name && strcmp(name, slm_node_types[kind]->name) == 0))
        kind++;
    return kind;
}
