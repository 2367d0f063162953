/* What a program will take on its board, with no compiler at hand. */
#ifndef SLM_COMPILE_ESTIMATE_H
#define SLM_COMPILE_ESTIMATE_H

#include "compile/program.h"

/* The first that the program has of push, classify_q, predict_q and predict. */
const slm_routine *slm_quickest(const slm_program *program);

typedef enum {
    /* The instructions of the quickest way to an answer. The flash is for firmware that calls that,
       and whatever else the export offers: its guard, interval, learner and self-test. */
    SLM_AS_USED,
    SLM_WITHOUT_NODES, /* the part of that which does not grow with the nodes */
    /* The firmware also calls the other ways to an answer, but for an integer program's
       floating-point wrappers, and both figures have a margin. */
    SLM_FOR_BUDGET
} slm_estimate_of;

slm_cost slm_estimate(const slm_program *program, slm_estimate_of what);

/* Adds the work of firmware that calls one routine, and returns the bytes of its constants. */
size_t slm_routine_workload(const slm_program *program, const slm_routine *routine,
                            slm_workload *load);

/* The instructions of one push into a program's stream. */
typedef struct {
    double dearest;
    double mean;  /* on recordings like those of training */
    double still; /* while its gate is shut, or NAN if it has none */
} slm_push_cost;

slm_push_cost slm_estimate_pushes(const slm_program *program);

#endif
