#include "base/option_values.h"

const slimelm_options slm_default_options = {
#define OPTION(field, name, type, argument, initial, ...) .field = (initial),
#include "base/options/all.def"
#undef OPTION
};

const char *const slm_task_names[SLM_TASKS] = {"classification", "regression", "multilabel",
                                               "anomaly"};
const char *const slm_precision_names[SLM_PRECISIONS] = {"double", "float", "int16", "int8"};
