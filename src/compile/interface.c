#include "compile/program.h"

#include <stdio.h>

uint32_t slm_c_hash(uint32_t hash, const char *string)
{
    do
        hash = (hash ^ (unsigned char)*string) * 0x01000193U;
    while (*string++);
    return hash;
}

static uint32_t hash_value(uint32_t hash, const char *role, const char *name, const slm_scale *s)
{
    char text[64] = "";
    if (s)
        snprintf(text, sizeof text, "%.9g %d", s->offset + 0.0, s->exponent);
    return slm_c_hash(slm_c_hash(slm_c_hash(hash, role), name), text);
}

uint32_t slm_interface_hash(const slm_program *p)
{
    uint32_t hash = slm_c_hash(SLM_HASH_START, slm_task_names[p->model->encoder.task]);
    for (size_t i = 0; i < p->port_count; i++) {
        hash = hash_value(hash, "in", p->ports[i].name, slm_port_scale(p, i));
        for (size_t c = 0; c < p->ports[i].category_count; c++)
            hash = hash_value(hash, "is", p->ports[i].categories[c], NULL);
    }
    for (size_t k = 0; k < p->outputs; k++)
        hash =
            hash_value(hash, "out", slimelm_model_output_name(p->model, k), slm_output_scale(p, k));
    const slm_front *front = slm_model_front(p->model);
    if (front && front->has_one_rate && front->rate > 0)
        hash = hash_value(hash, "rate", "", &(slm_scale){front->rate, 0});
    return slm_c_hash(hash, p->stream.signature ? p->stream.signature : "");
}
