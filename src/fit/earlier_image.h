/* --like NAME.slm: training within what firmware for that image is known to have. */
#ifndef SLM_FIT_EARLIER_IMAGE_H
#define SLM_FIT_EARLIER_IMAGE_H

#include "model/like.h"

/* Loads what --like names. An image holds no names, so its interface comes from NAME.json. Options
 * that would lose its precision, its guard or its learner are refused. */
slimelm_status slm_load_like(const slimelm_options *options, slm_interface *out, slm_ctx *ctx);

#endif
