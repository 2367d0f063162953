/* A multilabel head learns as a regression of its log odds. Each row's target is the step from the
 * present log odds that would be Newton's at the greatest curvature of the log loss, which is 1/4
 * (Bohning and Lindsay 1988). Where those steps cancel, the log loss is least. */
#ifndef SLM_RUNTIME_LEARN_LABELS_H
#define SLM_RUNTIME_LEARN_LABELS_H

#include "device/learn_head.h"

/* A truth that is not from 0 to 1 gives a target that slm_rt_learn_head refuses. */
static inline void slm_rt_label_targets(const slm_rt_real *state, const slm_rt_real *settings,
                                        int columns, int outputs, const slm_rt_real *row,
                                        const slm_rt_real *truth, slm_rt_real *line,
                                        slm_rt_real *targets)
{
    int sound = slm_rt_are_finite(truth, outputs);
    for (int k = 0; k < (outputs + columns); k++) {
        line[k] = row[k];
    }
    slm_rt_learner_scores(state, settings, NULL, columns, outputs, line, targets);
    for (int c = 0; c < outputs; c++) {
        targets[c] += SLM_RT_REAL(4.0) * (truth[c] - slm_rt_sigmoid(targets[c]));
        if ((sound == 0) || (truth[c] < SLM_RT_REAL(0.0)) || (truth[c] > SLM_RT_REAL(1.0))) {
            targets[c] = SLM_RT_REAL(2e6);
        }
    }
}

#endif
