#include "data/roles/assignment.h"

#include <string.h>

const slm_task_facts *slm_task_kind(slm_task task)
{
    static const slm_task_facts unknown,
        tasks[SLM_TASKS] = {
            [SLM_TASK_CLASSIFICATION] = {.one_label = true, .loss = "log_loss"},
            [SLM_TASK_REGRESSION] = {.at_end = true, .loss = "relative_rmse"},
            [SLM_TASK_MULTILABEL] = {.loss = "log_loss"},
            [SLM_TASK_ANOMALY] = {.one_label = true, .detects = true, .loss = "log_loss"},
        };
    return task == SLM_TASK_GUESS ? &unknown : &tasks[task];
}

slm_error_codes slm_roles_codes(const slm_roles *roles, const char *name)
{
    for (size_t k = 0; k < roles->coded_count; k++)
        if (strcmp(roles->coded[k].name, name) == 0)
            return roles->coded[k].codes;
    return (slm_error_codes){0};
}
