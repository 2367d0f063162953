/* A summary's sums as JSON. Its outline is saved as an encoder. */
#include "base/store.h"
#include "stage/encode/summary.h"

#include <string.h>

static json_t *column_to_json(const slm_column_summary *s)
{
    json_t *labels = json_array(), *weights = json_array();
    for (size_t k = 0; k < s->tally_count; k++) {
        slm_json_push(&labels, json_string(s->tallies[k].label));
        slm_json_push(&weights, json_real(s->tallies[k].weight));
    }
    json_t *object = json_pack("{sf sf sf sf sf}", "weight", s->weight, "min", s->min, "max",
                               s->max, "mean", s->mean, "deviation", s->deviation);
    slm_json_set(&object, "labels", labels);
    slm_json_set(&object, "weights", weights);
    return object;
}

json_t *slm_summary_to_json(const slm_summary *summary)
{
    json_t *columns = json_array(), *object = json_pack("{sf}", "weight", summary->weight);
    for (size_t i = 0; i < summary->outline.input_count + summary->outline.target_count; i++)
        slm_json_push(&columns, column_to_json(&summary->columns[i]));
    slm_json_set(&object, "columns", columns);
    return object;
}

static slimelm_status column_from_json(const json_t *object, slm_arena *memory,
                                       slm_column_summary *s, slm_ctx *ctx)
{
    const json_t *labels;
    double *weights;
    SLM_TRY(slm_load_number(object, "weight", &s->weight, ctx));
    SLM_TRY(slm_load_number(object, "min", &s->min, ctx));
    SLM_TRY(slm_load_number(object, "max", &s->max, ctx));
    SLM_TRY(slm_load_number(object, "mean", &s->mean, ctx));
    SLM_TRY(slm_load_number(object, "deviation", &s->deviation, ctx));
    SLM_TRY(slm_load_list(object, "labels", INT32_MAX, &labels, &s->tally_count, ctx));
    SLM_TRY(slm_load_array(object, "weights", s->tally_count, memory, &weights, ctx));
    SLM_NEW(ctx, memory, s->tallies, s->tally_count);
    for (size_t k = 0; k < s->tally_count; k++) {
        const char *label = json_string_value(json_array_get(labels, k));
        if (!label || (k && strcmp(s->tallies[k - 1].label, label) >= 0))
            return slm_damaged(ctx, "labels");
        s->tallies[k].weight = weights[k];
        SLM_COPY(ctx, memory, s->tallies[k].label, label, strlen(label) + 1);
    }
    return SLIMELM_OK;
}

slimelm_status slm_summary_from_json(const json_t *object, slm_summary *out, slm_ctx *ctx)
{
    const json_t *columns;
    size_t count, expected = out->outline.input_count + out->outline.target_count;
    SLM_TRY(slm_load_number(object, "weight", &out->weight, ctx));
    SLM_TRY(slm_load_list(object, "columns", expected, &columns, &count, ctx));
    SLM_NEW(ctx, &out->memory, out->columns, expected);
    for (size_t i = 0; i < expected; i++)
        SLM_TRY(column_from_json(json_array_get(columns, i), &out->memory, &out->columns[i], ctx));
    return SLIMELM_OK;
}
