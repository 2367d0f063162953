#include "train/window/window.h"

#include "model/window.h"
#include "train/window/linear.h"
#include "window/knob.h"

#include <string.h>

static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 32, 40, 48, 56, 64};

typedef struct {
    slm_table_trainer *train;
    const slimelm_table *table;
    const slm_roles *roles;
    const slimelm_options *options;
    slm_window_search search;
    size_t trial_count;
    slm_trial trials[SLM_LENGTH(sizes)];
} job;

static void job_free(job *j)
{
    slm_window_search_free(&j->search);
}

/* Trains `method` on a path's first `count` features of some rows of the table. */
static slimelm_status train_on(const job *j, const slm_method *method, const slm_path *path,
                               size_t count, slm_rows rows, slimelm_model **out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_window, window, slm_window_free);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_TRY(slm_path_window(&j->search, path, count, &window, ctx));
    SLM_TRY(slm_window_table(&window, NULL, j->table, rows, &table, ctx));
    slm_roles roles = *j->roles;
    size_t first = slm_table_columns(j->table);
    roles.rows = slm_all_rows(table);
    roles.input_count = window.feature_count;
    SLM_NEW(ctx, &scratch, roles.inputs, roles.input_count);
    SLM_NEW(ctx, &scratch, roles.kinds, roles.input_count);
    for (size_t f = 0; f < roles.input_count; f++)
        roles.inputs[f] = first + f;
    if (roles.origin) {
        slm_origin *origin;
        SLM_NEW(ctx, &scratch, origin, rows.count);
        for (size_t i = 0; i < rows.count; i++)
            origin[i] = roles.origin[slm_row(rows, i)];
        roles.origin = origin;
    }
    SLM_TRY(j->train(method, table, &roles, roles.rows, j->options, &model, ctx));
    SLM_TRY(slm_model_set_window(model, &window, first, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

static slimelm_status choose_size(job *j, size_t *count, slm_ctx *ctx)
{
    const slm_window_search *s = &j->search;
    size_t found = slm_final_path(s)->count;
    double least = INFINITY, rows = (double)s->held.rows;
    *count = slm_min(found, 32);
    for (size_t k = 0; s->held.rows && k < SLM_LENGTH(sizes) && (!k || sizes[k - 1] < found); k++) {
        slm_trial *trial = &j->trials[j->trial_count++];
        SLM_TRY(slm_linear_trial(s, slm_min(sizes[k], found), trial, ctx));
        double size = (double)trial->nodes;
        double cost = log(trial->loss + KNOB(floor, 0.05)) + KNOB(price, 0.002) * size +
                      KNOB(doubt, 1000) / rows / size;
        if (cost < least) {
            least = cost;
            *count = trial->nodes;
        }
    }
    if (KNOB(size, 0))
        *count = slm_min(found, (size_t)KNOB(size, 0));
    return SLIMELM_OK;
}

slimelm_status slm_train_windows(slm_table_trainer *train, const slm_method *method,
                                 const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                 const slimelm_options *options, slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(job, j, job_free);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    j = (job){.train = train, .table = table, .roles = roles, .options = options};
    size_t count, most = (size_t)KNOB(size, 64);
    SLM_TRY(slm_search_windows(table, roles, rows, options, most, &j.search, ctx));
    const slm_path *path = slm_final_path(&j.search);
    if (!path->count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: the windows are too few, or too alike, to learn from",
                        slm_table_name(table));
    SLM_TRY(choose_size(&j, &count, ctx));
    bool linear = strcmp(method->name, "auto") == 0 && !KNOB(network, 0) &&
                  (roles->task == SLM_TASK_CLASSIFICATION || roles->task == SLM_TASK_REGRESSION);
    slm_window_linear own =
        slm_window_linear_method(method, &j.search, count, slm_table_columns(table));
    SLM_TRY(train_on(&j, linear ? &own.method : method, path, count, rows, &model, ctx));
    if (linear) {
        SLM_COPY(ctx, &model->memory, model->trials, j.trials, j.trial_count);
        model->trial_count = j.trial_count;
    } else if (roles->task != SLM_TASK_ANOMALY) {
        model->trial_count = 0;
        model->validated = false;
    }
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}
