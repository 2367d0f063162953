/* Circuits that fit the recordings equally well can differ wildly just outside them, where later
 * rows will go, and held-out errors cannot tell which is right. Their middle answer is far more
 * reliable than any one of them. So the finished circuit also learns that answer, on made-up runs,
 * and gains much of an ensemble's steadiness at no cost on the device. */
#ifndef SLM_FIT_DYNAMIC_COMMITTEE_H
#define SLM_FIT_DYNAMIC_COMMITTEE_H

#include "fit/dynamic/candidates.h"

/* Gives the tape a made-up twin of each run, whose targets are the answers of the designs that are
 * about as good as `design`. It then has a series of its own, with only targets and weights. It is
 * left alone if there is no second opinion, or if runs start from rest, where a made-up one would
 * soon be nothing like a real one. */
slimelm_status slm_add_made_up_runs(const slm_dynamic_search *search,
                                    const slm_candidate_circuit *design, slm_tape *tape,
                                    slm_ctx *ctx);

#endif
