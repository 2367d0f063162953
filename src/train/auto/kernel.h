/* Kernel ridge regression as a network. */
#ifndef SLM_TRAIN_AUTO_KERNEL_H
#define SLM_TRAIN_AUTO_KERNEL_H

#include "solve/network/net.h"

slimelm_status slm_fit_kernel(const slm_data *data, double gamma, double decay, bool sigmoids,
                              slm_net *out, slm_ctx *ctx);

#endif
