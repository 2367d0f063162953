/* Whether PREFIX_interval gives the bounds that the model does. */
#ifndef SLM_STAGE_INTERVAL_CHECK_H
#define SLM_STAGE_INTERVAL_CHECK_H

#include "base/json.h"
#include "compile/checked.h"

/* For a program whose interval is of this level. It adds to `summary`, and fails if the exported
 * bounds hold far fewer targets than the model's. */
slimelm_status slm_check_interval(const slm_checked *checked, double level, json_t **summary,
                                  slm_ctx *ctx);

#endif
