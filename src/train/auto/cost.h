/* The trade between loss and size. */
#ifndef SLM_TRAIN_AUTO_COST_H
#define SLM_TRAIN_AUTO_COST_H

#include "train/auto/dataset.h"

/* From the loss that training minimises, for one row, to a trial's. */
double slm_reported_loss(const slm_dataset *dataset, double row_loss);

double slm_trial_cost(const slm_dataset *dataset, const slm_trial *trial);

/* The rise in a row's loss that is worth a fall of 1 in ln(numbers). */
double slm_size_worth(const slm_dataset *dataset, const slm_trial *trial);

#endif
