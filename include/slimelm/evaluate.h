/* Scores of a model, and of training options by cross-validation. */
#ifndef SLIMELM_EVALUATE_H
#define SLIMELM_EVALUATE_H

#include <slimelm/model.h>

SLIMELM_BEGIN

SLIMELM_END

#endif
