/* Logarithms for heavy-tailed inputs. */
#ifndef SLM_FIT_AUTO_LOGS_H
#define SLM_FIT_AUTO_LOGS_H

#include "stage/encode/data.h"

/* Replaces each heavy-tailed number by its logarithm, in `data` and in the encoder that made it. */
slimelm_status slm_take_logs(slm_data *data, slm_encoder *encoder, size_t *count, slm_ctx *ctx);

#endif
