#include "data/encoded.h"

#include <string.h>

void slm_data_free(slm_data *data)
{
    slm_arena_free(&data->memory);
    *data = (slm_data){0};
}

double slm_total_weight(const slm_data *data)
{
    double total = 0;
    for (size_t i = 0; i < data->rows; i++)
        total += slm_weight(data, i);
    return total;
}

slimelm_status slm_data_create(size_t rows, size_t features, size_t classes, size_t outputs,
                               bool weighted, slm_data *out, slm_ctx *ctx)
{
    *out = (slm_data){.rows = rows, .features = features, .classes = classes, .outputs = outputs};
    SLM_NEW(ctx, &out->memory, out->x, slm_times(rows, features));
    if (classes)
        SLM_NEW(ctx, &out->memory, out->label, rows);
    else
        SLM_NEW(ctx, &out->memory, out->t, slm_times(rows, outputs));
    if (weighted)
        SLM_NEW(ctx, &out->memory, out->weight, rows);
    return SLIMELM_OK;
}

void slm_balancing_weights(double *totals, size_t classes)
{
    double total = 0, present = 0;
    for (size_t c = 0; c < classes; c++) {
        total += totals[c];
        present += totals[c] > 0;
    }
    for (size_t c = 0; c < classes; c++)
        totals[c] = totals[c] > 0 ? total / (present * totals[c]) : 1;
}

slimelm_status slm_weigh_classes(slm_data *data, const double *class_weight, slm_ctx *ctx)
{
    double *weight = data->weight;
    if (!weight)
        SLM_NEW(ctx, &data->memory, weight, data->rows);
    SLM_COPY(ctx, &data->memory, data->class_weight, class_weight, data->classes);
    for (size_t i = 0; i < data->rows; i++)
        weight[i] = slm_weight(data, i) * class_weight[data->label[i]];
    data->weight = weight;
    return SLIMELM_OK;
}

slimelm_status slm_balance_classes(slm_data *data, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *totals;
    SLM_NEW(ctx, &scratch, totals, data->classes);
    for (size_t i = 0; i < data->rows; i++)
        totals[data->label[i]] += slm_weight(data, i);
    slm_balancing_weights(totals, data->classes);
    return slm_weigh_classes(data, totals, ctx);
}

void slm_data_copy_row(const slm_data *from, size_t row, slm_data *to, size_t place)
{
    memcpy(to->x + place * to->features, from->x + row * from->features,
           to->features * sizeof *to->x);
    if (from->classes)
        to->label[place] = from->label[row];
    else
        memcpy(to->t + place * to->outputs, from->t + row * to->outputs,
               to->outputs * sizeof *to->t);
    if (to->weight)
        to->weight[place] = slm_weight(from, row);
    if (to->origin && from->origin)
        to->origin[place] = from->origin[row];
}

slimelm_status slm_data_subset(const slm_data *data, slm_rows rows, slm_data *out, slm_ctx *ctx)
{
    SLM_TRY(slm_data_create(rows.count, data->features, data->classes, data->outputs,
                            data->weight != NULL, out, ctx));
    if (data->class_weight)
        SLM_COPY(ctx, &out->memory, out->class_weight, data->class_weight, data->classes);
    out->layout = data->layout;
    if (data->origin)
        SLM_NEW(ctx, &out->memory, out->origin, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        slm_data_copy_row(data, slm_row(rows, i), out, i);
    return SLIMELM_OK;
}
