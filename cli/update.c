#include "output.h"
#include "summary.h"

static slimelm_status run(cli_call *call)
{
    const char *path = call->output ? call->output : call->operands[0];
    double started = cli_clock();
    slimelm_model *updated;
    SLM_TRY(slimelm_model_load(call->operands[0], &call->model, &call->err));
    SLM_TRY(cli_check_output(call, path));
    SLM_TRY(slimelm_update_files(call->model, call->data, call->data_count, call->options, &updated,
                                 &call->err));
    slimelm_model_free(call->model);
    call->model = updated;
    char copy[SLM_PATH_ROOM];
    SLM_TRY(cli_keep_earlier(call, path, copy));
    SLM_TRY(cli_finish_training(call, path, started));
    if (*copy && !call->json)
        printf("The earlier model is now %s\n", copy);
    return SLIMELM_OK;
}

const cli_command cli_update = {
    .name = "update",
    .operands = {"MODEL", "DATA..."},
    .summary = "Teach a model more rows",
    .description = "Adds the rows of DATA to what the model has learnt, without the earlier rows. "
                   "The model must come from os-elm or reos-elm, or from training with "
                   "--updatable. An auto model learns as its export with --learn would. After a "
                   "failure it is as it was.",
    .options = "weights forget rate @reading @running",
    .flags =
        {{"output", "MODEL",
          "Where to save the new model (default: in place, keeping the old as MODEL.1, .2, ...)"}},
    .examples = {"update model.json today.csv",
                 "update model.json today.csv --forget 0.999 -o new.json"},
    .rewrites = true,
    .run = run,
};
