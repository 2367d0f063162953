/* Kernel ridge regression as a network. */
#ifndef SLM_FIT_AUTO_KERNEL_H
#define SLM_FIT_AUTO_KERNEL_H

#include "fit/solve/network/net.h"

slimelm_status slm_fit_kernel(const slm_data *data, double gamma, double decay, bool sigmoids,
                              slm_net *out, slm_ctx *ctx);

#endif
