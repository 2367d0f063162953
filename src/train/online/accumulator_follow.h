/* Keeps an accumulator's encoder true of rows that came after it was fitted. The scaling and the
 * categories must stay as they are, since the rows summed so far were encoded with them. */
#ifndef SLM_TRAIN_ONLINE_ACCUMULATOR_FOLLOW_H
#define SLM_TRAIN_ONLINE_ACCUMULATOR_FOLLOW_H

#include "train/online/accumulator.h"

/* For rows that the first pass did not see, before adding them: adds their new classes, widens the
 * inputs' ranges, scales an input that was constant until now, and notes one that has strayed far
 * from its scaling. `seen` is their summary. */
slimelm_status slm_accumulator_follow(slimelm_accumulator *a, const slm_summary *seen,
                                      slm_ctx *ctx);

#endif
