#include "summary.h"

static slimelm_status run(cli_call *call)
{
    double started = cli_clock();
    if (call->data_count > 1)
        SLM_TRY(cli_read_data(call));
    SLM_TRY(call->table
                ? slimelm_train(call->table, call->options, &call->model, &call->err)
                : slimelm_train_file(call->operands[0], call->options, &call->model, &call->err));
    return cli_finish_training(call, call->output, started);
}

const cli_command cli_train = {
    .name = "train",
    .operands = {"DATA..."},
    .needs_output = "MODEL",
    .summary = "Train a model on a table",
    .description = "Trains a model that predicts the last column of DATA, or --target, from the "
                   "others. The defaults need no tuning. An option that the method cannot use is "
                   "refused.",
    .options = "@columns @training @validation -folds @decision @reading @running",
    .flags = {{"output", "MODEL", "Where to save the model"}},
    .examples = {"train data.csv -o model.json",
                 "train data.csv --target fault --ignore serial --max-bytes 1K -o model.json",
                 "train walk.csv run.csv --label-from file --window 128 -o model.json",
                 "train data.csv --method sbelm --nodes 210 -o model.json"},
    .run = run,
};
