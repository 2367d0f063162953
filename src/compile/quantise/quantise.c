#include "compile/quantise/quantise.h"

#include "compile/quantise/stages.h"

slimelm_status slm_quantise(slm_program *p, const slm_scale *targets, slm_ctx *ctx)
{
    slm_quantiser *q = &(slm_quantiser){.p = p, .targets = targets};
    size_t features = p->layer.features;
    SLM_NEW(ctx, &p->memory, q->reach, features);
    SLM_NEW(ctx, &p->memory, q->spread, features);
    SLM_NEW(ctx, &p->memory, p->shift, features);
    SLM_NEW(ctx, &p->memory, p->gain, features);
    SLM_NEW(ctx, &p->memory, p->node_gain, p->layer.nodes);
    if (p->x) {
        SLM_TRY(slm_quantise_inputs(q, ctx));
        SLM_TRY(slm_quantise_nodes(q, ctx));
    }
    return p->head.scores > 0 ? slm_quantise_head(q, ctx) : SLIMELM_OK;
}
