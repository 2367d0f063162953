#include "model/predict.h"
#include "stage/events/events.h"

#include <slimelm/events.h>

slimelm_status slimelm_predict_events(const slimelm_model *model, const slimelm_table *table,
                                      const slimelm_options *options, slimelm_detection *detections,
                                      size_t *count, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (count)
        *count = 0;
    if (!model || !table || !count || (!detections && slimelm_table_rows(table)))
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, table and outputs must not be NULL");
    if (!model->events)
        return slm_fail(ctx, SLIMELM_EMODEL, "this model has no events; train with --background");
    const slm_windows *windows = slm_table_windows(table);
    if (!windows || !windows->stretch)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "events are found in whole recordings, so cut a table of samples with "
                        "slimelm_table_windows");
    SLM_ARENA(scratch);
    slm_rows rows = slm_all_rows(table);
    size_t classes = model->encoder.class_count, lag = windows->length - 1 + model->events->delay;
    double *answers, *detected, *starts;
    SLM_NEW(ctx, &scratch, answers, slm_times(rows.count, classes));
    SLM_NEW(ctx, &scratch, detected, rows.count);
    SLM_NEW(ctx, &scratch, starts, rows.count);
    SLM_TRY(slm_predict_rows(model, table, rows, answers, ctx));
    SLM_TRY(slm_run_stage(&slm_stage_events, model, &(slm_flow){table, rows, answers, detected, 1},
                          ctx));
    SLM_TRY(slm_column_numbers(table, slm_table_columns(table) - 1, rows, starts, 1, ctx));
    for (size_t i = 0; detections && i < rows.count; i++)
        if (detected[i] != SLM_NO_DETECTION)
            detections[(*count)++] = (slimelm_detection){
                i, (size_t)fmax(starts[i] + (double)lag, 0), (size_t)detected[i],
                answers[i * classes + (size_t)detected[i]]};
    return SLIMELM_OK;
}
