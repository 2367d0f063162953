/* The search for the model that is returned. */
#ifndef SLM_FIT_AUTO_STUDENT_H
#define SLM_FIT_AUTO_STUDENT_H

#include "fit/auto/candidate.h"

enum { SLM_MAX_TRIALS = 128 };

/* Zero is empty. */
typedef struct {
    slm_teacher teacher;
    slm_candidate best;
    slm_candidate nearest; /* of those over a budget */
    size_t trial_count;
    slm_trial trials[SLM_MAX_TRIALS];
} slm_student;

slimelm_status slm_student_search(const slm_committee *committee, slm_student *out, slm_ctx *ctx);
void slm_student_free(slm_student *student);

#endif
