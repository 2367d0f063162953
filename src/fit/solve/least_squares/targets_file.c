#include "fit/solve/least_squares/targets_file.h"

#include "base/store.h"

json_t *slm_targets_to_json(const slm_data *data)
{
    if (!data->classes)
        return slm_store_array(data->t, data->rows * data->outputs);
    SLM_ARENA(scratch);
    double *labels = slm_alloc(&scratch, data->rows, sizeof *labels);
    for (size_t i = 0; labels && i < data->rows; i++)
        labels[i] = data->label[i];
    return labels ? slm_store_array(labels, data->rows) : NULL;
}

slimelm_status slm_targets_from_json(const json_t *object, const char *targets, const char *weights,
                                     size_t rows, slm_data *data, slm_ctx *ctx)
{
    double *values;
    SLM_TRY(slm_load_array(object, weights, rows, &data->memory, &data->weight, ctx));
    SLM_TRY(slm_load_array(object, targets, rows * (data->classes ? 1 : data->outputs),
                           &data->memory, &values, ctx));
    if (data->classes)
        SLM_NEW(ctx, &data->memory, data->label, rows);
    else
        data->t = values;
    for (size_t i = 0; i < rows; i++) {
        if (data->weight[i] < 0)
            return slm_damaged(ctx, weights);
        if (data->classes && !(values[i] >= 0 && values[i] < (double)data->classes))
            return slm_damaged(ctx, targets);
        if (data->classes)
            data->label[i] = (int32_t)values[i];
    }
    data->rows = rows;
    return SLIMELM_OK;
}
