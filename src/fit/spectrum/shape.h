/* The frames, bands and layers of a spectrum, before any is trained. */
#ifndef SLM_FIT_SPECTRUM_SHAPE_H
#define SLM_FIT_SPECTRUM_SHAPE_H

#include "stage/spectrum/spectrum.h"

/* Shapes are numbered from the smallest. Those up to SLM_BARE_SHAPE have bands and no patches. */
enum { SLM_BARE_SHAPE = 3, SLM_USUAL_SHAPE = 8, SLM_LARGEST_SHAPE = 9 };

/* Refuses a front that no shape suits. */
slimelm_status slm_check_spectrum_front(const slm_front *front, slm_ctx *ctx);

/* It has every feature, and its layers have no numbers. It borrows the front's arrays. */
slm_spectrum slm_spectrum_shape(const slm_front *front, size_t shape);

#endif
