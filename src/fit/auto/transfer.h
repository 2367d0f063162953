/* The transfer set: real and made-up rows, with the committee's predictions as targets. */
#ifndef SLM_FIT_AUTO_TRANSFER_H
#define SLM_FIT_AUTO_TRANSFER_H

#include "fit/auto/committee.h"

/* Zero is empty. */
typedef struct {
    slm_batch train;
    slm_batch check; /* other made-up rows, on which students are judged */
    double floor;    /* the committee's own loss on `check` */
    double loss;     /* the committee's, to be expected on a new row */
} slm_transfer;

/* Also gives, in `arena`, the committee's scores on `check` and the bins of `train`. */
slimelm_status slm_transfer_create(const slm_committee *committee, slm_transfer *out,
                                   slm_arena *arena, float **teacher, slm_bins *bins, slm_ctx *ctx);
slimelm_status slm_transfer_narrow(const slm_transfer *from, const bool *keep, slm_transfer *out,
                                   slm_ctx *ctx);
void slm_transfer_free(slm_transfer *transfer);

#endif
