/* The table of methods, and the options that each takes. */
#ifndef SLM_TRAIN_METHODS_H
#define SLM_TRAIN_METHODS_H

#include "fit/methods/method.h"

/* The table of methods: NULL past the last. */
const slm_method *slm_method_at(size_t index);
slimelm_status slm_find_method(const char *name, const slm_method **out, slm_ctx *ctx);

/* Whether the method takes a training option, as its own or the driver's. */
bool slm_method_takes(const slm_method *method, size_t option);

/* The method that does a task in another's name: "auto" is a method of its own for anomalies. */
const slm_method *slm_method_for(const slm_method *method, slm_task task);

#endif
